//! `mailbay account add`

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use super::advice::with_flags;
use super::credentials::{Credentials, Method};
use super::{ask, mirror, save, show_servers, terminal};
use crate::app::{App, Snapshot};
use crate::error::{Error, Result};
use crate::onboarding::{Address, Candidate, Found, GMAIL, Preset, discover};

#[derive(Args)]
pub struct Arguments {
    /// The account's mail address
    address: Option<String>,
    /// What tools call the account [default: made from the address]
    #[arg(long)]
    name: Option<String>,
    /// The name that recipients see beside the address
    #[arg(long, value_name = "NAME")]
    sender_name: Option<String>,
    /// imap, gmail, or another provider plugin
    #[arg(long)]
    provider: Option<String>,
    /// Accept servers that were looked up, without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    mirror: mirror::Choice,
    #[command(flatten)]
    servers: Servers,
    #[command(flatten)]
    credentials: Credentials,
}

#[derive(Args)]
#[command(next_help_heading = "Servers")]
struct Servers {
    /// The IMAP server; with it, nothing is looked up
    #[arg(long)]
    host: Option<String>,
    /// [default: 993]
    #[arg(long)]
    port: Option<u16>,
    /// tls, starttls, or none on loopback
    #[arg(long)]
    security: Option<String>,
    /// The name to log in with [default: the address]
    #[arg(long)]
    user: Option<String>,
    /// The server for sending [default: the IMAP server]
    #[arg(long)]
    smtp_host: Option<String>,
    /// [default: 465]
    #[arg(long)]
    smtp_port: Option<u16>,
    /// tls, starttls, or none on loopback
    #[arg(long)]
    smtp_security: Option<String>,
    /// More certificate authorities, as PEM
    #[arg(long, value_name = "PATH")]
    ca_file: Option<PathBuf>,
    /// Accept only the certificate with this fingerprint
    #[arg(long, value_name = "HEX")]
    cert_sha256: Option<String>,
    /// Any other key of the provider; can be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    others: Vec<String>,
}

pub async fn run(app: &App, snapshot: &Snapshot, arguments: Arguments) -> Result<()> {
    let address =
        Address::parse(&arguments.address.clone().map_or_else(|| ask("The mail address", "it after `add`"), Ok)?)?;
    let given = arguments.servers.settings()?;
    let provider = arguments.provider.as_deref().map(str::to_lowercase);
    let found = match (given.get("HOST"), provider.as_deref()) {
        (Some(host), None | Some("imap")) => Preset::for_imap_host(host).map(|preset| Found::preset(preset, "")),
        (_, Some(provider)) if given.contains_key("URL") => {
            Preset::for_url(&given["URL"], provider).map(|preset| Found::preset(preset, ""))
        }
        (None, None) if arguments.credentials.names_google_client() => Some(Found::preset(&GMAIL, "")),
        (_, provider) => discover(&address, provider, &snapshot.settings.variables).await?,
    };
    let provider = provider.as_deref().or(found.as_ref().map(|found| found.provider)).unwrap_or("imap");
    let preset = found.as_ref().and_then(|found| found.preset);
    let name = arguments.name.clone().unwrap_or_else(|| free_name(&address, preset.is_some(), snapshot));
    let mut candidate = Candidate::new(app, snapshot, provider, name.trim())?;
    check_name(&candidate, snapshot, "another --name")?;

    match &found {
        Some(found) => terminal::print(format!("Found {}.", found.source)),
        None if provider == "imap" && !given.contains_key("HOST") => terminal::print(format!(
            "{} does not say where its servers are, or could not be asked. Its host's help pages do; at Xserver it is \
             svNNNN.xserver.jp.",
            address.domain
        )),
        None => {}
    }
    preset.inspect(|preset| terminal::print(preset.note));
    let mut settings = found.as_ref().map(|found| found.settings.clone()).unwrap_or_default();
    // The security that was found holds only for the port that was found.
    for (port, security) in [("PORT", "SECURITY"), ("SMTP_PORT", "SMTP_SECURITY")] {
        if given.contains_key(port) {
            settings.remove(security);
        }
    }
    settings.extend(given);
    fill(&mut candidate, settings, &address)?;
    arguments.mirror.take_flags(&mut candidate, snapshot)?;
    let method = arguments.credentials.prepare(&mut candidate, preset.is_some_and(|preset| preset.needs_oauth))?;
    ask_for_the_rest(&mut candidate, &method, &address)?;
    set_sender_name(&mut candidate, arguments.sender_name.as_deref())?;

    let tested = async {
        if arguments.name.is_none() {
            refuse_twin(&candidate, snapshot)?;
        }
        show_servers(&candidate)?;
        if found.is_some_and(|found| found.was_looked_up) {
            terminal::confirm("Log in there?", arguments.yes)?;
        }
        arguments.credentials.obtain(method, &mut candidate, snapshot, false).await
    };
    tested.await.map_err(|error| with_flags(error, &candidate.keys, &snapshot.settings.variables))?;
    if !arguments.yes {
        mirror::ask(&mut candidate, snapshot)?;
    }
    let outlook = mirror::outlook(&candidate, snapshot)?;
    save(candidate, snapshot, "Added").await?;
    outlook.into_iter().for_each(terminal::print);
    terminal::print(next_step(snapshot));
    Ok(())
}

