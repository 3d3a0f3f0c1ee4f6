//! What a person can ask on the desk.

pub mod check;
pub mod days;
pub mod mails;
pub mod start;
