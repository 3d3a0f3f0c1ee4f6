//! Getting an account's secrets from the user, typed or by signing in, and proving that they work.

use std::path::PathBuf;

use clap::Args;
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::{ask, terminal};
use crate::app::Snapshot;
use crate::error::{Error, Kind, Result};
use crate::onboarding::{Candidate, ClientFile, Preset, SignIn};
use crate::os::typed_path;

/// The ways to log in. The host uses the first that is set, so a new one replaces the others.
const LOGIN_SECRETS: [&str; 3] = ["REFRESH_TOKEN", "TOKEN", "PASS"];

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

pub struct Method {
    /// The keys of the secrets to ask for, in order.
    typed: Vec<String>,
    signs_in: bool,
}

impl Method {
    pub fn uses_password(&self) -> bool {
        self.typed.iter().any(|key| key == "PASS")
    }
}

impl Credentials {
    pub fn names_google_client(&self) -> bool {
        self.credentials.is_some()
    }

    /// Settles how the account logs in, and what a sign-in needs. Nothing is sent yet.
    pub fn prepare(&self, candidate: &mut Candidate, needs_oauth: bool) -> Result<Method> {
        let settings = &candidate.manifest.settings;
        let named = self.secrets.iter().map(|key| key.to_uppercase());
        let mut typed: Vec<_> = self.password_stdin.then(|| "PASS".to_owned()).into_iter().chain(named).collect();
        let is_chosen = typed.iter().any(|key| LOGIN_SECRETS.contains(&key.as_str()));
        let has_client = self.credentials.is_some() || self.client_id.is_some() || candidate.has("CLIENT_ID");
        let only_oauth =
            needs_oauth || settings.iter().any(|setting| setting.key == "REFRESH_TOKEN" && setting.required);
        if only_oauth && typed.iter().any(|key| key == "PASS") {
            return Err(Error::invalid("This account takes no password, only a sign-in through the browser.")
                .suggest("Leave out --password-stdin, and pass --client-id or --credentials."));
        }
        let signs_in = !is_chosen && (only_oauth || has_client);
        if !is_chosen && !signs_in {
            let declared = |key: &&str| settings.iter().any(|setting| setting.key == *key);
            let usual = Some("TOKEN").filter(|key| candidate.has(key)).or(["PASS", "TOKEN"].into_iter().find(declared));
            typed.splice(..0, usual.map(String::from));
        }
        for key in settings.iter().filter(|setting| setting.required).map(|setting| &setting.key) {
            if candidate.keys.is_secret(key) && key != "REFRESH_TOKEN" && !candidate.has(key) && !typed.contains(key) {
                typed.push(key.clone());
            }
        }
        if let Some(key) = typed.iter().find(|key| !candidate.keys.is_secret(key)) {
            return Err(Error::invalid(format!("{key} is not one of this provider's secrets.")));
        }
        LOGIN_SECRETS.into_iter().chain(typed.iter().map(String::as_str)).for_each(|key| candidate.unset(key));
        if signs_in || has_client {
            self.set_client(candidate)?;
        }
        Ok(Method { typed, signs_in })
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
        let config = candidate.config()?;
        let address = config.get("ADDRESS").or(config.get("USER"));
        if method.signs_in {
            let mut scopes = config.list("OAUTH_SCOPES");
            if scopes.is_empty() {
                scopes.extend(candidate.manifest.logins.iter().flat_map(|login| login.oauth_scopes.clone()));
            }
            let port = self.redirect_port.unwrap_or(0);
            let sign_in = SignIn { config: &config, keyring: &snapshot.keyring, scopes, address, port };
            candidate.set("REFRESH_TOKEN", sign_in.run(|page| self.show(page)).await?)?;
        }

        terminal::print("Testing the login…");
        let actual = candidate.test().await.map_err(unsaved)?;
        if let Some((actual, expected)) = actual.zip(address).filter(|_| method.signs_in && !any_address)
            && !actual.eq_ignore_ascii_case(expected)
        {
            return Err(Error::new(
                Kind::Auth,
                format!("You signed in as {actual}, not {expected}, so nothing was saved."),
            )
            .suggest(
                "Choose that account in the browser. If it is an alias, add the main address, or log in with --yes.",
            ));
        }
        if let Err(error) = candidate.test_sending().await {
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
        let mut secret = self.client_secret.clone();
        if let Some(client) = client {
            candidate.set("CLIENT_ID", client.client_id)?;
            candidate.unset("CLIENT_SECRET");
            secret = secret.or(client.client_secret);
        }
        secret.map_or(Ok(()), |secret| candidate.set("CLIENT_SECRET", secret))?;
        let preset = candidate.config()?.get("HOST").and_then(Preset::for_imap_host);
        for (key, value) in preset.map_or(&[][..], |preset| preset.sign_in) {
            if !candidate.has(key) {
                candidate.set(key, *value)?;
            }
        }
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

/// The usual advice points to variables and commands for an account that is saved.
fn unsaved(error: Error) -> Error {
    let error = Error { message: format!("{} Nothing was saved.", error.message), ..error };
    match (error.kind, error.suggestion.as_deref()) {
        (Kind::Auth, Some(advice)) if !advice.contains("EMAIL_") && !advice.contains("mailbay account login") => error,
        (Kind::Auth, _) => {
            error.suggest("Check the login, and try again. Gmail, iCloud, Yahoo and Fastmail want an app password.")
        }
        _ => error,
    }
}
