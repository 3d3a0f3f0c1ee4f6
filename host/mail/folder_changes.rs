//! Creating and renaming folders.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Service;
use crate::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FolderArguments {}

impl Service {
    pub async fn manage_folder(&self, _: FolderArguments) -> Result<Value> {
        Err(Error::other("Not written yet."))
    }
}
