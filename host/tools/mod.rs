//! The tools on offer, mailbay's own and the workflows', apart from any transport.

mod built_in;
mod powers;
mod schema;
mod workflow;

use std::cell::LazyCell;

pub use built_in::is_built_in_tool;
use serde_json::{Map, Value};
pub use workflow::Workflow;

use crate::app::Setup;
use crate::error::{Error, Result};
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

/// In an order that never changes, since clients cache the list.
pub fn list(setup: &Setup) -> Vec<Definition> {
    let built_in = own_tools(setup).map(|tool| tool.definition(&setup.accounts.names()));
    let all = built_in.chain(setup.workflows.iter().flat_map(|workflow| workflow.definitions()));
    all.filter(|tool| tool.hints.read_only || !setup.settings.read_only).collect()
}

/// None if there is no such tool.
pub async fn call(setup: &Setup, service: Service, name: &str, arguments: Value) -> Option<Result<Output>> {
    if let Some(tool) = own_tools(setup).find(|tool| tool.name == name) {
        return Some(tool.call(&service, arguments).await);
    }
    let (workflow, hints) = setup.workflows.iter().find_map(|workflow| Some((workflow, workflow.hints(name)?)))?;
    let result = async {
        refuse_if_read_only(&service, hints)?;
        let schema = || workflow.definitions().find(|tool| tool.name == name).map(|tool| tool.schema);
        workflow.call(service.clone(), name, &tidied(with_lists(arguments, || schema().unwrap_or_default()))).await
    };
    Some(result.await.map(Output::from).map_err(|error| service.with_sends_so_far(error)))
}

fn own_tools(setup: &Setup) -> impl Iterator<Item = &'static built_in::BuiltIn> {
    built_in::TOOLS.iter().chain(built_in::CLIENT_TOOLS.iter().filter(|tool| owner(setup, tool.name).is_none()))
}

/// A warning for each of mailbay's tools that has yielded its name to a plugin's.
pub fn yielded(setup: &Setup) -> impl Iterator<Item = String> {
    built_in::CLIENT_TOOLS.iter().filter_map(|built_in::BuiltIn { name, .. }| {
        Some(format!("The {} plugin has a tool named {name}, so mailbay's own is not offered.", owner(setup, name)?))
    })
}

fn owner<'a>(setup: &'a Setup, tool: &str) -> Option<&'a str> {
    setup.workflows.iter().find(|workflow| workflow.hints(tool).is_some()).map(|workflow| workflow.plugin().name())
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
    if hints.read_only { Ok(()) } else { service.require_writable() }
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

/// The error for [`call`]'s none.
pub fn unknown_tool(setup: &Setup, name: &str) -> Error {
    let error = Error::invalid(format!("There is no tool named {:?}.", crate::util::first_chars(name, 100)));
    let offers_it = |plugin: &crate::runtime::Plugin| plugin.manifest.tools.iter().any(|tool| tool.name == name);
    let idle = setup.plugins.listings.iter().find(|listing| listing.plugin.as_deref().is_some_and(offers_it));
    match idle.and_then(|listing| Some((&listing.name, listing.reason.as_ref()?))) {
        Some((plugin, reason)) => error.suggest(format!("Its plugin, {plugin}, is not serving. {reason}")),
        None => {
            let names: Vec<_> = list(setup).into_iter().map(|tool| tool.name).collect();
            error.suggest(format!("The tools are {}.", names.join(", ")))
        }
    }
}

impl From<Value> for Output {
    fn from(result: Value) -> Self {
        Self { result, picture: None }
    }
}
