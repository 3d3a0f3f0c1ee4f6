//! Mail as people really send it, stored in Dovecot and read through the executable.

mod attachments;
mod charsets;
mod headers;
mod html;
mod limits;
mod quotes;
mod sealed;
mod structure;
mod threads;

use std::cell::RefCell;

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{Client, Dovecot, Home, Imap};

/// One account, and a client that reads it.
pub struct Inbox {
    pub client: Client,
    imap: RefCell<Imap>,
    pub home: Home,
    _dovecot: Dovecot,
}

impl Inbox {
    pub fn new() -> Self {
        Self::on(Dovecot::start())
    }

    fn on(dovecot: Dovecot) -> Self {
        Self::at(Home::new(), dovecot)
    }

    fn with_timeout(seconds: u32) -> Self {
        let mut home = Home::new();
        home.set("MAILBAY_TIMEOUT", seconds);
        Self::at(home, Dovecot::start())
    }

    pub fn at(mut home: Home, dovecot: Dovecot) -> Self {
        dovecot.add_account(&mut home, "ANN", "ann@mail.test");
        Self { client: home.serve(), imap: dovecot.login("ann@mail.test").into(), home, _dovecot: dovecot }
    }

    /// Stores a mail that is written with `\n` for line ends.
    pub fn store(&self, raw: impl AsRef<[u8]>) {
        let lines: Vec<_> = raw.as_ref().split(|&byte| byte == b'\n').collect();
        self.imap.borrow_mut().append("INBOX", &lines.join(&b"\r\n"[..]), "", Timestamp::now());
    }

    /// Stores a mail, and gives its summary.
    #[track_caller]
    pub fn deliver(&self, raw: impl AsRef<[u8]>) -> Value {
        self.store(raw);
        self.client.ok("list_emails", json!({"limit": 1}))["emails"][0].take()
    }

    /// Calls a tool about one mail.
    #[track_caller]
    pub fn ask(&self, tool: &str, mail: &Value, mut arguments: Value) -> Value {
        arguments["account_name"] = json!("ANN");
        arguments["email_id"] = mail["id"].clone();
        self.client.ok(tool, arguments)
    }

    #[track_caller]
    pub fn read(&self, raw: impl AsRef<[u8]>) -> Value {
        let summary = self.deliver(raw);
        let detail = self.ask("get_email_detail", &summary, json!({"format": "both", "include_attachments": true}));
        assert_eq!(summary["hasAttachments"], detail["hasAttachments"], "the list and the detail disagree: {detail}");
        detail
    }

    /// Reads a MIME entity in a small mail, which comes raw, and in a large one, which comes as parts.
    #[track_caller]
    fn read_both_ways(&self, entity: impl AsRef<[u8]>) -> Value {
        let [small, large] = [1, 4000].map(|lines| {
            let padding =
                "Content-Type: application/pgp-signature\n\n".to_owned() + &format!("{:76}\n", 0).repeat(lines);
            let start = b"Subject: Test\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=outer\n\n--outer\n";
            let mut mail =
                self.read([start, entity.as_ref(), b"\n--outer\n", padding.as_bytes(), b"--outer--\n"].concat());
            mail["attachments"].as_array_mut().unwrap().pop();
            mail
        });
        for field in ["body", "bodyHtml", "warnings", "hasAttachments"] {
            assert_eq!(small[field], large[field], "{field} depends on how the mail is fetched");
        }
        for field in ["filename", "mimeType", "attachmentId"] {
            let [small, large] = [&small, &large].map(|mail| crate::support::column(&mail["attachments"], field));
            assert_eq!(small, large, "{field} depends on how the mail is fetched");
        }
        large
    }

    #[track_caller]
    fn read_html(&self, html: &str) -> Value {
        self.read(format!("Subject: Test\nMIME-Version: 1.0\n{}", part("text/html; charset=utf-8", html)))
    }
}

pub fn part(content_type: &str, content: &str) -> String {
    format!("Content-Type: {content_type}\n\n{content}")
}

pub fn file(headers: &str, content: impl AsRef<[u8]>) -> String {
    format!("{headers}\nContent-Transfer-Encoding: base64\n\n{}", base64(content))
}

pub fn multipart(subtype: &str, parts: &[String]) -> String {
    let name = subtype.split(';').next().unwrap();
    let content: String = parts.iter().map(|part| format!("--{name}\n{part}\n")).collect();
    part(&format!("multipart/{subtype}; boundary={name}"), &format!("{content}--{name}--\n"))
}

fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn text<'a>(mail: &'a Value, field: &str) -> &'a str {
    mail[field].as_str().unwrap_or_else(|| panic!("no {field} in {mail}"))
}

pub fn warns(mail: &Value, words: &str) -> bool {
    mail["warnings"].to_string().contains(words)
}
