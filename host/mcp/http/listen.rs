//! Opens the listening sockets.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr};

use tokio::net::TcpListener;

use super::Options;
use crate::error::{Error, Result};

/// Port 0 in `options` is replaced by the one that the system chose.
pub async fn bind(options: &mut Options) -> Result<Vec<TcpListener>> {
    try_to_bind(options).await.map_err(|error| {
        let fix = match error.kind() {
            ErrorKind::AddrInUse => "Stop the program that has the port, or set MCP_HTTP_PORT to another.",
            _ => "Check MCP_HTTP_HOST and MCP_HTTP_PORT.",
        };
        Error::misconfigured(format!("Cannot listen on {} port {}: {error}.", options.host, options.port)).suggest(fix)
    })
}

async fn try_to_bind(options: &mut Options) -> io::Result<Vec<TcpListener>> {
    let is_localhost = options.host.eq_ignore_ascii_case("localhost");
    let first = if is_localhost {
        TcpListener::bind((Ipv4Addr::LOCALHOST, options.port)).await?
    } else {
        TcpListener::bind((options.host.as_str(), options.port)).await?
    };
    options.port = first.local_addr()?.port();
    let mut listeners = vec![first];
    // Clients differ in which of the two they take `localhost` to mean.
    if is_localhost {
        match TcpListener::bind((Ipv6Addr::LOCALHOST, options.port)).await {
            Ok(listener) => listeners.push(listener),
            Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(error),
            Err(error) => tracing::debug!("Not listening on ::1: {error}."),
        }
    }
    Ok(listeners)
}
