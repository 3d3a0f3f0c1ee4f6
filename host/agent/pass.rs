//! One pass over the inbox: list, judge, act.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

use super::attached::Attachment;
use super::classifier::own_text;
use super::judge::{Judge, Verdict};
use super::playbook::{Action, Playbook};
use super::server::{Server, Target};
use crate::error::{Error, Kind, Result};

const PAGE_SIZE: u32 = 50;
const DELAYED: &str = "delayed";

pub struct Agent<'a> {
    target: Target<'a>,
    server: Option<Server>,
    judge: Judge,
    /// For mail that was delayed after it was judged, so that each pass does not pay the model again.
    verdicts: HashMap<String, Verdict>,
    /// Kept from the last playbook, since it is needed most when the next cannot be read.
    upkeep_tool: Option<String>,
    stop: CancellationToken,
}

/// What became of one mail.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub id: String,
    pub from: String,
    pub subject: String,
    pub category: Option<String>,
    pub high_priority: bool,
    /// The tools that were called, in order.
    pub actions: Vec<String>,
    /// The reply's status in the outbox, `skipped` or `delayed`.
    pub status: String,
    /// The status of the notice to the manager.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// Whether the mail stays unread, for a person to answer.
    pub left_to_person: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What decided the category, and all that the last tool answered.
    #[serde(skip)]
    pub why: Vec<String>,
    #[serde(skip)]
    pub result: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    emails: Vec<Mail>,
    next_cursor: Option<String>,
    #[serde(default)]
    errors: Vec<Unreadable>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mail {
    id: String,
    from: String,
    subject: String,
    body: String,
    #[serde(default)]
    attachments: Vec<Attachment>,
    automated: bool,
    automated_because: Option<String>,
}

#[derive(Deserialize)]
struct Unreadable {
    id: String,
    message: String,
}

impl<'a> Agent<'a> {
    /// Once `stop` is cancelled, a pass ends after the mail in hand.
    pub fn new(target: Target<'a>, stop: CancellationToken) -> Result<Self> {
        Ok(Self {
            judge: Judge::new(target.settings)?,
            target,
            server: None,
            verdicts: HashMap::new(),
            upkeep_tool: None,
            stop,
        })
    }

    /// Handles all waiting mail. An error means that the rest of it could not be listed.
    pub async fn pass(&mut self, mut report: impl FnMut(Outcome)) -> Result<()> {
        let server = self.take_server().await?;
        let outcome = async { self.work_through(&server, server.playbook().await?, &mut report).await }.await;
        match &outcome {
            Err(error) if error.kind == Kind::Interrupted => server.close().await,
            _ => self.server = Some(server),
        }
        outcome
    }

    /// One pass that sorts by another playbook than the server's own.
    pub async fn pass_by(mut self, playbook: &str, mut report: impl FnMut(Outcome)) -> Result<()> {
        let (playbook, server) = (serde_json::from_str(playbook)?, self.take_server().await?);
        let outcome = self.work_through(&server, playbook, &mut report).await;
        server.close().await;
        outcome
    }

    /// Lets the server do what is due between passes. `is_stuck` says that mail waits, and nobody sees the log.
    pub async fn upkeep(&self, is_stuck: bool) {
        let (Some(server), Some(tool)) = (&self.server, &self.upkeep_tool) else { return };
        let call = server.call(tool, Map::from_iter([("is_stuck".into(), json!(is_stuck))]));
        if let Some(Err(error)) = self.stop.run_until_cancelled(call).await {
            tracing::warn!("What is due between passes waits for the next. {error}");
        }
    }

    pub(super) async fn server(&mut self) -> Result<&Server> {
        let server = self.take_server().await?;
        Ok(self.server.insert(server))
    }

    pub async fn disconnect(&mut self) {
        if let Some(server) = self.server.take() {
            server.close().await;
        }
    }

    async fn take_server(&mut self) -> Result<Server> {
        match self.server.take() {
            Some(server) if !server.is_closed() => Ok(server),
            _ => Server::connect(&self.target).await,
        }
    }

    async fn work_through(
        &mut self,
        server: &Server,
        playbook: Playbook,
        report: &mut impl FnMut(Outcome),
    ) -> Result<()> {
        self.judge.forget_outage();
        self.upkeep_tool.clone_from(&playbook.upkeep_tool);
        let (mut met, mut cursor) = (HashSet::new(), None);
        loop {
            let Some(page) = self.stop.run_until_cancelled(list(server, &playbook, cursor)).await else {
                return Ok(());
            };
            let page = page?;
            for Unreadable { id, message } in page.errors.into_iter().filter(|mail| met.insert(mail.id.clone())) {
                report(Outcome { id, status: DELAYED.into(), reason: Some(message), ..Outcome::default() });
            }
            for mail in page.emails.iter().filter(|mail| met.insert(mail.id.clone())) {
                let Some(verdict) = self.stop.clone().run_until_cancelled(self.verdict(&playbook, mail)).await else {
                    return Ok(());
                };
                let outcome = Handling::of(server, &playbook, mail).run(verdict.clone()).await;
                if let (true, Ok(verdict)) = (outcome.is_delayed(), verdict) {
                    self.verdicts.insert(mail.id.clone(), verdict);
                }
                report(outcome);
                if server.is_closed() {
                    return Err(Error::new(Kind::Interrupted, "The mailbay server stopped."));
                }
            }
            cursor = page.next_cursor;
            if cursor.is_none() {
                self.verdicts.retain(|id, _| met.contains(id));
                return Ok(());
            }
        }
    }

