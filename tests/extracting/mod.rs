//! The text of attachments, as a client gets it from a mail in Dovecot.

mod archive;
mod limits;
mod office;
mod pdf;
mod pictures;
mod pieces;
mod plugins;
mod search;
mod zip;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::decoding::{Inbox, file, multipart, part};
use crate::sandbox::patch_rogue;
use crate::support::{Dovecot, Home, guests};

/// A file below `tests/extracting/files`.
fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/extracting/files").join(name)
}

/// The rogue extractor, with some of its `name=`, `version=`, `ending=` and `other=` overwritten.
fn rogue(changes: &[&str]) -> Vec<u8> {
    patch_rogue(std::fs::read(guests::build("rogue-extractor")).unwrap(), changes)
}

/// A mail with one attachment, written with `\n` for line ends.
pub fn mail_with(name: &str, media_type: &str, content: impl AsRef<[u8]>) -> String {
    let headers = format!("Content-Type: {media_type}\nContent-Disposition: attachment; filename=\"{name}\"");
    let parts = [part("text/plain", "See the attachment."), file(&headers, content)];
    format!("From: bob@mail.test\nSubject: A file\nMIME-Version: 1.0\n{}", multipart("mixed", &parts))
}

impl Inbox {
    fn with_rogue() -> Self {
        let home = Home::new();
        home.install_plugin_bytes(&rogue(&[]), "rogue.wasm");
        Self::at(home, Dovecot::start())
    }

    /// Delivers a file, and gives what `get_attachment` answers with these further arguments.
    #[track_caller]
    fn attachment(&self, name: &str, media_type: &str, content: impl AsRef<[u8]>, mut arguments: Value) -> Value {
        let mail = self.deliver(mail_with(name, media_type, content));
        arguments["attachment_id"] = json!("2");
        self.ask("get_attachment", &mail, arguments)
    }

    /// Reads a file that is labelled with no type, up to 400,000 characters of it.
    #[track_caller]
    fn extract(&self, name: &str, content: impl AsRef<[u8]>) -> Value {
        self.attachment(name, "application/octet-stream", content, json!({"max_chars": 400_000}))
    }

    #[track_caller]
    fn extract_sample(&self, name: &str) -> Value {
        self.extract(name, std::fs::read(sample(name)).unwrap())
    }
}
