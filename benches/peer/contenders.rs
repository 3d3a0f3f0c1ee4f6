//! The two MCP servers, behind the same questions.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mailbox::Mailbox;
use crate::support::{Client, Era, Home, PASSWORD, column, megabytes};
use crate::world::World;

pub trait Contender {
    fn process(&self) -> &Process;
    /// The subjects of the newest 20.
    fn newest(&self, mailbox: &Mailbox) -> Vec<String>;
    /// The id and subject of each message in the inbox whose subject holds these words.
    fn find(&self, mailbox: &Mailbox, words: &str) -> Vec<(String, String)>;
    fn unread(&self, mailbox: &Mailbox) -> usize;
    fn text(&self, mailbox: &Mailbox, id: &str) -> String;

    fn search(&self, mailbox: &Mailbox, words: &str) -> Vec<String> {
        self.find(mailbox, words).into_iter().map(|(_, subject)| subject).collect()
    }

    fn id_of(&self, mailbox: &Mailbox, subject: &str) -> String {
        self.find(mailbox, subject).remove(0).0
    }
}

pub struct Process {
    pub client: Client,
    /// Its place in [`Peaks`].
    column: usize,
}

impl Process {
    pub fn peak_megabytes(&self) -> f64 {
        megabytes(self.client.pid(), "VmHWM").unwrap()
    }
}

/// The most memory that any process of mailbay, and of the peer, has held.
#[derive(Default)]
pub struct Peaks([Cell<f64>; 2]);

impl Peaks {
    pub fn note(&self, contender: &dyn Contender) {
        let process = contender.process();
        self.0[process.column].update(|peak| peak.max(process.peak_megabytes()));
    }

    pub fn megabytes(&self) -> [f64; 2] {
        self.0.each_ref().map(Cell::get)
    }
}

pub struct Mailbay(Process);

impl Mailbay {
    pub fn start(home: &Home) -> Self {
        Self(Process { client: home.serve(), column: 0 })
    }

    pub fn newest_of_all(&self) -> Vec<String> {
        self.list(json!({}))
    }

    /// The subjects of the first 20 hits, which must have come from current mirrors.
    pub fn search_mirrors(&self, query: &str, sort: &str) -> Vec<String> {
        let page = self.0.client.ok("search_emails", json!({"query": query, "sort": sort, "limit": 20}));
        assert!(page["total"].is_u64() && page["asOf"].is_null() && page["errors"].is_null(), "{page:#}");
        assert!(!column(&page["emails"], "match").contains(&""), "{page:#}");
        subjects(&page)
    }

    /// The subjects of the first 20 hits, and whether the search says that it is incomplete.
    pub fn search_server(&self, query: &str) -> (Vec<String>, bool) {
        let page = self.0.client.ok("search_emails", json!({"query": query, "limit": 20}));
        (subjects(&page), page["warnings"].is_array())
    }

    /// The `mirror` of each account.
    pub fn mirrors(&self) -> Vec<Value> {
        let listed = self.0.client.ok("list_accounts", json!({"include_status": false}));
        listed["accounts"].as_array().unwrap().iter().map(|account| account["mirror"].clone()).collect()
    }

    fn list(&self, arguments: Value) -> Vec<String> {
        let page = self.0.client.ok("list_emails", arguments);
        assert!(page["errors"].is_null() && !column(&page["emails"], "snippet").contains(&""), "{page:#}");
        subjects(&page)
    }
}

fn subjects(page: &Value) -> Vec<String> {
    column(&page["emails"], "subject").into_iter().map(String::from).collect()
}

impl Contender for Mailbay {
    fn process(&self) -> &Process {
        &self.0
    }

    fn newest(&self, mailbox: &Mailbox) -> Vec<String> {
        self.list(json!({"account_name": mailbox.name}))
    }

    fn find(&self, mailbox: &Mailbox, words: &str) -> Vec<(String, String)> {
        let arguments = json!({"account_name": mailbox.name, "folder": "INBOX", "subject": words, "limit": 20});
        let emails = self.0.client.ok("search_emails", arguments)["emails"].take();
        let pairs = column(&emails, "id").into_iter().zip(column(&emails, "subject"));
        pairs.map(|(id, subject)| (id.into(), subject.into())).collect()
    }

