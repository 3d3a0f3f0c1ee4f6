//! Creating and renaming folders.
