//! Workflows offer MCP tools, resources and prompts that build on mail, and can be woken by new mail.
//! Describe one with [`Workflow`], in a function that you name in [`export_workflow!`](crate::export_workflow).

#[doc(hidden)]
pub mod export;
pub mod mail;
pub mod model;
mod tool;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use tool::Tool;

use crate::bindings::base::exports::mailbay::plugin::plugin::{Document, Prompt};
/// A new inbox mail of a mirrored account. A workflow hears of it if it has `read-mail` and is in `MAILBAY_WAKE`.
pub use crate::bindings::wake::exports::mailbay::plugin::wake::Arrival;
use crate::{Error, Manifest, Result};

type Handler<T> = Box<dyn Fn(&str) -> Result<T>>;

pub struct Workflow {
    manifest: Manifest,
    tools: Vec<Tool>,
    resources: Vec<Handler<String>>,
    prompts: Vec<Handler<String>>,
    starter_files: Vec<(&'static str, &'static [u8])>,
    commands: Vec<(&'static str, Handler<String>)>,
}

impl Workflow {
    pub fn new(manifest: Manifest) -> Self {
        Self {
            manifest,
            tools: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            starter_files: Vec::new(),
            commands: Vec::new(),
        }
    }

    #[must_use]
    pub fn tool(mut self, tool: Tool) -> Self {
        self.tools.push(tool);
        self
    }

    /// Adds an MCP resource, named after the end of its `uri`.
    #[must_use]
    pub fn resource(mut self, uri: &str, media_type: &str, description: &str, read: fn() -> Result<String>) -> Self {
        self.manifest.resources.push(Document {
            uri: uri.into(),
            name: uri.rsplit('/').next().unwrap_or(uri).into(),
            description: description.into(),
            media_type: media_type.into(),
            extras: Vec::new(),
        });
        self.resources.push(Box::new(move |_| read()));
        self
    }

    /// Adds an MCP prompt. `arguments` are names with descriptions, and `text` gets them as a JSON object.
    #[must_use]
    pub fn prompt(
        mut self,
        name: &str,
        description: &str,
        arguments: &[(&str, &str)],
        text: fn(Value) -> Result<String>,
    ) -> Self {
        self.manifest.prompts.push(Prompt {
            name: name.into(),
            description: description.into(),
            arguments: arguments.iter().map(|&(name, about)| (name.into(), about.into())).collect(),
            extras: Vec::new(),
        });
        self.prompts.push(Box::new(move |arguments| text(serde_json::from_str(arguments)?)));
        self
    }

    /// Adds something that only a person can ask for, on the command line or the desk.
    #[must_use]
    pub fn command<A: DeserializeOwned + 'static>(mut self, name: &'static str, run: fn(A) -> Result<Value>) -> Self {
        let parse = |arguments: &str| {
            serde_json::from_str(arguments).map_err(|error| Error::invalid(format!("Bad arguments: {error}.")))
        };
        self.commands.push((name, Box::new(move |arguments| Ok(run(parse(arguments)?)?.to_string()))));
        self
    }

    /// Adds a file for the user to edit. The workflow offers nothing until one of its files is in place.
    #[must_use]
    pub fn starter_file(mut self, name: &'static str, content: &'static [u8]) -> Self {
        self.starter_files.push((name, content));
        self
    }
}

/// Many clients and models cannot follow `$ref`.
fn inline_schema<T: JsonSchema>() -> String {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value().to_string()
}
