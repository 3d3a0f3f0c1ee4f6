//! Creating and renaming folders.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Service;
use super::folders::in_folder;
use crate::abi::note;
use crate::error::{Error, Result};

const MAX_NAME_CHARS: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FolderArguments {
    account_name: String,
    action: Action,
    /// A / nests it.
    name: String,
    new_name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Create,
    Rename,
}

impl Service {
    pub async fn manage_folder(&self, arguments: FolderArguments) -> Result<Value> {
        let FolderArguments { account_name, action, name, new_name } = arguments;
        let account = self.accounts.named(&account_name)?;
        let change = async {
            let provider = account.provider()?;
            match (action, new_name) {
                (Action::Create, None) => provider.create_folder(&checked("name", &name)?, self.deadline).await,
                (Action::Create, Some(_)) => Err(Error::invalid("`new_name` is only for the action `rename`.")),
                (Action::Rename, None) => Err(Error::invalid("The action `rename` needs a `new_name`.")),
                (Action::Rename, Some(new_name)) => {
                    let new_name = &checked("new_name", &new_name)?;
                    if new_name.to_lowercase().starts_with(&format!("{}/", name.to_lowercase())) {
                        return Err(Error::invalid("A folder cannot be put inside itself."));
                    }
                    let rename = |name: Option<String>| async move {
                        provider.rename_folder(&name.unwrap_or_default(), new_name, self.deadline).await
                    };
                    in_folder(&account, Some(name), self.deadline, rename).await
                }
            }
        };
        let mut result = json!({ "name": note(&account.track(change).await?) });
        if let Some(mirror) = self.mirror(&account)
            && let Err(error) = mirror.note_new_folders().await
        {
            result["warnings"] = json!([format!("The mirror may show the old folders for some minutes. {error}")]);
        }
        Ok(result)
    }
}

/// Without spaces around its levels.
fn checked(argument: &str, name: &str) -> Result<String> {
    let levels: Vec<_> = name.split('/').map(str::trim).collect();
    let fault = if name.chars().nth(MAX_NAME_CHARS).is_some() {
        format!("may hold at most {MAX_NAME_CHARS} characters")
    } else if name.contains(char::is_control) {
        "may hold no line breaks or control characters".into()
    } else if levels.iter().any(|level| level.trim_matches('.').is_empty()) {
        "needs a name on each side of every /".into()
    } else {
        return Ok(levels.join("/"));
    };
    Err(Error::invalid(format!("`{argument}` {fault}.")))
}
