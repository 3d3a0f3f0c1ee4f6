//! Mirrors of IMAP accounts.
