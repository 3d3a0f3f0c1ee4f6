//! What a workflow may do during one call: the one place where its grant is enforced.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use tokio::time::Instant;

use super::{Workflow, built_in};
use crate::abi::{Question, Request, Response, SendOptions, note};
use crate::accounts::Requester;
use crate::digest::fingerprint;
use crate::error::{Error, Result};
use crate::mail::Service;
use crate::model::Model;
use crate::net::{Authorization, Batch, HttpClient, secure_url};
use crate::registry::{Grant, describe_right};
use crate::runtime::Powers;
use crate::runtime::powers::http::Http;
use crate::runtime::powers::mail::Mail;
use crate::runtime::powers::model;

/// The service gives up this much sooner than the host does, so that the workflow can still report it.
const TIME_TO_ANSWER: Duration = Duration::from_secs(1);

pub struct Granted {
    workflow: Arc<Workflow>,
    service: Service,
    may_write: bool,
}

impl Granted {
    pub fn new(workflow: Arc<Workflow>, mut service: Service, may_write: bool) -> Self {
        let name = workflow.plugin().name();
        let how_to_widen = format!("To let {name} use other accounts, run `mailbay plugin allow {name}`.");
        service.accounts =
            service.accounts.narrowed(|account| workflow.grant.covers_account(&account.key), how_to_widen);
        service.deadline -= TIME_TO_ANSWER.min(service.deadline.duration_since(Instant::now()) / 10);
        service.requester = Requester::Workflow { name: name.into(), on_behalf_of: Box::new(service.requester) };
        Self { workflow, service, may_write }
    }

    pub fn into_powers(self) -> Powers {
        let granted = Arc::new(self);
        Powers::default()
            .with::<dyn Http>(granted.clone())
            .with::<dyn Mail>(granted.clone())
            .with::<dyn model::Model>(granted)
    }

    fn require(&self, right: &str) -> Result<()> {
        self.require_granted(right)?;
        if ["change-mail", "send-mail"].contains(&right) && !self.may_write {
            let (name, action) = (self.workflow.plugin().name(), describe_right(right));
            return Err(Error::denied(format!(
                "The {name} plugin declares this call read-only, so it may not {action}."
            )));
        }
        Ok(())
    }

    /// Replying, forwarding, sending a draft and `matching` all read mail, and attaching reads a saved attachment.
    fn check_reading(&self, arguments: &Value) -> Result<()> {
        let names_mail =
            ["reply_to_id", "forward_id", "draft_id", "matching"].iter().any(|name| !arguments[name].is_null());
        let names_file = arguments["attachments"].as_array().into_iter().flatten().any(|file| !file["path"].is_null());
        if names_mail || names_file { self.require("read-mail") } else { Ok(()) }
    }

    /// One plugin's `once` keys mean nothing to another.
    fn own_key(&self, once: &str) -> String {
        fingerprint(["once", self.workflow.plugin().name(), once])
    }

    fn require_granted(&self, right: &str) -> Result<()> {
        let (plugin, action) = (self.workflow.plugin(), describe_right(right));
        let name = plugin.name();
        if !self.workflow.grant.has(right) {
            let allow = format!("Run `mailbay plugin allow {name}`");
            let fix = match Grant::requested_by(plugin).has(right) {
                true => format!("{allow}."),
                false => format!("{allow}, once its manifest asks for that."),
            };
            return Err(Error::denied(format!("The {name} plugin is not allowed to {action}.")).suggest(fix));
        }
        Ok(())
    }
}

#[async_trait]
impl Http for Granted {
    async fn send(&self, request: &Request, batch: &Batch) -> Result<Response> {
        let url =
            secure_url(&request.url).ok_or_else(|| Error::denied("Only https, or http on loopback, can be called."))?;
        let mut authorization = Authorization::None;
        if self.workflow.grant.has(&Grant::origin_right(&url, true)) {
            let config = self.workflow.config.as_ref().map_err(Clone::clone)?;
            let token = config.secrets.get("TOKEN").ok_or_else(|| config.unusable("TOKEN", "the service's token"))?;
            authorization = Authorization::Bearer(self.service.keyring.open(token).await?);
        } else {
            let with_token = Grant::origin_right(&url, true);
            let asks_with_token = Grant::requested_by(self.workflow.plugin()).has(&with_token);
            self.require(&if asks_with_token { with_token } else { Grant::origin_right(&url, false) })?;
        }
        HttpClient::default().within(batch).send(request, &authorization).await
    }
}

#[async_trait]
impl model::Model for Granted {
    /// A model that is set up wrongly counts, so that asking it tells the fault.
    fn is_available(&self) -> bool {
        self.workflow.grant.has("model") && !matches!(Model::from_settings(&self.service.settings), Ok(None))
    }

    async fn ask(&self, question: Question) -> Result<Value> {
        self.require("model")?;
        let model = Model::from_settings(&self.service.settings)?.ok_or_else(|| {
            Error::misconfigured("No model is set up.").suggest("Set GEMINI_API_KEY, or MAILBAY_MODEL_URL.")
        })?;
        let schema = serde_json::from_str(&question.answer_schema)?;
        model.ask(&question.instructions, &question.input, &schema, self.service.deadline).await
    }
}

#[async_trait]
impl Mail for Granted {
    async fn call(&self, tool: &str, arguments: Value) -> Result<Value> {
        let tool = built_in::find(tool)
            .ok_or_else(|| Error::invalid(format!("mailbay has no tool named {:?}.", note(tool))))?;
        tool.rights.iter().try_for_each(|right| self.require(right))?;
        self.check_reading(&arguments)?;
        Ok(tool.call(&self.service, arguments).await?.result)
    }

    async fn ids(&self, arguments: Value, limit: u32) -> Result<Vec<String>> {
        self.require("read-mail")?;
        self.service.ids(built_in::parse(arguments)?, limit).await
    }

    async fn send(&self, arguments: Value, options: SendOptions) -> Result<Value> {
        self.require("send-mail")?;
        if options.mark_read.is_some() {
            self.require("change-mail")?;
        }
        let once = options.once.as_deref().map(|key| self.own_key(key));
        if options.extra("withdraw").is_some() {
            let once = once.ok_or_else(|| Error::invalid("Only mail with a `once` key can be withdrawn."))?;
            return self.service.outbox.withdraw_own(&self.service.caller(), once).await;
        }
        self.check_reading(&arguments)?;
        self.service.send(built_in::parse(arguments)?, SendOptions { once, ..options }).await
    }

    async fn status(&self, once: &str) -> Result<Option<Value>> {
        self.require_granted("send-mail")?;
        self.service.outbox.status_of(&self.own_key(once)).await
    }
}
