//! The language model that the user has set up. Needs the `model` right.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::inline_schema;
use crate::bindings::imports::mailbay::plugin::model;
pub use crate::bindings::imports::mailbay::plugin::model::available;
use crate::{Error, Result};

/// Asks for an answer in the shape of `T`. Text from strangers belongs in `input`, never in `instructions`.
pub fn ask<T: DeserializeOwned + JsonSchema>(instructions: &str, input: &str) -> Result<T> {
    let answer = model::ask(&model::Question {
        instructions: instructions.into(),
        input: input.into(),
        answer_schema: inline_schema::<T>(),
        extras: Vec::new(),
    })?;
    serde_json::from_str(&answer).map_err(|error| Error::invalid(format!("The model's answer is unusable: {error}")))
}
