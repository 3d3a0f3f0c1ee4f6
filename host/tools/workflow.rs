//! A workflow plugin in service: its tools, resources and prompts, and waking it.

use std::sync::Arc;

use serde_json::Value;

use super::powers::Granted;
use super::{Definition, Hints, schema};
use crate::abi::Arrival;
use crate::accounts::Account;
use crate::config::{PluginConfig, Settings};
use crate::error::{Error, Kind, Result};
use crate::heavy;
use crate::mail::Service;
use crate::registry::{Grant, Serving};
use crate::runtime::{Ability, Belongings, Call, Plugin, Pool};
use crate::store::Store;

const INSTANCES: usize = 4;
const MAX_RESULT_BYTES: usize = 16 << 20;

pub struct Workflow {
    pool: Pool,
    pub(super) grant: Grant,
    pub(super) config: Result<PluginConfig>,
}

impl Workflow {
    pub fn new(serving: &Serving, settings: &Settings, store: &Store) -> Self {
        let name = serving.plugin.name();
        let mut config = PluginConfig::for_workflow(&settings.variables, &serving.plugin.manifest);
        if let Ok(config) = &mut config
            && serving.grant.has("read-mail")
        {
            let addresses = [("SENDER_EMAIL", &settings.sender_email), ("MANAGER_EMAIL", &settings.manager_email)];
            config
                .plain
                .extend(addresses.into_iter().filter_map(|(key, address)| Some((key.into(), address.clone()?))));
        }
        if let Ok(config) = &mut config {
            config.plain.extend(settings.keep_days.map(|days| ("KEEP_DAYS".into(), days.to_string())));
        }
        let visible = config.as_ref().map(|config| config.plain.clone()).unwrap_or_default();
        let belongings =
            Belongings::new(name, None, visible, settings.home.configs().join(name), store.entries(name.into()));
        Self { pool: Pool::new(serving.plugin.clone(), belongings, INSTANCES), grant: serving.grant.clone(), config }
    }

    pub fn plugin(&self) -> &Plugin {
        &self.pool.plugin
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let configs = self.config.as_ref().ok().zip(other.config.as_ref().ok());
        self.plugin().is_same_as(other.plugin())
            && self.grant == other.grant
            && configs.is_some_and(|(ours, theirs)| ours == theirs)
    }

    pub fn definitions(&self) -> impl Iterator<Item = Definition> {
        self.plugin().manifest.tools.iter().filter(|tool| !tool.hints.iter().any(|hint| hint == "unlisted")).map(
            |tool| Definition {
                name: tool.name.clone(),
                description: crate::abi::note(&tool.description),
                schema: schema::safe_subset(serde_json::from_str(&tool.input_schema).unwrap_or_default()),
                hints: hints(&tool.hints),
            },
        )
    }

    /// None if this workflow has no such tool.
    pub(super) fn hints(&self, tool: &str) -> Option<Hints> {
        self.plugin().manifest.tools.iter().find(|declared| declared.name == tool).map(|tool| hints(&tool.hints))
    }

    pub async fn call(self: &Arc<Self>, service: Service, tool: &str, arguments: &Value) -> Result<Value> {
        // A tool that calls itself read-only is held to its word.
        let may_write = self.hints(tool).is_some_and(|hints| !hints.read_only);
        let result = self.pool.call_tool(&self.lend(service, may_write)?, tool.into(), arguments.to_string()).await;
        self.object(result?).await
    }

    /// For a person, on the command line or the desk.
    pub async fn command(self: &Arc<Self>, service: Service, name: &str, arguments: &Value) -> Result<Value> {
        if !self.plugin().can(Ability::Commands) {
            let lacking = format!("This version of the {} plugin takes no commands.", self.plugin().name());
            return Err(Error::new(Kind::Unsupported, lacking)
                .suggest("Use the built-in one, or build it with this release's SDK."));
        }
        self.object(self.pool.run_command(&self.lend(service, true)?, name.into(), arguments.to_string()).await?).await
    }

    async fn object(&self, result: String) -> Result<Value> {
        let text = self.bounded(result)?;
        let result = heavy::run(text.len(), move || serde_json::from_str(&text).ok().filter(Value::is_object)).await?;
        result.ok_or_else(|| Error::other(format!("The {} plugin's result is no JSON object.", self.plugin().name())))
    }

    pub async fn read_resource(self: &Arc<Self>, service: Service, uri: &str) -> Result<String> {
        self.bounded(self.pool.read_resource(&self.lend(service, false)?, uri.into()).await?)
    }

    pub async fn get_prompt(self: &Arc<Self>, service: Service, name: &str, arguments: &Value) -> Result<String> {
        self.bounded(self.pool.get_prompt(&self.lend(service, false)?, name.into(), arguments.to_string()).await?)
    }

    /// Fails with the reason why no mail can wake it.
    pub fn require_wakeable(&self) -> Result<()> {
        let name = self.plugin().name();
        if !self.plugin().can(Ability::Wake) {
            return Err(Error::invalid("It does not export `wake`."));
        }
        if !self.grant.has("read-mail") {
            return Err(Error::denied("It is not allowed to read mail.")
                .suggest(format!("Run `mailbay plugin allow {name}`, once its manifest asks for `read-mail`.")));
        }
        self.config.as_ref().map(drop).map_err(Clone::clone)
    }

    pub fn is_woken_by(&self, account: &Account) -> bool {
        self.require_wakeable().is_ok() && self.grant.covers_account(&account.key)
    }

    pub async fn wake(self: &Arc<Self>, service: Service, account: &Account, email_id: String) -> Result<()> {
        let mail = Arrival { account_name: account.name.clone(), email_id, extras: Vec::new() };
        self.pool.on_mail(&self.lend(service, true)?, mail).await
    }

    fn lend(self: &Arc<Self>, service: Service, may_write: bool) -> Result<Call> {
        self.config.as_ref().map_err(Clone::clone)?;
        Ok(Call { deadline: service.deadline, powers: Granted::new(self.clone(), service, may_write).into_powers() })
    }

    fn bounded(&self, text: String) -> Result<String> {
        let too_large =
            || Error::other(format!("The {} plugin's reply is over the limit of 16 MiB.", self.plugin().name()));
        Some(text).filter(|text| text.len() <= MAX_RESULT_BYTES).ok_or_else(too_large)
    }
}

fn hints(declared: &[String]) -> Hints {
    let has = |hint: &str| declared.iter().any(|declared| declared == hint);
    Hints {
        read_only: has("read-only"),
        destructive: has("destructive"),
        idempotent: has("idempotent"),
        open_world: has("open-world"),
    }
}
