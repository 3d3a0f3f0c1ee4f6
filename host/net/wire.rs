//! One connection to a mail server: lines while logging in, plain bytes once a plugin has it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hyper_util::client::legacy::connect::HttpConnector;
use rustls::pki_types::ServerName;
use rustls::{CertificateError, ClientConfig};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tower_service::Service;

use super::Trust;
use super::endpoint::{Endpoint, Security};
use crate::error::{Error, Kind, Result};

const MAX_LINE_BYTES: u64 = 16 << 10;
/// How many lines a server may send in answer to one step of a login.
pub(super) const MAX_REPLY_LINES: usize = 200;

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Stream for T {}

pub struct Wire {
    stream: BufReader<Box<dyn Stream>>,
    pub(super) endpoint: Endpoint,
    pub(super) capabilities: Vec<String>,
    /// The account's count of upstream requests.
    requests: Arc<AtomicU64>,
}

impl Wire {
    pub(super) async fn connect(endpoint: &Endpoint, trust: &Trust, requests: Arc<AtomicU64>) -> Result<Self> {
        let tls = async { if endpoint.security == Security::Tls { Some(trust.client_config().await) } else { None } };
        let (socket, tls) = tokio::join!(dial(endpoint), tls);
        let socket = socket.map_err(|error| {
            let message = format!("Cannot connect to {endpoint}: {}.", error.root_cause());
            Error::new(Kind::Unreachable, message).suggest(endpoint.advice())
        })?;
        let wire = Self::over(socket, endpoint.clone(), requests);
        match tls {
            Some(config) => wire.encrypt(config?).await,
            None => Ok(wire),
        }
    }

    pub(super) fn over(stream: impl Stream + 'static, endpoint: Endpoint, requests: Arc<AtomicU64>) -> Self {
        Self { stream: BufReader::new(Box::new(stream)), endpoint, capabilities: Vec::new(), requests }
    }

    pub fn capabilities(&self) -> &[String] {
        &self.capabilities
    }

    pub fn is_smtp(&self) -> bool {
        self.endpoint.protocol == super::endpoint::Protocol::Smtp
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.requests.fetch_add(1, Ordering::Relaxed);
        let written = async {
            self.stream.write_all(bytes).await?;
            self.stream.flush().await
        };
        written.await.map_err(|error| self.cut(&error))
    }

    pub async fn read(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(32 << 10);
        match self.stream.read_buf(&mut bytes).await {
            Ok(0) => Err(self.cut(&io::ErrorKind::UnexpectedEof.into())),
            Ok(_) => Ok(bytes),
            Err(error) => Err(self.cut(&error)),
        }
    }

    pub(super) async fn write_line(&mut self, line: &str) -> Result<()> {
        self.write(format!("{line}\r\n").as_bytes()).await
    }

    /// In upper case, since logins only compare it with keywords.
    pub(super) async fn read_line(&mut self) -> Result<String> {
        let mut line = Vec::new();
        let read = (&mut self.stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await;
        match read.map_err(|error| self.cut(&error))? {
            _ if line.ends_with(b"\n") => Ok(String::from_utf8_lossy(&line).trim_end().to_ascii_uppercase()),
            length if length as u64 == MAX_LINE_BYTES => Err(self.nonsense()),
            _ => Err(self.cut(&io::ErrorKind::UnexpectedEof.into())),
        }
    }

    /// Follows the server's answer to STARTTLS. Whatever came in the clear after that is dropped unread.
    pub(super) async fn start_tls(self, accepted: bool, trust: &Trust) -> Result<Self> {
        if !accepted {
            let message = format!("{} will not start TLS (STARTTLS), so no password was sent.", self.endpoint);
            let advice = format!("Use the server's TLS port, with {}SECURITY=tls.", self.endpoint.prefix);
            return Err(Error::new(Kind::Unreachable, message).suggest(advice));
        }
        self.encrypt(trust.client_config().await?).await
    }

    async fn encrypt(self, config: Arc<ClientConfig>) -> Result<Self> {
        let Self { stream, endpoint, requests, .. } = self;
        let name = ServerName::try_from(endpoint.host.clone()).map_err(|_| {
            Error::misconfigured(format!("{} is no host name.", endpoint.host)).suggest(endpoint.advice())
        })?;
        let handshake = tokio_rustls::TlsConnector::from(config).connect(name, stream.into_inner()).await;
        let stream = handshake.map_err(|error| handshake_failure(&endpoint, &error))?;
        Ok(Self::over(stream, endpoint, requests))
    }

    /// The server's words stay out of login errors: they may echo the credential.
    pub(super) fn nonsense(&self) -> Error {
        let message = format!("{} does not answer like a mail server of this kind.", self.endpoint);
        Error::new(Kind::Unreachable, message).suggest(self.endpoint.advice())
    }

    fn cut(&self, error: &io::Error) -> Error {
        Error::new(Kind::Interrupted, format!("The connection to {} was cut: {}.", self.endpoint, error.kind()))
    }
}

/// hyper's connector races IPv6 against IPv4 (RFC 8305), so a network whose IPv6 is dead still gets through.
async fn dial(endpoint: &Endpoint) -> anyhow::Result<TcpStream> {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    Ok(connector.call(format!("http://{endpoint}").parse()?).await?.into_inner())
}

fn handshake_failure(endpoint: &Endpoint, error: &io::Error) -> Error {
    let refused = |message: String| Error::new(Kind::Unreachable, message);
    match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(CertificateError::ApplicationVerificationFailure)) => {
            refused(format!("The certificate of {endpoint} is not the pinned one, so no password was sent."))
                .suggest("If the server has a new certificate, put its fingerprint in the account's CERT_SHA256.")
        }
        Some(rustls::Error::InvalidCertificate(cause)) => refused(format!(
            "The certificate of {endpoint} is not trusted ({cause}), so no password was sent."
        ))
        .suggest(
            "Use the host name that the certificate is for, or trust it with the account's CA_FILE or CERT_SHA256.",
        ),
        Some(cause) => refused(format!("TLS with {endpoint} failed: {cause}."))
            .suggest(format!("If that port wants STARTTLS, set {}SECURITY=starttls.", endpoint.prefix)),
        None => {
            Error::new(Kind::Interrupted, format!("The connection to {endpoint} was cut during TLS set-up: {error}."))
        }
    }
}
