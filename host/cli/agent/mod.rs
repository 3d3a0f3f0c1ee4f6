//! `mailbay agent`

mod cases;
mod correct;
mod import;
mod init;
mod report;
mod shop;
mod trial;
mod week;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Subcommand};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use self::report::Report;
use self::shop::{Shop, require_local};
use super::{Context, terminal};
use crate::agent::{Agent, Judge, Server, Target, Watch, eval};
use crate::decode::addresses_in;
use crate::error::{Error, Kind, Result};
use crate::outbox::Outbox;
use crate::shutdown;
use crate::store::Store;

const MAX_LOOP_MINUTES: f64 = 7.0 * 24.0 * 60.0;
const MIN_LOOP_MINUTES: f64 = 0.01;
/// How often a watch makes a pass though it has seen nothing new.
const WATCH_PAUSE: Duration = Duration::from_secs(5 * 60);
/// How soon a watch tries again what has failed.
const RETRY_PAUSE: Duration = Duration::from_secs(30);

#[derive(Args)]
pub struct Arguments {
    /// Repeat every 5 minutes, or as often as given
    #[arg(long = "loop", value_name = "MINUTES", num_args = 0..=1, default_missing_value = "5", value_parser = minutes)]
    pause: Option<Duration>,
    /// Keep running, and handle new mail as it arrives
    #[arg(long)]
    watch: bool,
    /// Use the server at this URL instead of starting one
    #[arg(long, global = true)]
    url: Option<String>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Write a business.toml and a catalog.csv for you to edit
    Init(init::Arguments),
    /// Read a price list, and write it as catalog.csv
    Import(import::Arguments),
    /// Show what would be done with a mail, and why; nothing is stored or sent
    Try(trial::Arguments),
    /// Show the open cases, which wait for a person
    Cases,
    /// Close an open case
    Close { id: String },
    /// Say how a mail should have been sorted; later mail like it is sorted so
    Correct(correct::Arguments),
    /// Sum up the last days
    Report(week::Arguments),
    /// Classify a file of cases, one JSON object a line, and score the result
    Eval {
        file: PathBuf,
        /// Labelled cases that count as corrections, for this run only
        #[arg(long, value_name = "FILE")]
        corrections: Option<PathBuf>,
    },
    /// Print all that is stored about a customer, as JSON
    History {
        #[arg(value_parser = address)]
        address: String,
    },
    /// Erase all that is stored about a customer
    Forget {
        #[arg(value_parser = address)]
        address: String,
        /// Do not ask on a terminal
        #[arg(long, short)]
        yes: bool,
    },
}

