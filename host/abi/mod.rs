//! The WIT's plain data types, for the rest of the host to use without knowing wasmtime.

/// For `runtime` alone.
pub mod bindings;

pub use bindings::exports::mailbay::plugin::aliases::Alias;
pub use bindings::exports::mailbay::plugin::changes::{Batch, Copied, Entry, Outline, Standing};
pub use bindings::exports::mailbay::plugin::drafts::Draft;
pub use bindings::exports::mailbay::plugin::extract::{File, Format, Limits, Reading};
pub use bindings::exports::mailbay::plugin::invitations::{Answer as InvitationAnswer, Invitation, Person};
pub use bindings::exports::mailbay::plugin::mailbox::Profile;
pub use bindings::exports::mailbay::plugin::plugin::{Login, Manifest};
pub use bindings::exports::mailbay::plugin::send::{Outgoing, Receipt};
pub use bindings::exports::mailbay::plugin::wake::Arrival;
pub use bindings::mailbay::plugin::http::{Request, Response};
pub use bindings::mailbay::plugin::mail::SendOptions;
pub use bindings::mailbay::plugin::messages::{
    Body, Content, Criterion, Encoding, Folder, Message, Page, Part, Position, Query,
};
pub use bindings::mailbay::plugin::model::Question;
use bindings::mailbay::plugin::types::{Error as PluginError, ErrorKind};

use crate::error::{Error, Kind};
use crate::text::{first_chars, visible};

const MAX_NOTE_CHARS: usize = 2000;

/// A plugin's words, made fit for a log, a terminal or a model.
pub fn note(text: &str) -> String {
    visible(first_chars(text, MAX_NOTE_CHARS))
}

const KINDS: [(ErrorKind, Kind); 12] = [
    (ErrorKind::Auth, Kind::Auth),
    (ErrorKind::Unreachable, Kind::Unreachable),
    (ErrorKind::Interrupted, Kind::Interrupted),
    (ErrorKind::Timeout, Kind::Timeout),
    (ErrorKind::Busy, Kind::Busy),
    (ErrorKind::Invalid, Kind::Invalid),
    (ErrorKind::NotFound, Kind::NotFound),
    (ErrorKind::Denied, Kind::Denied),
    (ErrorKind::Unsupported, Kind::Unsupported),
    (ErrorKind::Misconfigured, Kind::Misconfigured),
    (ErrorKind::Other, Kind::Other),
    (ErrorKind::Invalid, Kind::UnknownAccount),
];

impl From<PluginError> for Error {
    fn from(error: PluginError) -> Self {
        let kind = KINDS.iter().find(|(theirs, _)| *theirs == error.kind).map_or(Kind::Other, |(_, ours)| *ours);
        Self { suggestion: error.suggestion.as_deref().map(note), ..Self::new(kind, note(&error.message)) }
    }
}

impl From<Error> for PluginError {
    fn from(error: Error) -> Self {
        let kind = KINDS.iter().find(|(_, ours)| *ours == error.kind).map_or(ErrorKind::Other, |(theirs, _)| *theirs);
        Self { kind, message: error.headline(), suggestion: error.suggestion, extras: Vec::new() }
    }
}

impl Content {
    /// How many bytes of the message have been fetched.
    pub fn size(&self) -> usize {
        match self {
            Self::Raw(raw) => raw.len(),
            Self::Parts(parts) => parts
                .iter()
                .map(|part| part.headers.len() + part.body.as_ref().map_or(0, |body| body.bytes.len()))
                .sum(),
        }
    }
}

impl Format {
    /// Scaling a picture is another job than reading its text, so its keys begin with this.
    pub const PICTURE: &str = "picture:";
    /// So is finding the invitation in a calendar.
    pub const INVITATION: &str = "invitation:";

    /// Its media types, and its endings with a dot in front.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        let mut jobs = [Self::PICTURE, Self::INVITATION].into_iter();
        let job = jobs.find(|job| self.is_marked(job.trim_end_matches(':'))).unwrap_or_default();
        let endings = self.endings.iter().map(move |ending| format!("{job}.{ending}"));
        self.media_types.iter().map(move |name| format!("{job}{name}")).chain(endings)
    }

    pub fn is_marked(&self, wanted: &str) -> bool {
        self.marks.iter().any(|mark| mark == wanted)
    }
}
