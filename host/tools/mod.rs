//! The tools on offer, mailbay's own and the workflows', apart from any transport.

mod built_in;
mod powers;
mod prompts;
mod schema;
mod toolbox;
mod workflow;

use std::cell::LazyCell;

pub use built_in::reserved_names;
use serde_json::{Map, Value};
pub use toolbox::Toolbox;
pub use workflow::Workflow;

use crate::error::Result;
use crate::mail::Service;

pub struct Definition {
    pub name: String,
    pub description: String,
    pub schema: Map<String, Value>,
    pub hints: Hints,
}

/// MCP's tool annotations.
#[derive(Clone, Copy)]
pub struct Hints {
    pub read_only: bool,
    pub destructive: bool,
    pub idempotent: bool,
    pub open_world: bool,
}

pub struct Output {
    pub result: Value,
    /// Its media type and bytes.
    pub picture: Option<(String, Vec<u8>)>,
}

/// Some clients pass a list as JSON text. The schema is made only if an argument looks like that.
fn with_lists(mut arguments: Value, schema: impl FnOnce() -> Map<String, Value>) -> Value {
    let schema = LazyCell::new(|| Value::Object(schema()));
    for (name, value) in arguments.as_object_mut().into_iter().flatten() {
        if let Some(text) = value.as_str().filter(|text| text.trim_start().starts_with('['))
            && schema["properties"][name]["type"] == "array"
            && let Ok(list @ Value::Array(_)) = serde_json::from_str(text)
        {
            *value = list;
        }
    }
    arguments
}

fn refuse_if_read_only(service: &Service, hints: Hints) -> Result<()> {
    if hints.read_only { Ok(()) } else { service.settings.require_writable() }
}

/// Models that must fill in every argument give null for those that they mean to leave out.
/// Some clients write 20 as 20.0, which JSON Schema counts as an integer.
fn tidied(mut arguments: Value) -> Value {
    if let Some(object) = arguments.as_object_mut() {
        object.retain(|_, value| !value.is_null());
        for value in object.values_mut() {
            if let Some(whole) = value.as_f64().filter(|number| f64::from(*number as i32) == *number) {
                *value = (whole as i32).into();
            }
        }
    }
    arguments
}

impl From<Value> for Output {
    fn from(result: Value) -> Self {
        Self { result, picture: None }
    }
}
