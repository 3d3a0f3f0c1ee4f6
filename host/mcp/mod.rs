//! The MCP server, in every revision of the protocol. Only this module and `agent` know rmcp.

mod approval;
mod documents;
pub mod http;
mod incoming;
mod result;
mod server;
mod stdio;

pub use server::Server;
use server::client_name;
pub use stdio::serve_stdio;

/// Room for a mail of the largest size that providers take, in base64.
const MAX_REQUEST_BYTES: usize = 48 << 20;
