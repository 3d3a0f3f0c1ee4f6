//! `mailbay agent try`: a real pass with the shop's files, over a demo mailbox that holds one mail and is then thrown away.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::require_local;
use crate::abi::Content;
use crate::agent::{Agent, Outcome, PLAYBOOK, PLUGIN, Target, not_set_up};
use crate::cli::{Context, terminal};
use crate::compose::{Letter, MAX_CONTENT_BYTES};
use crate::config::{Settings, Source};
use crate::decode::{Address, File, Mail};
use crate::error::{Error, Result};
use crate::os::write_private;
use crate::outbox::DEMO_REASON;

const CUSTOMER: &str = "customer@example.com";

#[derive(clap::Args)]
pub struct Arguments {
    /// An .eml file, or a text file [default: text on stdin]
    file: Option<PathBuf>,
}

pub async fn run(context: Context, url: Option<String>, Arguments { file }: Arguments, as_json: bool) -> Result<()> {
    require_local(url.as_deref())?;
    let (mail, source) = (as_mail(read(file.as_deref())?)?, context.source.clone());
    let snapshot = context.open().await?.snapshot().await;
    let triage =
        snapshot.workflows.iter().find(|workflow| workflow.plugin().name() == PLUGIN).ok_or_else(not_set_up)?;
    // It holds the corrections, which the trial's empty store lacks.
    let playbook = triage.read_resource(snapshot.service(), PLAYBOOK).await?;

    let scratch = tempfile::tempdir().map_err(|error| Error::file("write to", &std::env::temp_dir(), error))?;
    let source = Source { demo: true, demo_folder: Some(scratch.path().into()), ..source };
    let settings = source.load()?;
    copy_files(&snapshot.settings.home.configs().join(PLUGIN), &settings.home.configs().join(PLUGIN))?;
    write_private(&settings.home.configs().join("demo/only.eml"), &mail)?;
    let (target, mut handled) = (Target { source: &source, settings: &settings, url: None }, None);
    Agent::new(target, CancellationToken::new())?.pass_by(&playbook, |outcome| handled = Some(outcome)).await?;

    let outcome = handled.ok_or_else(|| Error::other("Triage would pass this mail over."))?;
    if outcome.is_delayed() {
        return Err(Error::other(format!("The mail would wait. {}", outcome.reason.unwrap_or_default())));
    }
    let summary = summary(&outcome, &snapshot.settings);
    if as_json {
        terminal::print_json(&summary)
    } else {
        print(&summary)
    }
    Ok(())
}

fn read(file: Option<&Path>) -> Result<Vec<u8>> {
    let (mut bytes, name) = (Vec::new(), file.unwrap_or(Path::new("stdin")));
    let input: Box<dyn Read> = match file {
        Some(path) => Box::new(std::fs::File::open(path).map_err(|error| Error::file("read", name, error))?),
        None => {
            if terminal::is_interactive() {
                terminal::print_note("Type the customer's mail. End it with Ctrl-D, or on Windows Ctrl-Z and Enter.");
            }
            Box::new(std::io::stdin())
        }
    };
    input
        .take(MAX_CONTENT_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::file("read", name, error))?;
    match bytes.len() {
        _ if bytes.trim_ascii().is_empty() => {
            Err(Error::invalid("There is no mail to try.").suggest("Give a file, or text on stdin."))
        }
        ..=MAX_CONTENT_BYTES => Ok(bytes),
        _ => Err(Error::invalid("The mail is over the limit of 35 MiB.")),
    }
}

/// Mere text becomes the body of a customer's mail.
fn as_mail(bytes: Vec<u8>) -> Result<Vec<u8>> {
    let mail = Mail::parse(Content::Raw(bytes.clone()));
    if !mail.envelope().from.is_empty() {
        return Ok(bytes);
    }
    if !mail.envelope().subject.is_empty() {
        return Ok([format!("From: {CUSTOMER}\r\n").into_bytes(), bytes].concat());
    }
    let text = File::new("", "text/plain", bytes).text(&mut Vec::new());
    let letter = Letter {
        text: Some(text.ok_or_else(|| Error::invalid("This is neither a mail nor text."))?),
        ..Letter::default()
    };
    Ok(letter.compose(&Address { name: None, address: CUSTOMER.into() }, false)?.raw)
}

fn copy_files(from: &Path, to: &Path) -> Result<()> {
    let entries = std::fs::read_dir(from).map_err(|error| Error::file("read", from, error))?.flatten();
    entries.filter(|entry| entry.path().is_file()).try_for_each(|entry| {
        let content = std::fs::read(entry.path()).map_err(|error| Error::file("read", &entry.path(), error))?;
        write_private(&to.join(entry.file_name()), &content)
    })
}

/// The trial holds every reply. Whether the real settings would is worked out here.
fn summary(outcome: &Outcome, real: &Settings) -> Value {
    let result = &outcome.result;
    let own_reason =
        result["reason"].as_str().and_then(|reason| reason.split_once(DEMO_REASON)).map(|(own, _)| own.trim());
    let held_because = match own_reason {
        Some("") if real.demo => Some(DEMO_REASON),
        Some("") => (!real.send_real_emails).then_some("SEND_REAL_EMAILS is not true."),
        other => other,
    };
    json!({
        "category": outcome.category,
        "highPriority": outcome.high_priority,
        "why": outcome.why,
        "actions": outcome.actions,
        "tellsManager": outcome.notice.as_deref().is_some_and(|notice| notice != "skipped"),
        "reply": result["reply"],
        "heldBecause": held_because,
        "leftToPerson": outcome.left_to_person,
        "reason": outcome.reason.as_ref().filter(|_| outcome.left_to_person),
    })
}

fn print(summary: &Value) {
    let text = |field: &str| summary[field].as_str();
    let priority = if summary["highPriority"] == true { ", high priority" } else { "" };
    terminal::print(format!("Sorted as: {}{priority}", text("category").unwrap_or("unsure")));
    summary["why"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .for_each(|why| terminal::print(format!("  {why}")));
    if summary["tellsManager"] == true {
        terminal::print("The manager would be told.");
    }
    terminal::print(match text("reason") {
        Some(reason) => format!("It would be left to a person: {reason}"),
        None => "The reply would settle it.".into(),
    });
    let Some(reply) = text("reply") else { return terminal::print("It would get no reply.") };
    terminal::print(match text("heldBecause") {
        Some(reason) => format!("This reply would wait for your approval. {reason}\n"),
        None => "This reply would be sent:\n".into(),
    });
    reply.lines().for_each(|line| terminal::print(format!("  │ {line}")));
}
