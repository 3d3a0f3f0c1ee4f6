//! A full disk, a damaged file or a bad mail costs nothing but time.