    async fn verdict(&mut self, playbook: &Playbook, mail: &Mail) -> Result<Verdict> {
        if mail.automated {
            let category = playbook.unanswered().map(|category| category.name.clone());
            return Ok(Verdict { category, doubt: mail.automated_because.clone(), ..Verdict::default() });
        }
        match self.verdicts.remove(&mail.id) {
            Some(verdict) => Ok(verdict),
            None => self.judge.judge(playbook, &mail.from, &mail.subject, &mail.body, &mail.attachments).await,
        }
    }
}

async fn list(server: &Server, playbook: &Playbook, cursor: Option<String>) -> Result<Page> {
    let mut arguments = Map::from_iter([("limit".into(), json!(PAGE_SIZE))]);
    arguments.extend(cursor.map(|cursor| ("cursor".into(), json!(cursor))));
    Ok(serde_json::from_value(server.call(&playbook.inbox_tool, arguments).await?)?)
}

impl Outcome {
    pub fn is_delayed(&self) -> bool {
        self.status == DELAYED
    }
}

/// Carries out the verdict on one mail.
struct Handling<'a> {
    server: &'a Server,
    playbook: &'a Playbook,
    mail: &'a Mail,
    outcome: Outcome,
}

impl<'a> Handling<'a> {
    fn of(server: &'a Server, playbook: &'a Playbook, mail: &'a Mail) -> Self {
        let Mail { id, from, subject, .. } = mail;
        let outcome = Outcome { id: id.clone(), from: from.clone(), subject: subject.clone(), ..Outcome::default() };
        Self { server, playbook, mail, outcome }
    }

    async fn run(mut self, verdict: Result<Verdict>) -> Outcome {
        match async { self.act(verdict?).await }.await {
            Ok(result) => {
                let text = |field: &str| result[field].as_str().map(str::to_owned);
                let status = text("status").unwrap_or_else(|| "done".into());
                let left_to_person = status == "skipped" || text("leftToPerson").is_some();
                let reason = text("leftToPerson").or(text("reason"));
                Outcome { status, left_to_person, reason, result, ..self.outcome }
            }
            Err(error) => Outcome { status: DELAYED.into(), reason: Some(error.to_string()), ..self.outcome },
        }
    }

    /// The manager comes first: the reply is what takes a mail off the list, and a crash must not lose the notice.
    async fn act(&mut self, verdict: Verdict) -> Result<Value> {
        let playbook = self.playbook;
        let category = verdict.category.as_deref().and_then(|name| playbook.category(name));
        (self.outcome.category, self.outcome.high_priority) = (verdict.category.clone(), verdict.high_priority);
        self.outcome.why = verdict.why.clone();
        let reason = verdict.doubt.clone().unwrap_or_else(|| match category {
            Some(category) => format!("it was sorted as {}", category.name),
            None => {
                match self.mail.attachments.iter().find_map(|file| Some((&file.filename, file.warning.as_ref()?))) {
                    Some((name, warning)) => format!("its category is unclear. {name}: {warning}"),
                    None => "its category is unclear".into(),
                }
            }
        });
        let is_due = verdict.high_priority || category.is_some_and(|category| category.always_notify);
        if !self.mail.automated && (is_due || verdict.notify) {
            if !playbook.goes_without_manager() {
                let notice = self.call(&playbook.priority.action, &verdict, &reason).await?;
                self.outcome.notice = notice["status"].as_str().map(Into::into);
            } else if is_due {
                let reason = "the manager should see it, but MANAGER_EMAIL is not set";
                return self.call(&playbook.unsure, &verdict, reason).await;
            }
        }
        let is_ordinary =
            !self.mail.automated && !verdict.high_priority && !verdict.withheld && verdict.doubt.is_none();
        let is_left = category.is_none_or(|category| category.action.tool == playbook.unsure.tool);
        if let Some(action) = playbook.second_look.as_ref().filter(|_| is_left && is_ordinary) {
            match self.call(action, &verdict, &reason).await {
                Err(error) if error.kind == Kind::Invalid => {}
                Ok(result) if result["status"] != "skipped" => {
                    let answering = playbook.categories.iter().find(|category| category.action.tool == action.tool);
                    self.outcome.category = answering.map(|category| category.name.clone());
                    return Ok(result);
                }
                result => return result,
            }
        }
        let Some(category) = category.filter(|_| !verdict.withheld) else {
            return self.call(&playbook.unsure, &verdict, &reason).await;
        };
        match self.call(&category.action, &verdict, &reason).await {
            // Trying again would not help, as when the sender's address is refused.
            Err(error) if error.kind == Kind::Invalid => self.call(&playbook.unsure, &verdict, &error.message).await,
            result => result,
        }
    }

    async fn call(&mut self, action: &Action, verdict: &Verdict, reason: &str) -> Result<Value> {
        let mail = self.mail;
        let fact = |name: &str| match name {
            "id" => Some(mail.id.clone()),
            "from" => Some(mail.from.clone()),
            "subject" => Some(mail.subject.clone()),
            "body" => Some(mail.body.clone()),
            "text" => {
                Some(format!("{}\n\n{}", mail.subject, own_text(&self.playbook.reading, &mail.subject, &mail.body)))
            }
            "category" => Some(verdict.category.clone().unwrap_or_else(|| "unsorted".into())),
            "reason" => Some(reason.to_owned()),
            detail => verdict.details.get(detail).filter(|found| !found.is_empty()).cloned(),
        };
        let value = |name: &str| {
            fact(name).map(Value::from).or_else(|| match name {
                "is_high_priority" => Some(verdict.high_priority.into()),
                "is_danger" => verdict.danger.then_some(Value::Bool(true)),
                _ => None,
            })
        };
        let arguments = action.arguments.iter().filter_map(|(argument, name)| Some((argument.clone(), value(name)?)));
        let result = self.server.call(&action.tool, arguments.collect()).await?;
        self.outcome.actions.push(action.tool.clone());
        Ok(result)
    }
}
