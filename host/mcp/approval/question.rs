//! The form that shows one held mail, and what an answer to it does.

use rmcp::model::{ElicitRequest, ElicitResult, ElicitationAction};
use serde_json::json;

use crate::error::{Error, Result};
use crate::heavy;
use crate::mail::Service;
use crate::outbox::{Html, Item, Opened, Status, one_line};

const MAX_SHOWN_CHARS: usize = 20_000;
/// Of the text and the HTML together. More is not even rendered.
const MAX_SOURCE_BYTES: usize = 256 << 10;
const FIELD: &str = "send";

pub struct Question {
    shown: Item,
    pub form: ElicitRequest,
}

impl Question {
    pub async fn about(service: &Service, id: &str) -> Result<Self> {
        let opened = service.outbox.open_to_decide(&service.caller(), id).await?;
        require_held(&opened.item)?;
        let weight = opened.mail.as_ref().map_or(0, |mail| mail.weight());
        let (message, shown) = heavy::run(weight, move || (message(&opened), opened.item)).await?;
        let message = message.ok_or_else(|| Error::invalid("The mail is too long to show whole in the client."))?;
        // Required and with no default, since some clients accept an empty form by themselves.
        let field = json!({ "type": "boolean", "title": "Send it", "description": "Yes sends it. No rejects it." });
        let schema = json!({ "type": "object", "properties": { FIELD: field }, "required": [FIELD] });
        let form = json!({ "mode": "form", "message": message, "requestedSchema": schema });
        Ok(Self { shown, form: ElicitRequest::new(serde_json::from_value(form)?) })
    }

    pub fn id(&self) -> &str {
        &self.shown.id
    }

    /// An error means that the answer has changed nothing.
    pub async fn decide(&self, service: &Service, send: bool) -> Result<()> {
        if !super::takes_answers(service) {
            return Err(Error::denied("The settings have changed, and allow no approval in the client."));
        }
        let (outbox, caller, shown) = (service.outbox.clone(), service.caller(), self.shown.clone());
        require_held(&outbox.present(&shown.id).await?)?;
        if !send {
            return outbox.decline(&caller, &shown).await.map(drop);
        }
        // In a task of its own, so that the send outlives the call's deadline, and a stop.
        let approve = tokio::spawn(service.outbox.before_exit(async move { outbox.approve(&caller, &shown).await }));
        match tokio::time::timeout_at(service.deadline, approve).await {
            Ok(Ok(approved)) => approved.map(drop),
            // It may have got anywhere, and the item tells where.
            Ok(Err(_)) | Err(_) => Ok(()),
        }
    }
}

/// None unless it is a clear yes or no.
pub fn says_send(answer: ElicitResult) -> Option<bool> {
    match answer.action {
        ElicitationAction::Accept => answer.content?.get(FIELD)?.as_bool(),
        ElicitationAction::Decline => Some(false),
        _ => None,
    }
}

fn require_held(item: &Item) -> Result<()> {
    (item.status == Status::Held).then_some(()).ok_or_else(|| Error::invalid("The mail was decided on elsewhere."))
}

/// None if it is too long.
fn message(opened: &Opened) -> Option<String> {
    if opened.text.iter().chain(&opened.html).map(String::len).sum::<usize>() > MAX_SOURCE_BYTES {
        return None;
    }
    let state = &opened.item.state;
    let mut lines = vec![format!("Send this? mailbay holds it as outbox item {}.", opened.item.id)];
    lines.extend(state.reason.iter().map(|reason| format!("Why it is held: {}", one_line(reason))));
    // What the reader of a mail is warned of, such as hidden text, its sender should know too.
    let of_text = opened.mail.iter().flat_map(|mail| mail.body().warnings).map(|it| format!("In its text: {it}"));
    let warnings = state.warnings.iter().cloned().chain(of_text);
    lines.extend(warnings.map(|warning| format!("Warning: {}", one_line(&warning))));
    lines.extend(opened.lines(Html::AsRead));
    Some(lines.join("\n")).filter(|message| message.chars().count() <= MAX_SHOWN_CHARS)
}
