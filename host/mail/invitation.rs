//! Invitations to meetings, and answers to them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Service;
use crate::error::{Error, Result};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InvitationArguments {}

impl Service {
    pub async fn respond_to_invitation(&self, _: InvitationArguments) -> Result<Value> {
        Err(Error::other("Not written yet."))
    }
}
