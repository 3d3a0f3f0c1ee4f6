//! Accounts on the desk.
