//! Mirrors of Gmail, JMAP and the demo.