fn next_step(snapshot: &Snapshot) -> String {
    let file = &snapshot.settings.env_file;
    let is_usual = *file == snapshot.settings.home.env_file();
    let flag = if is_usual { String::new() } else { format!(" --env-file \"{}\"", file.display()) };
    format!(
        "Next, connect an assistant: `mailbay{flag} client-config claude-desktop` prints its entry, and so do \
         claude-code, cursor and vscode."
    )
}

/// The one question that may go unanswered.
fn set_sender_name(candidate: &mut Candidate, given: Option<&str>) -> Result<()> {
    let name = match given {
        Some(name) => name.into(),
        None if candidate.has("SENDER_NAME") || !terminal::is_interactive() => return Ok(()),
        None => dialoguer::Input::<String>::new()
            .with_prompt("Your name, as recipients see it (optional)")
            .allow_empty(true)
            .interact_text()?,
    };
    match name.trim() {
        "" => Ok(()),
        name if name.contains(char::is_control) => Err(Error::invalid("A sender name must be one line of text.")),
        name => candidate.set("SENDER_NAME", name),
    }
}

impl Servers {
    fn settings(&self) -> Result<BTreeMap<String, String>> {
        // A server started by an editor has another working folder.
        let ca_file = self.ca_file.as_ref().and_then(|path| std::path::absolute(path).ok());
        let named = [
            ("HOST", self.host.clone()),
            ("PORT", self.port.map(|port| port.to_string())),
            ("SECURITY", self.security.clone()),
            ("USER", self.user.clone()),
            ("SMTP_HOST", self.smtp_host.clone()),
            ("SMTP_PORT", self.smtp_port.map(|port| port.to_string())),
            ("SMTP_SECURITY", self.smtp_security.clone()),
            ("CA_FILE", ca_file.map(|path| path.display().to_string())),
            ("CERT_SHA256", self.cert_sha256.clone()),
        ];
        let others = self.others.iter().map(|pair| {
            let (key, value) = pair.split_once('=').ok_or_else(|| Error::invalid("--set takes KEY=VALUE."))?;
            Ok((key.to_uppercase(), value.into()))
        });
        others.chain(named.into_iter().filter_map(|(key, value)| Some(Ok((key.into(), value?))))).collect()
    }
}

fn fill(candidate: &mut Candidate, settings: BTreeMap<String, String>, address: &Address) -> Result<()> {
    candidate.set("ADDRESS", address.whole.as_str())?;
    for (key, value) in settings {
        if candidate.keys.is_secret(&key) {
            return Err(Error::invalid(format!("{key} is a secret, and other programs can read a command line."))
                .suggest(format!("Pass --secret {key}, and give it at the prompt or on stdin.")));
        }
        candidate.set(&key, value)?;
    }
    for (key, value) in [("ALIASES", "auto"), ("QUOTE_REPLIES", "true")] {
        if !candidate.has(key) && candidate.manifest.settings.iter().all(|setting| setting.key != key) {
            candidate.set(key, value)?;
        }
    }
    Ok(())
}

fn ask_for_the_rest(candidate: &mut Candidate, method: &Method, address: &Address) -> Result<()> {
    for setting in &candidate.manifest.settings {
        let key = setting.key.as_str();
        if candidate.has(key) || candidate.keys.is_secret(key) || setting.default.is_some() {
            continue;
        }
        if key == "USER" && (setting.required || method.uses_password()) {
            candidate.set(key, address.whole.as_str())?;
        } else if setting.required {
            let flag = if key == "HOST" { "--host".into() } else { format!("--set {key}=VALUE") };
            candidate.set(key, ask(&setting.description, &flag)?)?;
        }
    }
    Ok(())
}

/// `another` completes "Pass …".
pub fn check_name(candidate: &Candidate, snapshot: &Snapshot, another: &str) -> Result<()> {
    let name = &candidate.name;
    let is_word = |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if !name.split('_').all(is_word) || name == "ALL" || candidate.keys.is_ambiguous {
        return Err(Error::invalid(format!("{name:?} cannot name an account.")).suggest(format!(
            "Pass {another}, of letters, digits and underscores, that is not ALL and does not end like a key."
        )));
    }
    if snapshot.accounts.names().contains(&name.to_uppercase().as_str()) {
        return Err(Error::invalid(format!("There is already an account named {name}."))
            .suggest(format!("Pass {another}. To log in to that one anew, run `mailbay account login {name}`.")));
    }
    Ok(())
}

/// The same mailbox under two names would show each mail twice.
fn refuse_twin(candidate: &Candidate, snapshot: &Snapshot) -> Result<()> {
    let mailbox = candidate.account()?.key;
    let Some(twin) = snapshot.accounts.iter().find(|account| account.key == mailbox) else { return Ok(()) };
    Err(Error::invalid(format!("This mailbox is already the account {}.", twin.name))
        .suggest(format!("Run `mailbay account login {}` to log in anew, or pass --name to add it twice.", twin.name)))
}

/// At a large service the local part tells accounts apart; elsewhere the domain does.
fn free_name(address: &Address, is_at_service: bool, snapshot: &Snapshot) -> String {
    let words = if is_at_service { &address.local_part } else { address.domain.split('.').next().unwrap_or_default() };
    let stem: String = words.to_uppercase().chars().filter(char::is_ascii_alphanumeric).collect();
    let stem = if stem.is_empty() { "MAIL" } else { &stem };
    let mut names = std::iter::once(stem.into()).chain((2..).map(|number| format!("{stem}{number}")));
    names.find(|name| name != "ALL" && !snapshot.accounts.names().contains(&name.as_str())).unwrap_or_default()
}
