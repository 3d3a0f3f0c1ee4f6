//! The floor: IMAP pipelined by hand, with nothing parsed or decoded.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::mailbox::Mailbox;
use crate::support::{PASSWORD, tcp};
use crate::world::World;

const SUMMARY: &str = "(UID FLAGS INTERNALDATE ENVELOPE BODYSTRUCTURE PREVIEW)";

pub struct Floor {
    stream: BufReader<StreamOwned<ClientConnection, TcpStream>>,
    exists: usize,
    is_fresh: bool,
}

impl Floor {
    #[expect(deprecated, reason = "ring is what mailbay uses too")]
    pub fn connect(world: &World, mailbox: &Mailbox) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_slice(world.dovecot.certs.ca_pem.as_bytes()).unwrap()).unwrap();
        let config = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let config =
            config.with_safe_default_protocol_versions().unwrap().with_root_certificates(roots).with_no_client_auth();
        let tls = ClientConnection::new(Arc::new(config), "localhost".try_into().unwrap()).unwrap();
        let stream = BufReader::new(StreamOwned::new(tls, tcp::connect(world.proxy.port()).unwrap()));
        let mut floor = Self { stream, exists: 0, is_fresh: true };
        floor.exchange(&[]);
        floor.exchange(&[&format!("LOGIN {} {PASSWORD}", mailbox.user)]);
        floor.exchange(&["EXAMINE INBOX"]);
        floor
    }

    /// By UID, which in these mailboxes is the order of arrival.
    pub fn newest(&mut self, mailbox: &Mailbox) {
        if !std::mem::take(&mut self.is_fresh) {
            self.exchange(&["NOOP"]);
        }
        let reply = self.exchange(&[&format!("FETCH {}:* {SUMMARY}", self.exists - 19)]);
        assert!(reply.matches(" FETCH (").count() == 20 && reply.contains(&mailbox.newest_marker()), "{reply}");
    }

    pub fn search(&mut self, word: &str) {
        let reply =
            self.exchange(&[&format!("UID SEARCH RETURN (SAVE) SUBJECT {word}"), &format!("UID FETCH $ {SUMMARY}")]);
        assert_eq!(reply.matches(" FETCH (").count(), 1, "{reply}");
    }

    pub fn unread(&mut self) -> usize {
        let reply = self.exchange(&["STATUS INBOX (UNSEEN)"]);
        reply.split_once("UNSEEN ").unwrap().1.split_once(')').unwrap().0.parse().unwrap()
    }

    pub fn text(&mut self, uid: &str) -> String {
        self.exchange(&[&format!("UID FETCH {uid} (ENVELOPE BODYSTRUCTURE BODY.PEEK[1])")])
    }

    /// With no commands, this reads the greeting.
    fn exchange(&mut self, commands: &[&str]) -> String {
        let lines: String = commands.iter().map(|command| format!("floor {command}\r\n")).collect();
        self.stream.get_mut().write_all(lines.as_bytes()).unwrap();
        let (mut reply, mut answered) = (String::new(), 0);
        while reply.is_empty() || answered < commands.len() {
            let mut line = String::new();
            assert!(self.stream.read_line(&mut line).unwrap() > 0, "the server hung up");
            if let Some(outcome) = line.strip_prefix("floor ") {
                assert!(outcome.starts_with("OK"), "{line}");
                answered += 1;
            }
            if let Some(count) = line.strip_prefix("* ").and_then(|line| line.strip_suffix(" EXISTS\r\n")) {
                self.exists = count.parse().unwrap();
            }
            reply += &line;
        }
        reply
    }
}
