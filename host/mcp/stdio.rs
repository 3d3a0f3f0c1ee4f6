//! MCP over stdin and stdout.

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{Empty, Stdout};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::incoming::{self, Refusal};
use super::{MAX_REQUEST_BYTES, Server};
use crate::app::App;
use crate::desk::OnDemand;
use crate::error::{Error, Result};

type Line = Result<ClientJsonRpcMessage, Box<Refusal>>;

/// Serves until the client closes stdin, or until `stop`.
pub async fn serve_stdio(app: Arc<App>, stop: &CancellationToken) -> Result<()> {
    let server = Server::new(app.clone(), OnDemand::new(app)).with_approvals();
    match server.serve_with_ct(Stdio::open()?, stop.child_token()).await {
        Ok(session) => Ok(session.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => Ok(()),
        Err(_) => Err(Error::other("The client's first message opens no MCP session.")
            .suggest("`mailbay serve` is for an MCP client to start. By hand, use `mailbay call`.")),
    }
}

/// Writes through rmcp, but reads by itself: rmcp parses on an async worker, and is silent on what it cannot parse.
struct Stdio {
    lines: mpsc::Receiver<Line>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
    /// Kept here because `receive` may be dropped at any await.
    refusing: Option<JoinHandle<io::Result<()>>>,
}

impl Stdio {
    fn open() -> Result<Self> {
        let (sender, lines) = mpsc::channel(1);
        let read = move || read_lines(&sender).map_err(|error| tracing::warn!("Cannot read stdin: {error}."));
        let reader = std::thread::Builder::new().name("stdin".into()).spawn(read);
        reader.map_err(|error| Error::other(format!("Cannot start: {error}.")))?;
        Ok(Self { lines, output: AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout()), refusing: None })
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(refusing) = &mut self.refusing {
                drop(refusing.await);
                self.refusing = None;
            }
            match self.lines.recv().await? {
                Ok(message) => return Some(message),
                Err(refusal) if refusal.is_notification => tracing::debug!("A notification cannot be read."),
                Err(refusal) => {
                    self.refusing = Some(tokio::spawn(self.output.send(ServerJsonRpcMessage::Error(refusal.answer))));
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}

fn read_lines(lines: &mpsc::Sender<Line>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_REQUEST_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if line.len() > MAX_REQUEST_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        if !line.trim_ascii().is_empty() && lines.blocking_send(parse(&line)).is_err() {
            return Ok(());
        }
    }
}

fn parse(line: &[u8]) -> Line {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    incoming::check(line)?;
    serde_json::from_slice(line).map_err(|error| Refusal::unreadable(line, &error))
}