pub async fn run(context: Context, Arguments { pause, watch, url, json, command }: Arguments) -> Result<ExitCode> {
    let target = Target { source: &context.source, settings: &context.settings, url: url.as_deref() };
    match command {
        None => return handle_mail(target, pause.or(watch.then_some(WATCH_PAUSE)), watch, json).await,
        Some(Command::Init(arguments)) => init::run(context, arguments).await?,
        Some(Command::Import(arguments)) => import::run(&Shop::open(context, url, json).await?, arguments).await?,
        Some(Command::Try(arguments)) => trial::run(context, url, arguments, json).await?,
        Some(Command::Cases) => cases::list(&Shop::open(context, url, json).await?).await?,
        Some(Command::Close { id }) => cases::close(&Shop::open(context, url, json).await?, &id).await?,
        Some(Command::Correct(arguments)) => correct::run(&Shop::open(context, url, json).await?, arguments).await?,
        Some(Command::Report(arguments)) => week::run(&Shop::open(context, url, json).await?, arguments).await?,
        Some(Command::Eval { file, corrections }) => evaluate(&target, &file, corrections, json).await?,
        Some(Command::History { address }) => {
            let history = local_outbox(&target)?.export(&address).await?;
            if json { terminal::print_json(&history) } else { terminal::print(format!("{history:#}")) }
        }
        Some(Command::Forget { address, yes }) => {
            let outbox = local_outbox(&target)?;
            let question = format!("Erase all that is stored about {address}? This cannot be undone.");
            // A script has nobody to ask, and needs no --yes.
            terminal::confirm(&question, yes || !terminal::is_interactive())?;
            let erased = outbox.forget(&address).await?;
            terminal::print(format!(
                "Records erased about {address}: {erased}. Any mail among them that was still held will not be sent.\n\
                 The mailbox itself is unchanged."
            ));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A single pass fails if any mail was delayed. A loop outlasts everything but a fault in its set-up.
async fn handle_mail(target: Target<'_>, pause: Option<Duration>, watch: bool, json: bool) -> Result<ExitCode> {
    let settings = target.settings;
    if settings.use_gmail == Some(false) && !settings.demo {
        return Err(Error::denied("USE_GMAIL=false asks for sample mail, but a real account is set up.")
            .suggest("Remove USE_GMAIL to handle that account's mail, or pass --demo for the sample."));
    }
    if settings.read_only && target.url.is_none() {
        return Err(Error::denied("mailbay is read-only, so the agent could answer nothing.")
            .suggest("Remove MAILBAY_READ_ONLY. Replies are held for your approval unless SEND_REAL_EMAILS is true."));
    }
    let stop = stop_on_request();
    let mut agent = Agent::new(target, stop.clone())?;
    let mut watch = watch.then(|| Watch::new(settings.sender_email.clone()));
    if let Some(watch) = &mut watch {
        stop.run_until_cancelled(watch.look(&mut agent)).await;
    }
    let mut is_first = true;
    let outcome = loop {
        let mut report = Report::start(json, settings.demo);
        let passed = agent.pass(|outcome| report.add(outcome)).await;
        let all_handled = report.finish(passed.is_ok() && is_first && !stop.is_cancelled());
        let is_done = all_handled && passed.is_ok();
        agent.upkeep(pause.is_some() && !is_done).await;
        match (pause, passed) {
            (None, passed) => break passed.map(|()| if all_handled { ExitCode::SUCCESS } else { ExitCode::FAILURE }),
            (Some(_), Err(error)) if is_first && error.kind == Kind::Misconfigured => break Err(error),
            (Some(_), Err(error)) => tracing::warn!("The inbox waits for the next pass. {error}"),
            (Some(_), Ok(())) => {}
        }
        is_first = false;
        let pause = pause.unwrap_or_default();
        let next_pass = async {
            match &mut watch {
                Some(watch) => watch.wait(&mut agent, if is_done { pause } else { pause.min(RETRY_PAUSE) }).await,
                None => tokio::time::sleep(pause).await,
            }
        };
        if stop.run_until_cancelled(next_pass).await.is_none() {
            break Ok(ExitCode::SUCCESS);
        }
    };
    agent.disconnect().await;
    outcome
}

/// The first Ctrl-C lets the mail in hand finish. The second does not, which the outbox makes safe.
fn stop_on_request() -> CancellationToken {
    let stop = CancellationToken::new();
    let requested = stop.clone();
    tokio::spawn(async move {
        shutdown::requested().await;
        requested.cancel();
        shutdown::requested().await;
        crate::shutdown::exit_interrupted();
    });
    stop
}

async fn evaluate(target: &Target<'_>, file: &Path, corrections: Option<PathBuf>, json: bool) -> Result<()> {
    let corrections = corrections.as_deref().map(eval::read).transpose()?.unwrap_or_default();
    let (cases, judge) = (eval::read(file)?, Judge::new(target.settings)?);
    let server = Server::connect(target).await?;
    let mut rows = Vec::new();
    let print =
        |case: eval::Judged| if json { terminal::print_json(&json!(case)) } else { rows.push(report::case_row(case)) };
    let scores = eval::run(&server, judge, cases, corrections, print).await;
    server.close().await;
    if !rows.is_empty() {
        terminal::print_table(&["id", "category", "priority", "label differs"], rows);
    }
    eprintln!("{}", scores?);
    Ok(())
}

fn local_outbox(target: &Target) -> Result<Outbox> {
    require_local(target.url)?;
    let home = &target.settings.home;
    Ok(Outbox::new(Store::new(home.database())?, home.locks()))
}

fn address(text: &str) -> Result<String, &'static str> {
    let address = if let [address] = addresses_in(text)[..] { Some(address) } else { None };
    let bare = Some(text.trim()).filter(|text| text.contains('@') && !text.contains([' ', '<']));
    address.or(bare).map(Into::into).ok_or("give one address, such as ada@example.com")
}

fn minutes(text: &str) -> Result<Duration, String> {
    let minutes = text.parse().ok().filter(|minutes| (MIN_LOOP_MINUTES..=MAX_LOOP_MINUTES).contains(minutes));
    let minutes: f64 = minutes.ok_or(format!("give minutes from {MIN_LOOP_MINUTES} to {MAX_LOOP_MINUTES}"))?;
    Ok(Duration::from_secs_f64(minutes * 60.0))
}
