//! HTTP requests from synchronous tests, and servers for them to start.

use std::sync::{Arc, Mutex};

use reqwest::{Client, RequestBuilder, redirect};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};

use super::Certs;

pub struct Reply {
    pub status: u16,
    pub location: Option<String>,
    pub text: String,
}

/// Follows no redirect.
pub fn fetch(request: impl FnOnce(&Client) -> RequestBuilder) -> Reply {
    // The one provider that the product is built with.
    #[allow(deprecated)]
    rustls::crypto::ring::default_provider().install_default().ok();
    let client = Client::builder().no_proxy().tls_certs_only([]).redirect(redirect::Policy::none()).build().unwrap();
    Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let response = request(&client).send().await.unwrap();
        let location = response.headers().get("location").map(|value| value.to_str().unwrap().into());
        Reply { status: response.status().as_u16(), location, text: response.text().await.unwrap() }
    })
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        assert_eq!(self.status, 200, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }
}

/// Serves on loopback until the runtime is dropped. Gives the port.
pub fn serve<F: Future<Output: Send + 'static> + Send + 'static>(
    server: impl FnOnce(TcpListener) -> F,
) -> (u16, Runtime) {
    let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let port = listener.local_addr().unwrap().port();
    runtime.spawn(server(listener));
    (port, runtime)
}

/// TLS in front of a plain server on loopback. It is an HTTP proxy too, whose every tunnel leads to that server.
pub struct Front {
    pub port: u16,
    tunnels: Arc<Mutex<Vec<String>>>,
    _runtime: Runtime,
}

impl Front {
    pub fn of(server_url: &str, certs: &Certs) -> Self {
        let (tunnels, server) = (Arc::<Mutex<Vec<String>>>::default(), server_url.replace("http://", ""));
        let (log, tls) = (tunnels.clone(), tokio_rustls::TlsAcceptor::from(certs.server_config()));
        let (port, _runtime) = serve(|listener| async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (log, tls, server) = (log.clone(), tls.clone(), server.clone());
                tokio::spawn(async move {
                    let (mut stream, mut head) = (BufReader::new(stream), String::new());
                    if stream.fill_buf().await?.starts_with(b"C") {
                        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await? > 0 {}
                        log.lock().unwrap().push(head);
                        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                    }
                    let (mut client, mut server) = (tls.accept(stream).await?, TcpStream::connect(server).await?);
                    tokio::io::copy_bidirectional(&mut client, &mut server).await
                });
            }
        });
        Self { port, tunnels, _runtime }
    }

    /// The head of every CONNECT request so far.
    pub fn tunnels(&self) -> String {
        self.tunnels.lock().unwrap().concat()
    }
}
