//! The outbox, the plugins and the frame around them, in a real browser.
