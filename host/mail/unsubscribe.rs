//! Leaving a mailing list.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Service;
use crate::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnsubscribeArguments {}

impl Service {
    pub async fn unsubscribe(&self, _: UnsubscribeArguments) -> Result<Value> {
        Err(Error::other("Not written yet."))
    }
}
