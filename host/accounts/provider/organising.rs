//! The calls that change mail and folders.

use tokio::time::Instant;

use super::Provider;
use crate::error::{Error, Result};
use crate::runtime::Ability;

/// One for each id.
type Outcomes = Vec<Result<Option<String>>>;

impl Provider {
    /// Gives each mail's new id, if that has changed.
    pub async fn modify(
        &self,
        ids: &[String],
        action: &str,
        folder: Option<&str>,
        deadline: Instant,
    ) -> Result<Outcomes> {
        let _changing = self.changes.changing();
        self.organise(ids, action, folder, deadline).await
    }

    /// Gives the note by which the action `restore` would undo `action` for each mail, unless it would not change.
    pub async fn ways_back(
        &self,
        ids: &[String],
        action: &str,
        folder: Option<&str>,
        deadline: Instant,
    ) -> Result<Outcomes> {
        self.organise(ids, &format!("ways_back:{action}"), folder, deadline).await
    }

    pub async fn create_folder(&self, name: &str, deadline: Instant) -> Result<String> {
        self.require(Ability::FolderChanges, "create folders")?;
        let _changing = self.changes.changing();
        self.retrying(deadline, |call| async move { self.pool.create_folder(&call, name.into()).await }).await
    }

    pub async fn rename_folder(&self, name: &str, new_name: &str, deadline: Instant) -> Result<String> {
        self.require(Ability::FolderChanges, "rename folders")?;
        let _changing = self.changes.changing();
        let rename = |call| async move { self.pool.rename_folder(&call, name.into(), new_name.into()).await };
        self.retrying(deadline, rename).await
    }

    async fn organise(
        &self,
        ids: &[String],
        action: &str,
        folder: Option<&str>,
        deadline: Instant,
    ) -> Result<Outcomes> {
        self.require(Ability::Organise, "change mail")?;
        let modify =
            |call| async move { self.pool.modify(&call, ids.into(), action.into(), folder.map(Into::into)).await };
        let outcomes = self.retrying(deadline, modify).await?.into_iter().map(|outcome| Ok(outcome?));
        let unanswered = std::iter::repeat_with(|| Err(Error::other("The plugin gave no outcome for this id.")));
        Ok(outcomes.chain(unanswered).take(ids.len()).collect())
    }
}
