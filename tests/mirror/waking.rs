//! Workflows that are woken by new mail, and the agent that watches.
