//! Counts of mail, by sender and the like.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Service;
use crate::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CountArguments {}

impl Service {
    pub async fn count_emails(&self, _: CountArguments) -> Result<Value> {
        Err(Error::other("Not written yet."))
    }
}
