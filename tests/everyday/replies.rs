//! Replies and forwards, as their recipients get them.
