//! The tests' own IMAP client, which shares no code with the plugin that it checks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use jiff::Timestamp;

use super::{Mail, PASSWORD, PATIENCE, tcp};

pub struct Imap {
    stream: BufReader<TcpStream>,
}

/// A message as the server holds it.
#[derive(Debug, PartialEq)]
pub struct Stored {
    pub uid: u32,
    /// Without `\Recent`.
    pub flags: Vec<String>,
    pub raw: Vec<u8>,
}

/// One untagged response, with its literals taken out.
#[derive(Debug, Default)]
pub struct Response {
    pub line: String,
    pub literals: Vec<Vec<u8>>,
}

impl Imap {
    pub fn login(port: u16, user: &str) -> Self {
        let stream = tcp::connect(port).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut imap = Self { stream: BufReader::new(stream) };
        imap.read_response();
        imap.command(&format!("LOGIN \"{user}\" \"{PASSWORD}\""));
        imap
    }

    pub fn create(&mut self, folder: &str) {
        self.command(&format!("CREATE {}", quoted(folder)));
    }

    /// Stores the mail with its flags and arrival time, and gives its UID.
    pub fn add(&mut self, folder: &str, mail: &Mail) -> u32 {
        self.append(folder, &mail.bytes(), &mail.flags.join(" "), mail.arrival())
    }

    /// Stores raw bytes. `flags` is like `\Seen \Flagged`.
    pub fn append(&mut self, folder: &str, raw: &[u8], flags: &str, arrival: Timestamp) -> u32 {
        let date = arrival.strftime("%d-%b-%Y %H:%M:%S +0000");
        let command = format!("t APPEND {} ({flags}) \"{date}\" {{{}+}}\r\n", quoted(folder), raw.len());
        let (_, done) = self.exchange(&[command.as_bytes(), raw, b"\r\n"].concat());
        between(&done, "[APPENDUID ", ']').split(' ').nth(1).unwrap().parse().unwrap()
    }

    /// Everything in a folder, in the order of storing. Changes no flag.
    pub fn messages(&mut self, folder: &str) -> Vec<Stored> {
        self.command(&format!("EXAMINE {}", quoted(folder)));
        let fetched = self.command("UID FETCH 1:* (UID FLAGS BODY.PEEK[])");
        self.command("CLOSE");
        let stored = |Response { line, mut literals }| {
            let flags = between(&line, "FLAGS (", ')').split_whitespace().filter(|flag| *flag != "\\Recent");
            let (raw, flags) = (literals.pop()?, flags.map(String::from).collect());
            Some(Stored { uid: between(&line, "UID ", ' ').parse().unwrap(), flags, raw })
        };
        fetched.into_iter().filter(|response| !response.literals.is_empty()).filter_map(stored).collect()
    }

    pub fn subjects(&mut self, folder: &str) -> Vec<String> {
        self.messages(folder).iter().map(Stored::subject).collect()
    }

    /// Any command, without its tag. Panics unless the server says OK.
    pub fn command(&mut self, command: &str) -> Vec<Response> {
        self.exchange(format!("t {command}\r\n").as_bytes()).0
    }

    fn exchange(&mut self, request: &[u8]) -> (Vec<Response>, String) {
        self.stream.get_mut().write_all(request).unwrap();
        let mut untagged = Vec::new();
        loop {
            let response = self.read_response();
            if response.line.starts_with("t ") {
                assert!(response.line.starts_with("t OK"), "the IMAP server said: {}", response.line);
                return (untagged, response.line);
            }
            untagged.push(response);
        }
    }

    fn read_response(&mut self) -> Response {
        let mut response = Response::default();
        loop {
            let mut line = String::new();
            assert!(self.stream.read_line(&mut line).unwrap() > 0, "the IMAP server hung up");
            response.line += line.trim_end();
            let size = line.strip_suffix("}\r\n").and_then(|line| line.rsplit_once('{')?.1.parse().ok());
            let Some(size) = size else { return response };
            let mut literal = vec![0; size];
            self.stream.read_exact(&mut literal).unwrap();
            response.literals.push(literal);
        }
    }
}

impl Stored {
    pub fn parsed(&self) -> mail_parser::Message<'_> {
        mail_parser::MessageParser::new().parse(&self.raw).unwrap()
    }

    pub fn subject(&self) -> String {
        self.parsed().subject().unwrap_or_default().into()
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|held| held == flag)
    }
}

/// A folder's name as a command takes it: in modified UTF-7, and quoted.
pub fn quoted(folder: &str) -> String {
    let characters: Vec<char> = folder.chars().collect();
    let encode = |run: &[char]| {
        let run = String::from_iter(run);
        if run.is_ascii() {
            return run.replace('&', "&-").replace('\\', "\\\\").replace('"', "\\\"");
        }
        let utf16: Vec<u8> = run.encode_utf16().flat_map(u16::to_be_bytes).collect();
        format!("&{}-", STANDARD_NO_PAD.encode(utf16).replace('/', ","))
    };
    format!("\"{}\"", characters.chunk_by(|a, b| a.is_ascii() == b.is_ascii()).map(encode).collect::<String>())
}

fn between<'a>(line: &'a str, start: &str, end: char) -> &'a str {
    let found = line.split_once(start).and_then(|(_, rest)| rest.split_once(end));
    found.unwrap_or_else(|| panic!("no {start:?} in {line}")).0
}
