//! `mailbay call`

use std::process::ExitCode;

use serde_json::{Map, Value, json};

use super::{Context, terminal};
use crate::error::{Error, Result};
use crate::text::first_chars;

const MAX_CELL_CHARS: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// Such as list_emails
    tool: String,
    /// A JSON object, such as '{"limit": 5}'
    #[arg(value_name = "JSON", default_value = "{}")]
    arguments: String,
    /// Print the result object
    #[arg(long)]
    json: bool,
}

pub async fn run(context: Context, arguments: Arguments) -> Result<ExitCode> {
    match call(context, &arguments).await {
        Ok(result) if arguments.json => terminal::print_json(&result),
        Ok(result) => print_result(&result),
        Err(error) if arguments.json => {
            terminal::print_json(&json!({ "error": error }));
            return Ok(ExitCode::FAILURE);
        }
        Err(error) => return Err(error),
    }
    Ok(ExitCode::SUCCESS)
}

async fn call(context: Context, Arguments { tool, arguments, .. }: &Arguments) -> Result<Value> {
    let arguments: Map<_, _> = serde_json::from_str(arguments).map_err(|error| {
        Error::invalid(format!("The arguments are no JSON object: {error}.")).suggest("Write them as '{\"limit\": 5}'.")
    })?;
    let app = context.open().await?;
    super::finish_sends_on_signal(&app);
    let snapshot = app.snapshot().await;
    let toolbox = snapshot.toolbox();
    let call = toolbox.call(snapshot.service(), tool, arguments.into());
    let outcome =
        if snapshot.toolbox().only_reads(tool) { call.await } else { snapshot.outbox.before_exit(call).await };
    snapshot.outbox.finish_sends().await;
    Ok(outcome.ok_or_else(|| snapshot.toolbox().unknown_tool(tool))??.result)
}

/// Works from the result's shape, so that it serves plugins' tools too.
fn print_result(result: &Value) {
    let fields = result.as_object().into_iter().flatten();
    let (texts, others): (Vec<_>, Vec<_>) = fields.partition(|(_, value)| is_long_text(value));
    for (name, value) in others {
        match (name.as_str(), value) {
            ("headers", _) => {}
            ("errors", Value::Array(errors)) => errors.iter().for_each(|error| {
                terminal::print(format!("Error: {} {}", cell(&error["message"]), cell(&error["data"]["suggestion"])));
            }),
            ("warnings", Value::Array(warnings)) => {
                warnings.iter().for_each(|warning| terminal::print(format!("Warning: {}", cell(warning))));
            }
            (_, Value::Array(items)) if items.is_empty() => terminal::print(format!("{name}: none")),
            (_, Value::Array(items)) if items.iter().all(Value::is_object) => print_items(items),
            _ => terminal::print(format!("{name}: {}", cell(value))),
        }
    }
    texts.into_iter().for_each(|(_, text)| terminal::print(format!("\n{}", cell(text))));
}

fn print_items(items: &[Value]) {
    if items.iter().any(|item| item.get("body").is_some()) {
        return items.iter().for_each(|item| {
            print_result(item);
            terminal::print("");
        });
    }
    if items.iter().all(|item| item.get("snippet").is_some()) {
        return terminal::print_table(&["", "date", "account", "from", "subject", "id"], items.iter().map(mail_row));
    }
    let fields = items.iter().filter_map(Value::as_object).flatten();
    let columns: Map<_, _> = fields.map(|(name, _)| (name.clone(), Value::Null)).collect();
    let columns: Vec<_> = columns.keys().map(String::as_str).collect();
    let row =
        |item: &Value| columns.iter().map(|name| first_chars(&cell(&item[name]), MAX_CELL_CHARS).into()).collect();
    terminal::print_table(&columns, items.iter().map(row));
}

fn mail_row(mail: &Value) -> Vec<String> {
    let unread = if mail["isUnread"] == true { "•" } else { "" };
    let date = cell(&mail["date"]).parse().map(|date: jiff::Timestamp| terminal::local_time(date.as_millisecond()));
    let texts = ["accountName", "from", "subject", "id"].map(|name| cell(&mail[name]));
    [unread.into(), date.unwrap_or_default()].into_iter().chain(texts).collect()
}

fn is_long_text(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains('\n'))
}

fn cell(value: &Value) -> String {
    let joined = |cells: Vec<String>| cells.join(", ");
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => joined(items.iter().map(cell).collect()),
        Value::Object(error) if error.contains_key("message") => cell(&value["message"]),
        Value::Object(fields) => joined(fields.iter().map(|(name, value)| format!("{name} {}", cell(value))).collect()),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
