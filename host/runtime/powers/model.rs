//! The language model that the user has set up.

use async_trait::async_trait;
use serde_json::Value;

use super::Power;
use crate::abi::Question;
use crate::abi::bindings::mailbay::plugin::model;
use crate::error::Result;
use crate::runtime::imports::Answer;
use crate::runtime::instance::State;

#[async_trait]
pub trait Model: Send + Sync {
    fn is_available(&self) -> bool;
    async fn ask(&self, question: Question) -> Result<Value>;
}

impl Power for dyn Model {
    const ACTION: &'static str = "use the model";
}

impl model::Host for State {
    async fn available(&mut self) -> bool {
        self.call.powers.get::<dyn Model>().is_ok_and(|model| model.is_available())
    }

    async fn ask(&mut self, question: Question) -> Answer<String> {
        Ok(self.call.powers.get::<dyn Model>()?.ask(question).await?.to_string())
    }
}
