//! Leaving mailing lists.
