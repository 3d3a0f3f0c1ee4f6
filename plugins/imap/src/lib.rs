//! Mail accounts on any IMAP server, with sending over SMTP.
