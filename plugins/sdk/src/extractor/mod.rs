//! Extractors turn attachments into text. Implement [`Extractor`], and name the type in
//! [`export_extractor!`](crate::export_extractor).

#[doc(hidden)]
pub mod export;
mod invitations;
mod output;

pub use invitations::{Answer, Invitation, Invitations, Person};
pub use output::Output;

pub use crate::bindings::extract::exports::mailbay::plugin::extract::{File, Format, Limits, Reading};
use crate::{Error, ErrorKind, Manifest, Result};

/// Each file gets a fresh instance, with no settings, store, cache, log or HTTP.
pub trait Extractor {
    fn describe() -> Manifest;

    fn formats() -> Vec<Format>;

    /// Writes what a person would see in the file. If this fails, whatever it wrote before is still shown.
    fn read(file: File, output: &mut Output) -> Result<()>;
}

/// Reads a file as the host would have it read. For unit tests, [`Limits::default`] gives the host's limits.
pub fn read<E: Extractor>(file: File, limits: Limits) -> Result<Reading> {
    let mut output = Output::new(limits);
    let outcome = E::read(file, &mut output);
    output.finish(outcome)
}

/// For a file that needs a password.
pub fn locked() -> Error {
    Error::new(ErrorKind::Denied, "The file is locked with a password.")
}

/// For a file that is cut short, or is not what its name says.
pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The file is damaged: {}.", cause.to_string().trim_end_matches('.')))
}

impl Format {
    pub fn new(media_types: &[&str], endings: &[&str]) -> Self {
        let owned = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
        Self { media_types: owned(media_types), endings: owned(endings), marks: Vec::new(), extras: Vec::new() }
    }

    /// The files inside are the mail's own attachments, and are listed as such.
    #[must_use]
    pub fn wrapper(mut self) -> Self {
        self.marks.push("wrapper".into());
        self
    }

    /// It gives no text, but one smaller picture as its only file. The host asks when a picture is too large to show.
    #[must_use]
    pub fn picture(mut self) -> Self {
        self.marks.push("picture".into());
        self
    }

    /// It is only for [`Invitations`]. The file itself is read as if this extractor were not there.
    #[must_use]
    pub fn invitation(mut self) -> Self {
        self.marks.push("invitation".into());
        self
    }
}

impl File {
    /// A file whose type the host tells from its name.
    pub fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), media_type: "application/octet-stream".into(), bytes, extras: Vec::new() }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { text_bytes: 8 << 20, files: 200, file_bytes: 48 << 20, milliseconds: 10_000, extras: Vec::new() }
    }
}
