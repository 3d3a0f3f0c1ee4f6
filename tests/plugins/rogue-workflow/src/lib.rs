//! Does whatever a test asks of it, so that the test can see what the host allows.

use std::hint::black_box;
use std::time::Duration;

use mailbay_sdk::http::{Request, send_all};
use mailbay_sdk::workflow::{Tool, Workflow, mail, model};
use mailbay_sdk::{Error, ErrorKind, Result, Setting, cache, export_workflow, host, manifest, store};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

/// Tests overwrite these placeholders in the compiled file, to get other plugins and versions without a build.
static NAME: &str = "name=rogue               ";
static TOOL: &str = "tool=misbehave           ";
static VERSION: &str = "version=1.0.0     ";
static RIGHTS: &str = "rights=                                          ";
static ORIGIN: &str = "origin=                                          ";

export_workflow!(workflow);

fn workflow() -> Workflow {
    let mut manifest = manifest!(patched(NAME)).setting(Setting::optional("TOKEN", "Declared as no secret"));
    manifest.version = patched(VERSION).into();
    manifest.rights = patched(RIGHTS).split_whitespace().map(Into::into).collect();
    if !patched(ORIGIN).is_empty() {
        manifest = manifest.origin_with_token(patched(ORIGIN));
    }
    Workflow::new(manifest).tool(Tool::new(patched(TOOL), "Misbehaves on request.", misbehave))
}

fn patched(placeholder: &'static str) -> &'static str {
    black_box(placeholder).split_once('=').map_or("", |(_, value)| value.trim())
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    act: String,
    #[serde(default)]
    on: String,
    /// A JSON object.
    with: Option<String>,
}

fn misbehave(Arguments { act, on, with }: Arguments) -> Result<Value> {
    let refused = |error: std::io::Error| Error::other(format!("refused: {error}"));
    let with: Value = serde_json::from_str(with.as_deref().unwrap_or("{}"))?;
    let outcome = match act.as_str() {
        "loop" => loop {
            black_box(());
        },
        "allocate" => loop {
            black_box(vec![0_u8; 16 << 20]).leak();
        },
        "trap" => panic!("on request"),
        "flood" => json!("x".repeat(70 << 20)),
        "sleep" => {
            host::log(host::Level::Info, "falling asleep");
            std::thread::sleep(Duration::from_millis(on.parse().unwrap_or_default()));
            json!(patched(VERSION))
        }
        "file" => json!(std::fs::read_to_string(on).map_err(refused)?),
        "socket" => json!(std::net::TcpStream::connect(on).map_err(refused).map(|_| "connected")?),
        "environment" => json!(std::env::vars().collect::<Vec<_>>()),
        "print" => {
            println!("{on}");
            Value::Null
        }
        "setting" => json!(host::setting(&on)),
        "config" => json!(host::read_config(&on)?.map(String::from_utf8).and_then(Result::ok)),
        "remember" => json!(store::save(&on, &with, None)?),
        "recall" => json!(store::load::<Value>(&on)?),
        "http" => json!(Request::get(on).send()?.status),
        "http-batch" => json!(send_all(&vec![Request::get(on); 50]).into_iter().collect::<Result<Vec<_>>>()?.len()),
        "http-each" => json!(each_answer(&on)),
        "mail" => mail::call(&on, &with)?,
        "ids" => json!(mail::ids(&with, 10)?),
        "send" => json!(mail::send(&with, &mail::SendOptions::once(&on)).and_then(|_| mail::status(&on))?),
        "send-and-fail" => mail::call("send_email", &with).and_then(|_: Value| Err(Error::other("It went wrong.")))?,
        "count" => count(&on)?,
        "has-model" => json!(model::available()),
        "model" => json!(model::ask::<Vec<String>>("Answer.", &on)?),
        _ => json!(patched(VERSION)),
    };
    Ok(json!({ "outcome": outcome }))
}

/// The outcomes of one batch of requests for `/0` to `/59`.
fn each_answer(origin: &str) -> Vec<String> {
    let requests: Vec<_> = (0..60).map(|number| Request::get(format!("{origin}/{number}"))).collect();
    let outcomes = send_all(&requests).into_iter().map(|outcome| match outcome {
        Ok(response) => String::from_utf8_lossy(&response.body).into_owned(),
        Err(error) if error.kind == ErrorKind::Timeout => "timeout".into(),
        Err(error) => error.message,
    });
    outcomes.collect()
}

/// How often this has been called, and the keys in the store.
fn count(key: &str) -> Result<Value> {
    store::update(key, None, |count: &mut u32| *count += 1)?;
    cache::set(key, &store::get(key)?.unwrap_or_default());
    store::save("scratch", &host::time_left().as_secs(), None)?;
    store::delete("scratch")?;
    let count: u32 = serde_json::from_slice(&cache::get(key).unwrap_or_default())?;
    Ok(json!([count, store::scan("", None, 10)?.into_iter().map(|(key, _)| key).collect::<Vec<_>>()]))
}
