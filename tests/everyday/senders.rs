//! Whether a mail is from whom it says.
