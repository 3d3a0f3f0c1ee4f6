//! Brings a tool's result up to date with what has become of the mail that it left held.

use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::mail::Service;
use crate::mcp::result::Finished;
use crate::outbox::Item;

/// Added to a workflow's result, whose own words about the mail we cannot correct.
const LIST_FIELD: &str = "outboxItems";

pub struct Report {
    id: String,
    item: Result<Item>,
}

impl Report {
    /// `remark` becomes a warning in the result, and is not stored.
    pub async fn of(service: &Service, id: &str, remark: Option<String>) -> Self {
        let mut item = service.outbox.present(id).await;
        if let Ok(item) = &mut item {
            item.state.warnings.extend(remark);
        }
        Self { id: id.into(), item }
    }

    pub fn amend(self, call: &mut Finished) {
        let Self { id, item } = self;
        match (&mut call.outcome, item) {
            (Ok(output), Ok(item)) if output.result["outboxId"] == id => match item.outcome() {
                Ok(outcome) => update(&mut output.result, &outcome),
                Err(failure) => call.outcome = Err(failure),
            },
            (Ok(output), Ok(item)) => {
                let standing = item.outcome().unwrap_or_else(|_| item.standing());
                update(&mut output.result, &standing);
                let list = output.result.as_object_mut().map(|result| result.entry(LIST_FIELD).or_insert(json!([])));
                if let Some(Value::Array(list)) = list {
                    list.push(standing);
                }
            }
            (Err(error), Ok(item)) => {
                error.message.push_str(&format!(" Outbox item {id} is now `{}`.", item.status));
                item.state.warnings.iter().for_each(|warning| error.message.push_str(&format!(" {warning}")));
            }
            (_, Err(error)) => {
                let unknown = Error::other(format!("Cannot tell how outbox item {id} stands. {}", error.message));
                call.outcome = Err(unknown.suggest("It may have been sent. Ask manage_outbox."));
            }
        }
    }
}

/// Wherever `result` holds what the send answered.
fn update(result: &mut Value, standing: &Value) {
    match result {
        Value::Object(fields)
            if fields.get("outboxId") == standing.get("outboxId") && fields.contains_key("status") =>
        {
            fields.retain(|name, _| name != "reason");
            fields.extend(standing.as_object().cloned().unwrap_or_default());
        }
        Value::Object(fields) => fields.values_mut().for_each(|value| update(value, standing)),
        Value::Array(values) => values.iter_mut().for_each(|value| update(value, standing)),
        _ => {}
    }
}
