//! Calls each of a workflow's tools, resources and prompts, with arguments made up from its schemas.

use serde_json::{Value, json};

use super::report::{Outcome, Report, skip};
use crate::app::Snapshot;
use crate::cli::terminal;
use crate::error::{Error, Kind, Result};
use crate::text::first_chars;

const SHOWN_CHARS: usize = 200;

pub async fn check(snapshot: &Snapshot, report: &mut Report) -> Result<()> {
    let listed = snapshot.toolbox().call(snapshot.service(), "list_emails", json!({"limit": 1})).await.transpose()?;
    let email = listed.map(|output| output.result["emails"][0].clone()).unwrap_or_default();
    for workflow in &snapshot.workflows {
        let manifest = &workflow.plugin().manifest;
        for tool in workflow.definitions() {
            let arguments = example("", &tool.schema.into(), &email);
            let call = workflow.call(snapshot.service(), &tool.name, &arguments);
            let answer = report.prerequisite(&format!("{} {arguments}", tool.name), judge(call)).await;
            answer.inspect(|answer| {
                terminal::print(format!("        {}", first_chars(&answer.to_string(), SHOWN_CHARS)))
            });
        }
        for resource in &manifest.resources {
            let read = workflow.read_resource(snapshot.service(), &resource.uri);
            report.prerequisite(&format!("resource {}", resource.uri), judge(read)).await;
        }
        for prompt in &manifest.prompts {
            let get = async { workflow.get_prompt(snapshot.service(), &prompt.name, &json!({})).await };
            report.prerequisite(&format!("prompt {}", prompt.name), judge(get)).await;
        }
    }
    Ok(())
}

/// A tool may well refuse made-up arguments, or lack a setting or a grant. It may not crash or hang.
async fn judge<T>(call: impl Future<Output = Result<T, Error>>) -> Outcome<T> {
    call.await.map_err(|error| match error.kind {
        Kind::Invalid | Kind::NotFound | Kind::Denied | Kind::Misconfigured | Kind::Unsupported => {
            skip(error.to_string())
        }
        _ => error.into(),
    })
}

/// A value for the argument `name`: from the schema if it offers one, else from the demo's newest mail.
fn example(name: &str, schema: &Value, email: &Value) -> Value {
    let from_email = match name {
        "email_id" => &email["id"],
        "account_name" => &email["accountName"],
        "from_email" => &email["from"],
        "body" => &email["snippet"],
        _ => &email[name],
    };
    let offered = [&schema["examples"][0], &schema["default"], &schema["enum"][0]];
    let fitting = Some(from_email).filter(|value| value.is_string() && schema["type"] == "string");
    if let Some(value) = offered.into_iter().chain(fitting).find(|value| !value.is_null()) {
        return value.clone();
    }
    match schema["type"].as_str() {
        Some("object") => {
            let is_wanted = |name: &str| {
                name == "email_id" || schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)))
            };
            let properties = schema["properties"].as_object().into_iter().flatten();
            let wanted = properties.filter(|(name, _)| is_wanted(name));
            Value::Object(wanted.map(|(name, schema)| (name.clone(), example(name, schema, email))).collect())
        }
        Some("array") => json!([example(name.trim_end_matches('s'), &schema["items"], email)]),
        Some("integer" | "number") => json!(schema["minimum"].as_i64().unwrap_or(1).max(1)),
        Some("boolean") => json!(false),
        _ => json!("example"),
    }
}
