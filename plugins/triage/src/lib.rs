//! Answers a small business's customer mail.
