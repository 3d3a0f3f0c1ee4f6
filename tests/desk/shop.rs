//! The shop on the desk.
