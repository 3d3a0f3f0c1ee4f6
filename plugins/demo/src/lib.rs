//! An invented mailbox to try mailbay with.
