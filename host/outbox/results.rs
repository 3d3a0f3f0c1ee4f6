//! An item as results show it.

use serde_json::{Value, json};

use super::{Addressing, Details, Item, Status};
use crate::error::{Error, Kind, Result};

impl Item {
    /// The result of `send_email`, for which `failed` is an error.
    pub fn outcome(&self) -> Result<Value> {
        let (mut outcome, reason) = (self.addressed(), self.state.reason.as_deref().unwrap_or_default());
        if self.status == Status::Failed {
            let (kind, suggestion) = self.state.failure.clone().unwrap_or((Kind::Other, None));
            let what = if self.one_click().is_some() { "The list was not left" } else { "The mail was not sent" };
            let error = Error::new(kind, format!("{what}. {reason}"));
            return Err(Error { suggestion, outbox_id: Some(self.id.clone()), ..error });
        }
        if self.status == Status::Held {
            outcome["reason"] = json!(format!(
                "{reason} A person decides, on the desk, which open_desk opens, or with `mailbay outbox review`."
            ));
        }
        Ok(outcome)
    }

    /// What `manage_outbox` shows.
    pub fn overview(&self) -> Value {
        let mut overview = self.addressed();
        (overview["accountName"], overview["createdAt"]) = (json!(self.account), json!(timestamp(self.created_at)));
        overview["subject"] = json!(self.details.as_ref().map(|details| &details.subject));
        if let Some(preview) = self.preview() {
            overview["snippet"] = json!(preview);
        }
        overview
    }

    pub fn preview(&self) -> Option<&str> {
        self.details.as_ref()?.preview.as_deref()
    }

    fn addressed(&self) -> Value {
        let mut standing = self.standing();
        if let Some(details) = &self.details {
            let Addressing { from, to, cc } = details.addressing.clone().unwrap_or_else(|| from_envelope(details));
            (standing["from"], standing["to"], standing["cc"]) = (json!(from), json!(to), json!(cc));
            standing["bcc"] = json!(details.blind);
        }
        standing
    }

    pub fn standing(&self) -> Value {
        let mut standing = json!({ "status": self.status, "outboxId": self.id });
        if self.one_click().is_some() {
            standing["kind"] = json!("one-click");
        } else if matches!(self.status, Status::Sent | Status::Unknown) {
            standing["messageId"] = json!(format!("<{}>", self.state.message_id));
        }
        if let Some(reason) = &self.state.reason {
            standing["reason"] = json!(reason);
        }
        if !self.state.warnings.is_empty() {
            standing["warnings"] = json!(self.state.warnings);
        }
        standing
    }

    /// A row of `outbox list`.
    pub fn to_json(&self) -> Value {
        let details = self.details.as_ref();
        let mut row = json!({
            "id": self.id,
            "accountName": self.account,
            "to": details.map_or(&[][..], |details| &details.recipients),
            "subject": details.map(|details| &details.subject),
            "snippet": self.preview(),
            "createdAt": timestamp(self.created_at),
            "updatedAt": timestamp(self.updated_at),
        });
        for (name, value) in self.standing().as_object().into_iter().flatten().filter(|(name, _)| *name != "outboxId") {
            row[name] = value.clone();
        }
        row
    }
}

fn from_envelope(details: &Details) -> Addressing {
    let named = details.recipients.iter().filter(|recipient| !details.blind.contains(recipient));
    Addressing { from: details.sender.clone(), to: named.cloned().collect(), cc: Vec::new() }
}

pub(super) fn timestamp(milliseconds: i64) -> jiff::Timestamp {
    jiff::Timestamp::from_second(milliseconds / 1000).unwrap_or_default()
}
