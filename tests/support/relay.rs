//! The hop behind a submission server: records each envelope and delivers the mail by LMTP.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

use super::tcp::Listener;
use super::{Imap, PATIENCE};

pub struct Relay {
    listener: Listener,
    shared: Arc<Shared>,
}

#[derive(Clone, Debug, Default)]
pub struct Envelope {
    pub from: String,
    pub to: Vec<String>,
    pub data: Vec<u8>,
}

struct Shared {
    lmtp: PathBuf,
    imap_port: u16,
    state: Mutex<State>,
    released: Condvar,
}

#[derive(Default)]
struct State {
    accepted: Vec<Envelope>,
    refused: Vec<String>,
    sent_folder: Option<String>,
    drop_after_dot: bool,
    holding: bool,
    queueing: bool,
}

impl Relay {
    pub fn start(lmtp: PathBuf, imap_port: u16) -> Self {
        let shared = Arc::new(Shared { lmtp, imap_port, state: Mutex::default(), released: Condvar::new() });
        let session = shared.clone();
        Self { listener: Listener::start(move |stream| drop(session.converse(&stream))), shared }
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    /// Every message that was delivered, whether or not the sender was told.
    pub fn envelopes(&self) -> Vec<Envelope> {
        self.shared.state.lock().unwrap().accepted.clone()
    }

    /// Answers 550 to these recipients, and to no others.
    pub fn refuse(&self, recipients: &[&str]) {
        self.shared.state.lock().unwrap().refused = recipients.iter().map(ToString::to_string).collect();
    }

    /// Delivers the next message and hangs up without a word. Dovecot turns that into a 421; for silence, cut a proxy.
    pub fn drop_after_next_dot(&self) {
        self.shared.state.lock().unwrap().drop_after_dot = true;
    }

    /// While holding, mail is delivered but the answer to its final dot waits.
    pub fn hold_answers(&self, holding: bool) {
        self.shared.state.lock().unwrap().holding = holding;
        self.shared.released.notify_all();
    }

    /// Answers without waiting for delivery. Cyrus locks the sender's mailbox until it has that answer.
    pub fn queue_mail(&self) {
        self.shared.state.lock().unwrap().queueing = true;
    }

    /// Files a copy in the sender's folder, as Gmail and Outlook do.
    pub fn file_copies_in(&self, folder: &str) {
        self.shared.state.lock().unwrap().sent_folder = Some(folder.into());
    }
}

impl Shared {
    fn converse(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        let mut envelope = Envelope::default();
        stream.write_all(b"220 relay\r\n")?;
        loop {
            let line = String::from_utf8_lossy(&read_line(&mut reader)?).into_owned();
            let address = line.split(['<', '>']).nth(1).unwrap_or_default().to_owned();
            let answer = match line.get(..4).unwrap_or_default().to_uppercase().as_str() {
                "EHLO" => "250-relay\r\n250 8BITMIME",
                "MAIL" => {
                    envelope = Envelope { from: address, ..Envelope::default() };
                    "250 2.1.0 OK"
                }
                "RCPT" if self.state.lock().unwrap().refused.contains(&address) => "550 5.1.1 No such user",
                "RCPT" => {
                    envelope.to.push(address);
                    "250 2.1.5 OK"
                }
                "DATA" => {
                    stream.write_all(b"354 Go on\r\n")?;
                    self.accept(std::mem::take(&mut envelope), &mut reader)?;
                    "250 2.0.0 Delivered"
                }
                "QUIT" => return stream.write_all(b"221 Bye\r\n"),
                _ => "250 OK",
            };
            stream.write_all(format!("{answer}\r\n").as_bytes())?;
        }
    }

    fn accept(&self, mut envelope: Envelope, reader: &mut impl BufRead) -> io::Result<()> {
        let mut on_the_wire = Vec::new();
        loop {
            let line = read_line(reader)?;
            on_the_wire.extend(&line);
            if line == b".\r\n" {
                break;
            }
            envelope.data.extend(line.strip_prefix(b".").unwrap_or(&line));
        }
        let (lmtp, from, to) = (self.lmtp.clone(), envelope.from.clone(), envelope.to.clone());
        let delivery = thread::spawn(move || to.iter().try_for_each(|to| deliver(&lmtp, &from, to, &on_the_wire)));
        if !self.state.lock().unwrap().queueing {
            delivery.join().unwrap()?;
        }
        let mut state = self.state.lock().unwrap();
        if let Some(folder) = &state.sent_folder {
            Imap::login(self.imap_port, &envelope.from).append(
                folder,
                &envelope.data,
                "\\Seen",
                jiff::Timestamp::now(),
            );
        }
        state.accepted.push(envelope);
        let (mut state, _) = self.released.wait_timeout_while(state, PATIENCE, |state| state.holding).unwrap();
        if std::mem::take(&mut state.drop_after_dot) { Err(io::ErrorKind::ConnectionAborted.into()) } else { Ok(()) }
    }
}

fn deliver(lmtp: &Path, from: &str, to: &str, data: &[u8]) -> io::Result<()> {
    let mut stream = BufReader::new(UnixStream::connect(lmtp)?);
    let (mail, rcpt) = (format!("MAIL FROM:<{from}>\r\n"), format!("RCPT TO:<{to}>\r\n"));
    for step in [b"", &b"LHLO relay\r\n"[..], mail.as_bytes(), rcpt.as_bytes(), b"DATA\r\n", data] {
        stream.get_mut().write_all(step)?;
        let mut answer = read_line(&mut stream)?;
        while answer.get(3) == Some(&b'-') {
            answer = read_line(&mut stream)?;
        }
        // Like mail to another domain, it has left even if this server has no such mailbox.
        if !matches!(answer[0], b'2' | b'3') {
            break;
        }
    }
    Ok(())
}

fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    if reader.read_until(b'\n', &mut line)? == 0 { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(line) }
}
