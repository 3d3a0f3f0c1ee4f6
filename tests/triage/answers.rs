//! The shop's own answers, and mail with several requests.
