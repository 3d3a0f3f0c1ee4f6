//! Telling the host of a step that must not be repeated.

use async_trait::async_trait;

use super::Power;
use crate::abi::bindings::mailbay::plugin::commit;
use crate::error::Result;
use crate::runtime::imports::Answer;
use crate::runtime::instance::State;

#[async_trait]
pub trait Commit: Send + Sync {
    async fn begin(&self) -> Result<()>;
    async fn abandon(&self);
}

impl Power for dyn Commit {
    const ACTION: &'static str = "commit";
}

impl commit::Host for State {
    async fn begin(&mut self) -> Answer<()> {
        Ok(self.call.powers.get::<dyn Commit>()?.begin().await?)
    }

    async fn abandon(&mut self) {
        if let Ok(commit) = self.call.powers.get::<dyn Commit>() {
            commit.abandon().await;
        }
    }
}
