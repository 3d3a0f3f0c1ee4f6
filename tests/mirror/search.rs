//! What a search can do with a mirror.
