//! Counting mail, changing much of it at once, and undoing that.
