//! Mail accounts on JMAP servers such as Fastmail, Stalwart and Cyrus.
