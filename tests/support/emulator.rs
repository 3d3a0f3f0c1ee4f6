//! Vercel Labs' Google emulator: a second opinion on Gmail's API, written by others.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use base64::prelude::*;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::gmail::{CLIENT_ID, CLIENT_SECRET, inbox_labels};
use super::web::fetch;
use super::{Home, Mail, eventually, tcp};

/// Ends the emulator when its stdin closes, which happens even if the test process is killed.
const WATCH_STDIN: &str = "data:text/javascript,process.stdin.on('end',()=>process.exit()).resume()";
const REDIRECT: &str = "http://127.0.0.1:5555/";

pub struct Emulator {
    url: String,
    child: Child,
    _folder: TempDir,
}

impl Emulator {
    pub fn start(users: &[&str]) -> Self {
        // The tests' own requests use a user's address as that user's token.
        let tokens: Map<_, _> = users.iter().map(|user| (user.to_string(), json!({"login": user}))).collect();
        let users: Vec<_> = users.iter().map(|user| json!({"email": user, "name": "Test"})).collect();
        let client = json!({"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "redirect_uris": [REDIRECT]});
        let config = json!({"tokens": tokens, "google": {"users": users, "oauth_clients": [client]}});
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();

        let port = tcp::free_port();
        let mut command = Command::new(tool("node/bin/node"));
        command.args(["--import", WATCH_STDIN]).arg(tool("emulate/node_modules/emulate/dist/index.js"));
        command.args(["start", "--service", "google", "--config", "config.json", "--port", &port.to_string()]);
        let mut child = command.current_dir(&folder).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        eventually(|| {
            assert!(child.try_wait().unwrap().is_none(), "the emulator did not start");
            tcp::connect(port).is_ok()
        });
        Self { url: format!("http://127.0.0.1:{port}"), child, _folder: folder }
    }

    /// Signs the user in, and adds a Gmail account with the token that this gives.
    pub fn add_account(&self, home: &mut Home, name: &str, user: &str) {
        let token_url = format!("{}/oauth2/token", self.url);
        let consent = [("email", user), ("client_id", CLIENT_ID), ("redirect_uri", REDIRECT)];
        let back = fetch(|client| client.post(format!("{}/o/oauth2/v2/auth/callback", self.url)).form(&consent));
        let code = back.location.as_deref().and_then(|location| location.split_once("code=")).unwrap().1;
        let grant = json!({"grant_type": "authorization_code", "code": code, "client_id": CLIENT_ID, "client_secret": CLIENT_SECRET});
        let tokens = fetch(|client| client.post(&token_url).json(&grant)).json();

        let key = |key: &str| format!("EMAIL_GMAIL_{name}_{key}");
        home.set(key("API_URL"), &self.url).set(key("TOKEN_URL"), token_url);
        home.set(key("CLIENT_ID"), CLIENT_ID).set(key("CLIENT_SECRET"), CLIENT_SECRET);
        home.set(key("REFRESH_TOKEN"), tokens["refresh_token"].as_str().unwrap());
    }

    /// Puts a mail in the user's inbox, and gives its id.
    pub fn add(&self, user: &str, mail: &Mail) -> String {
        let message = json!({
            "raw": BASE64_URL_SAFE.encode(mail.bytes()),
            "labelIds": inbox_labels(mail),
            "internalDate": mail.arrival().as_millisecond().to_string(),
        });
        let stored = fetch(|client| client.post(self.api("messages/import")).bearer_auth(user).json(&message));
        stored.json()["id"].as_str().unwrap().into()
    }

    /// Reads a path below `users/me/`.
    pub fn get(&self, user: &str, path: &str) -> Value {
        fetch(|client| client.get(self.api(path)).bearer_auth(user)).json()
    }

    fn api(&self, path: &str) -> String {
        format!("{}/gmail/v1/users/me/{path}", self.url)
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        // Waiting closes its stdin first.
        self.child.wait().ok();
    }
}

/// A file that the install script has put below `target/tools`.
pub fn tool(path: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools").join(path);
    assert!(path.exists(), "{} is missing. Run scripts/install-test-deps.sh", path.display());
    path
}
