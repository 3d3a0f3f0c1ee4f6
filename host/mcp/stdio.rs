//! MCP over stdin and stdout.

use std::sync::Arc;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;

use super::{MAX_REQUEST_BYTES, Server};
use crate::app::App;
use crate::error::{Error, Result};

/// Serves until the client closes stdin.
pub async fn serve_stdio(app: Arc<App>) -> Result<()> {
    let (input, output) = rmcp::transport::io::stdio();
    let transport = AsyncRwTransport::new(input, output).with_max_line_length(MAX_REQUEST_BYTES);
    match Server::new(app).serve(transport).await {
        Ok(session) => Ok(session.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(_) => Err(Error::other("The client's first message opens no MCP session.")
            .suggest("`mailbay serve` is for an MCP client to start. By hand, use `mailbay call`.")),
    }
}
