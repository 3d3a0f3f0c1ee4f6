//! Marking, flagging and moving mail.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Service;
use super::folders::in_folder;
use super::letter::one_or_many;
use super::overview::with_errors;
use crate::error::{Error, Result};

const MAX_IDS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModifyArguments {
    account_name: String,
    #[serde(deserialize_with = "one_or_many")]
    email_ids: Vec<String>,
    action: Action,
    /// For move: a folder's name or role.
    folder: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    MarkRead,
    MarkUnread,
    Flag,
    Unflag,
    Archive,
    Move,
    Trash,
}

impl Service {
    pub async fn modify_emails(&self, arguments: ModifyArguments) -> Result<Value> {
        let ModifyArguments { account_name, email_ids: mut ids, action, folder } = arguments;
        let account = self.accounts.named(&account_name)?;
        if !(1..=MAX_IDS).contains(&ids.len()) {
            return Err(Error::invalid(format!("`email_ids` must hold from 1 to {MAX_IDS} ids.")));
        }
        if action == Action::Move && folder.is_none() {
            return Err(Error::invalid("The action `move` needs a `folder`."));
        }
        let mut seen = std::collections::HashSet::new();
        ids.retain(|id| seen.insert(id.clone()));
        let name = json!(action);
        let name = name.as_str().unwrap_or_default();
        let (folder, unused) = if action == Action::Move { (folder, None) } else { (None, folder) };
        let unused = unused.filter(|folder| !folder.eq_ignore_ascii_case(name));

        let modify = async {
            let (provider, ids) = (account.provider()?, &ids);
            let modify = |folder: Option<String>| async move {
                provider.modify(ids, name, folder.as_deref(), self.deadline).await
            };
            let outcomes = in_folder(&account, folder, self.deadline, modify).await?;
            let (mut changed, mut errors) = (Vec::new(), Vec::new());
            for (id, outcome) in ids.iter().zip(outcomes) {
                match outcome {
                    Ok(Some(new_id)) if new_id != *id => changed.push(json!({ "id": id, "newId": new_id })),
                    Ok(_) => changed.push(json!({ "id": id })),
                    Err(error) => {
                        let error = self.accounts.explain_unknown_id(id, error.concerning(account.tag()));
                        errors.push(Error { message: format!("{id:?}: {}", error.message), ..error });
                    }
                }
            }
            if let Some(mut first) = errors.first().filter(|_| changed.is_empty()).cloned() {
                first.message.push_str(if errors.len() > 1 { " Every other id failed too." } else { "" });
                return Err(first);
            }
            let mut result = with_errors(json!({ "changed": changed }), &errors);
            if unused.is_some() {
                let warning = format!("`{name}` was done without `folder`. To put mail in that folder, use `move`.");
                result["warnings"] = json!([warning]);
            }
            Ok(result)
        };
        account.track(modify).await
    }
}
