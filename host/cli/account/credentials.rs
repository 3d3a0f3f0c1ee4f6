//! Getting an account's secrets from the user, typed or by signing in, and proving that they work.

use std::path::PathBuf;

use clap::Args;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::{ask, terminal};
use crate::app::Snapshot;
use crate::error::{Error, Result};
use crate::onboarding::{Candidate, ClientFile, Front, Method, Preset, set_client};
use crate::os::typed_path;

#[derive(Args)]
#[command(next_help_heading = "Logging in")]
pub struct Credentials {
    /// Read the password from stdin
    #[arg(long)]
    password_stdin: bool,
    /// Read this secret, from a hidden prompt or a line of stdin; can be repeated
    #[arg(long = "secret", value_name = "KEY")]
    secrets: Vec<String>,
    /// The OAuth client's JSON file, as downloaded from Google Cloud
    #[arg(long, value_name = "PATH", conflicts_with_all = ["client_id", "client_secret", "password_stdin"])]
    credentials: Option<PathBuf>,
    /// Sign in through the browser, with this OAuth client
    #[arg(long, value_name = "ID", conflicts_with = "password_stdin")]
    client_id: Option<String>,
    /// The OAuth client's secret, if it has one
    #[arg(long, value_name = "SECRET")]
    client_secret: Option<String>,
    /// An OAuth scope to ask for, in place of the usual ones; can be repeated
    #[arg(long = "scope", value_name = "SCOPE")]
    scopes: Vec<String>,
    /// Only print the sign-in address, for a browser on another machine
    #[arg(long)]
    no_browser: bool,
    /// The loopback port that the browser returns to [default: any free one]
    #[arg(long, value_name = "PORT")]
    redirect_port: Option<u16>,
}

impl Credentials {
    pub fn names_google_client(&self) -> bool {
        self.credentials.is_some()
    }

    /// Settles how the account logs in, and what a sign-in needs. Nothing is sent yet.
    pub fn prepare(&self, candidate: &mut Candidate, preset: Option<&Preset>) -> Result<Method> {
        let named = self.secrets.iter().map(|key| key.to_uppercase());
        let typed = self.password_stdin.then(|| "PASS".to_owned()).into_iter().chain(named).collect();
        let names_client = self.credentials.is_some() || self.client_id.is_some();
        let method = Method::choose(candidate, typed, names_client, preset, Front::Terminal)?;
        if method.needs_client {
            self.set_client(candidate)?;
        }
        Ok(method)
    }

    /// Unless `any_address`, a sign-in must be for the account's own address.
    pub async fn obtain(
        &self,
        method: Method,
        candidate: &mut Candidate<'_>,
        snapshot: &Snapshot,
        any_address: bool,
    ) -> Result<()> {
        for (key, value) in method.typed.iter().zip(read_secrets(&method.typed)?) {
            candidate.set(key, value)?;
        }
        method.sign_in(candidate, snapshot, self.redirect_port.unwrap_or(0), |page| self.show(page)).await?;
        terminal::print("Testing the login…");
        if let Some(error) = method.prove(candidate, any_address).await? {
            terminal::print(format!("Warning: reading works, but sending does not. {error}"));
        }
        Ok(())
    }

    fn set_client(&self, candidate: &mut Candidate) -> Result<()> {
        let client = match (&self.credentials, &self.client_id) {
            (Some(path), _) => Some(ClientFile::read(path)?),
            (_, Some(id)) => Some(ClientFile { client_id: id.clone(), client_secret: None }),
            _ if candidate.has("CLIENT_ID") => None,
            _ => Some(ask_for_client()?),
        };
        set_client(candidate, client, self.client_secret.clone())?;
        if self.scopes.is_empty() { Ok(()) } else { candidate.set("OAUTH_SCOPES", self.scopes.join(",")) }
    }

    fn show(&self, page: &Url) {
        terminal::print(format!(
            "Sign in at this address:\n\n{page}\n\nIf the browser is on another machine, its last page fails to load. \
             Paste that page's address here."
        ));
        if !self.no_browser {
            let opening = crate::os::open_in_browser(page.to_string());
            tokio::spawn(async { opening.await.inspect_err(|error| tracing::debug!("{error}")) });
        }
    }
}

fn ask_for_client() -> Result<ClientFile> {
    let answer = ask("The OAuth client's id, or the path of its JSON file", "--client-id or --credentials")?;
    // A file dropped on a terminal arrives in quotes.
    let path = PathBuf::from(answer.trim_matches(['\'', '"']));
    if path.extension().is_some_and(|extension| extension == "json") {
        return ClientFile::read(&typed_path(path));
    }
    let prompt =
        dialoguer::Password::new().with_prompt("The client's secret, if it has one").allow_empty_password(true);
    Ok(ClientFile { client_id: answer, client_secret: Some(prompt.interact()?).filter(|secret| !secret.is_empty()) })
}

fn read_secrets(keys: &[String]) -> Result<Vec<SecretString>> {
    if terminal::is_interactive() || keys.is_empty() {
        return keys.iter().map(|key| terminal::read_secret(if key == "PASS" { "Password" } else { key })).collect();
    }
    let expected = format!("Give a line for each of: {}.", keys.join(", "));
    let all = terminal::read_secret("")
        .map_err(|error| Error { suggestion: error.suggestion.or(Some(expected.clone())), ..error })?;
    let lines: Vec<_> = all.expose_secret().lines().map(SecretString::from).collect();
    if lines.len() != keys.len() {
        return Err(Error::invalid(format!("Stdin holds {} lines, not {}.", lines.len(), keys.len())).suggest(expected));
    }
    Ok(lines)
}
