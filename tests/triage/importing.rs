//! Price lists as people have them.
