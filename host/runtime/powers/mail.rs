//! The mail service, for workflows.

use async_trait::async_trait;
use serde_json::Value;

use super::Power;
use crate::abi::SendOptions;
use crate::abi::bindings::mailbay::plugin::mail;
use crate::error::{Error, Result};
use crate::heavy;
use crate::runtime::check_json;
use crate::runtime::imports::Answer;
use crate::runtime::instance::State;

#[async_trait]
pub trait Mail: Send + Sync {
    async fn call(&self, tool: &str, arguments: Value) -> Result<Value>;
    async fn ids(&self, arguments: Value, limit: u32) -> Result<Vec<String>>;
    async fn send(&self, arguments: Value, options: SendOptions) -> Result<Value>;
    async fn status(&self, once: &str) -> Result<Option<Value>>;
}

impl Power for dyn Mail {
    const ACTION: &'static str = "use the mail service";
}

impl mail::Host for State {
    async fn call(&mut self, tool: String, arguments: String) -> Answer<String> {
        let arguments = json(arguments).await?;
        Ok(self.call.powers.get::<dyn Mail>()?.call(&tool, arguments).await?.to_string())
    }

    async fn ids(&mut self, arguments: String, limit: u32) -> Answer<Vec<String>> {
        let arguments = json(arguments).await?;
        Ok(self.call.powers.get::<dyn Mail>()?.ids(arguments, limit).await?)
    }

    async fn send(&mut self, arguments: String, options: SendOptions) -> Answer<String> {
        let arguments = json(arguments).await?;
        Ok(self.call.powers.get::<dyn Mail>()?.send(arguments, options).await?.to_string())
    }

    async fn status(&mut self, once: String) -> Answer<Option<String>> {
        Ok(self.call.powers.get::<dyn Mail>()?.status(&once).await?.map(|status| status.to_string()))
    }
}

async fn json(text: String) -> Result<Value> {
    let parsed = heavy::run(text.len(), move || check_json(text.as_bytes()).and_then(|()| serde_json::from_str(&text)));
    parsed.await?.map_err(|error| Error::invalid(format!("The arguments are no JSON that can be used: {error}.")))
}
