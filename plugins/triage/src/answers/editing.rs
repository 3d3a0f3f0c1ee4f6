//! The desk's commands for reading and saving the file.

use mailbay_sdk::{Error, Result, host};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answers, FILE, text_of};
use crate::strings;

#[derive(Deserialize)]
pub struct Edit {
    text: String,
    /// Of the text that was edited.
    version: String,
}

pub fn show(_: Value) -> Result<Value> {
    Ok(described(&stored()?))
}

pub fn save(edit: Edit) -> Result<Value> {
    if edit.version != strings::digest(&[&stored()?]) {
        return Err(Error::invalid(format!(
            "{FILE} was changed elsewhere after it was shown here, so nothing was saved."
        ))
        .suggest("Copy what you wrote, and load the file again."));
    }
    let text = text_of(edit.text.as_bytes())?;
    let mut result = described(&text);
    result["write"] = json!({FILE: text});
    Ok(result)
}

fn stored() -> Result<String> {
    text_of(&host::read_config(FILE)?.unwrap_or_default())
}

fn described(text: &str) -> Value {
    let Answers { all, unanswered, .. } = Answers::parse(text);
    json!({"text": text, "version": strings::digest(&[text]), "answers": all, "unanswered": unanswered})
}
