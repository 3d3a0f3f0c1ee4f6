//! What a person can ask on the desk.

pub mod days;
pub mod mails;
