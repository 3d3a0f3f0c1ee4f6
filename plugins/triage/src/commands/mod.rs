//! What a person can ask on the desk.

pub mod cases;
pub mod check;
pub mod correct;
pub mod days;
pub mod mails;
pub mod report;
pub mod start;
