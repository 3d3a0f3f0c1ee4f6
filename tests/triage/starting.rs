//! A new shop, from `agent init` to its first pass.
