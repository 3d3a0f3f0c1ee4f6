//! Documents, sheets and slides.
