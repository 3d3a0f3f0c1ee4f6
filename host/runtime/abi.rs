//! The WIT's plain data types, for the rest of the host to use without knowing wasmtime.

pub use super::bindings::exports::mailbay::plugin::drafts::Draft;
pub use super::bindings::exports::mailbay::plugin::mailbox::Profile;
pub use super::bindings::exports::mailbay::plugin::plugin::{Document, Login, Manifest, Prompt, Setting, Tool};
pub use super::bindings::exports::mailbay::plugin::send::{Outgoing, Receipt};
pub use super::bindings::mailbay::plugin::http::{Request, Response};
pub use super::bindings::mailbay::plugin::mail::SendOptions;
pub use super::bindings::mailbay::plugin::messages::{
    Body, Content, Criterion, Encoding, Folder, Message, Page, Part, Position, Query,
};
pub use super::bindings::mailbay::plugin::types::ErrorKind;
