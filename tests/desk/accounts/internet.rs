//! A DNS that knows no name, and a web server with the autoconfig files that a test gives it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::UdpSocket;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::support::Home;
use crate::support::tcp::Listener;

pub struct Internet {
    files: Arc<Mutex<BTreeMap<String, String>>>,
    _web: Listener,
}

impl Internet {
    /// A home that looks things up only here.
    pub fn with_home() -> (Self, Home) {
        let files = Arc::<Mutex<BTreeMap<String, String>>>::default();
        let served = files.clone();
        let web = Listener::start(move |mut stream| {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let file = head.first().and_then(|line| served.lock().get(line.split(['/', '?']).nth(1)?).cloned());
            let body = file.unwrap_or_default();
            write!(stream, "HTTP/1.1 200 \r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len()).ok();
        });
        let (dns, mut home) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Home::new());
        home.set("MAILBAY_DNS_SERVER", dns.local_addr().unwrap());
        home.set("MAILBAY_AUTOCONFIG_URL", format!("http://127.0.0.1:{}/{{domain}}", web.port));
        std::thread::spawn(move || {
            let mut packet = [0; 1500];
            while let Ok((length, client)) = dns.recv_from(&mut packet) {
                // The question, marked as its own answer.
                packet[2] |= 0x80;
                dns.send_to(&packet[..length], client).unwrap();
            }
        });
        (Self { files, _web: web }, home)
    }

    pub fn publish_autoconfig(&self, domain: &str, file: String) {
        self.files.lock().insert(domain.into(), file);
    }
}