    fn unread(&self, mailbox: &Mailbox) -> usize {
        self.0.client.ok("get_unread_count", json!({"account_name": mailbox.name}))["total"].as_u64().unwrap() as usize
    }

    fn text(&self, mailbox: &Mailbox, id: &str) -> String {
        self.0.client.ok("get_email_detail", json!({"account_name": mailbox.name, "email_id": id}))["body"].to_string()
    }
}

/// `@codefuturist/email-mcp`, as `scripts/install-test-deps.sh --bench` installs it.
pub struct Peer(Process);

impl Peer {
    pub fn home(world: &World, accounts: &[&Mailbox]) -> TempDir {
        let server = format!("{{host = \"127.0.0.1\", port = {}}}", world.proxy.port());
        let common = format!("password = {PASSWORD:?}\nimap = {server}\nsmtp = {server}\n");
        let account = |Mailbox { name, user, .. }: &&Mailbox| {
            format!("[[accounts]]\nname = {name:?}\nemail = {user:?}\n{common}")
        };
        let home = TempDir::new().unwrap();
        fs::create_dir(home.path().join("email-mcp")).unwrap();
        fs::write(home.path().join("email-mcp/config.toml"), accounts.iter().map(account).collect::<String>()).unwrap();
        fs::copy(world.dovecot.ca_file(), home.path().join("ca.pem")).unwrap();
        home
    }

    pub fn start(home: &TempDir) -> Self {
        let tools = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tools");
        let program = tools.join("peer/node_modules/@codefuturist/email-mcp/dist/main.js");
        assert!(program.exists(), "The peer is missing. Run: scripts/install-test-deps.sh --bench");
        let mut command = Command::new(tools.join("node/bin/node"));
        command.arg(program).arg("stdio").env_clear().env("HOME", home.path()).env("XDG_CONFIG_HOME", home.path());
        command.env("NODE_EXTRA_CA_CERTS", home.path().join("ca.pem"));
        Self(Process { client: Client::connect(command, Era::Handshake), column: 1 })
    }

    /// It cannot list across accounts, so this makes all the calls at once.
    pub fn newest_of_each(&self, mailboxes: &[&Mailbox]) -> Vec<Vec<String>> {
        let start = |mailbox: &&Mailbox| self.0.client.start_call("list_emails", json!({"account": mailbox.name}));
        let calls: Vec<u64> = mailboxes.iter().map(start).collect();
        let subjects = |call| listed(&self.answer(call)).into_iter().map(|(_, subject)| subject).collect();
        calls.into_iter().map(subjects).collect()
    }

    fn call(&self, tool: &str, arguments: Value) -> String {
        self.answer(self.0.client.start_call(tool, arguments))
    }

    fn answer(&self, call: u64) -> String {
        let result = self.0.client.response(call).unwrap();
        assert!(result["isError"] != true, "the peer failed: {result:#}");
        result["content"][0]["text"].as_str().unwrap().into()
    }
}

impl Contender for Peer {
    fn process(&self) -> &Process {
        &self.0
    }

    fn newest(&self, mailbox: &Mailbox) -> Vec<String> {
        self.newest_of_each(&[mailbox]).remove(0)
    }

    fn find(&self, mailbox: &Mailbox, words: &str) -> Vec<(String, String)> {
        listed(&self.call("list_emails", json!({"account": mailbox.name, "subject": words})))
    }

    /// From a line such as `• INBOX [\Inbox] — 12 messages (3 unread)`.
    fn unread(&self, mailbox: &Mailbox) -> usize {
        let folders = self.call("list_mailboxes", json!({"account": mailbox.name}));
        let inbox = folders.lines().find(|line| line.contains("INBOX")).unwrap();
        inbox.rsplit_once('(').unwrap().1.trim_end_matches(" unread)").parse().unwrap()
    }

    fn text(&self, mailbox: &Mailbox, id: &str) -> String {
        self.call("get_email", json!({"account": mailbox.name, "emailId": id}))
    }
}

/// Each of the peer's entries starts with a line such as `[7] 🔵 📎 Subject`.
fn listed(text: &str) -> Vec<(String, String)> {
    let entries = text.lines().filter_map(|line| line.strip_prefix('[')?.split_once(']'));
    entries.map(|(id, rest)| (id.into(), rest.trim_start_matches([' ', '🔵', '📎']).into())).collect()
}
