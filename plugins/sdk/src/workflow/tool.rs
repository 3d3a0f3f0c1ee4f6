use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Handler, inline_schema};
use crate::bindings::base::exports::mailbay::plugin::plugin::Tool as Declaration;
use crate::{Error, Result};

/// An MCP tool. Its schema is derived from the type of its arguments, whose doc comments describe them.
pub struct Tool {
    pub(super) name: &'static str,
    pub(super) run: Handler<String>,
    description: &'static str,
    schema: fn() -> String,
    hints: Vec<String>,
}

impl Tool {
    /// `run` must give something that serialises as a JSON object.
    pub fn new<A, R>(name: &'static str, description: &'static str, run: fn(A) -> Result<R>) -> Self
    where
        A: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + 'static,
    {
        let run = Box::new(move |arguments: &str| {
            let arguments = serde_json::from_str(arguments)
                .map_err(|error| Error::invalid(format!("Bad arguments for {name}: {error}")))?;
            Ok(serde_json::to_string(&run(arguments)?)?)
        });
        Self { name, run, description, schema: inline_schema::<A>, hints: Vec::new() }
    }

    /// It changes no mailbox and sends nothing, so it stays on offer under `MAILBAY_READ_ONLY`.
    #[must_use]
    pub fn read_only(self) -> Self {
        self.hint("read-only")
    }

    /// It may remove or overwrite something.
    #[must_use]
    pub fn destructive(self) -> Self {
        self.hint("destructive")
    }

    /// Repeating a call has no further effect.
    #[must_use]
    pub fn idempotent(self) -> Self {
        self.hint("idempotent")
    }

    /// It deals with the outside world, such as strangers' mail.
    #[must_use]
    pub fn open_world(self) -> Self {
        self.hint("open-world")
    }

    /// It is left out of `tools/list`, being meant for a client that knows its name. Any client can still call it.
    #[must_use]
    pub fn unlisted(self) -> Self {
        self.hint("unlisted")
    }

    fn hint(mut self, hint: &str) -> Self {
        self.hints.push(hint.into());
        self
    }

    pub(super) fn declare(self) -> Declaration {
        Declaration {
            name: self.name.into(),
            description: self.description.into(),
            input_schema: (self.schema)(),
            hints: self.hints,
            extras: Vec::new(),
        }
    }
}
