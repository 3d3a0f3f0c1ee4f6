//! Write mailbay plugins in Rust: a [`provider`] serves mail accounts, a [`workflow`] offers tools that build on
//! mail or acts on new mail, and an [`extractor`] reads attachments. Build them as a `cdylib` for `wasm32-wasip2`.
//!
//! The comments in the WIT files are the reference for what the host does and expects.

#[doc(hidden)]
pub mod bindings;
mod error;
pub mod extractor;
pub mod host;
pub mod http;
mod manifest;
pub mod provider;
pub mod store;
pub mod workflow;

pub use bindings::base::exports::mailbay::plugin::plugin::{Login, Manifest, Origin, Setting};
pub use bindings::imports::mailbay::plugin::cache;
pub use bindings::imports::mailbay::plugin::types::{Error, ErrorKind, Timestamp};
pub use error::Result;
