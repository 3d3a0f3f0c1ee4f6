//! The IMAP provider, through the executable, on Dovecot as it comes and as a poor server.

/// Runs each scenario, a function of a [`Server`], as two tests.
macro_rules! on_both_servers {
    ($($scenario:ident),+ $(,)?) => {
        $(mod $scenario {
            #[test]
            fn full() {
                super::$scenario(crate::imap::Server::Full);
            }

            #[test]
            fn poor() {
                super::$scenario(crate::imap::Server::Poor);
            }
        })+
    };
}

mod cyrus;
mod faults;
mod frugality;
mod listing;
mod many_folders;
mod odd_server;
mod oddities;
mod organising;
mod quirks;
mod reading;
mod refusals;
mod searching;
mod sent_copy;
mod services;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::dovecot::Options;
use crate::support::{Client, Direction, Dovecot, Home, Imap, Mail, Proxy, Security, assert_mentions, column};

const ANN: &str = "ann@mail.test";

#[derive(Clone, Copy, PartialEq)]
enum Server {
    Full,
    Poor,
}

impl Server {
    fn options(self) -> Options {
        if self == Self::Poor { Dovecot::with().poor() } else { Dovecot::with() }
    }

    /// A folder's full name on this server.
    fn path(self, folder: &str) -> String {
        if self == Self::Poor { format!("INBOX.{}", folder.replace('/', ".")) } else { folder.into() }
    }
}

/// One account, `ANN`, served through a proxy that can read the commands.
struct Account {
    client: Client,
    proxy: Proxy,
    /// Another mail program's connection to the same mailbox.
    imap: Imap,
    home: Home,
    dovecot: Dovecot,
    server: Server,
}

impl Account {
    fn on(server: Server) -> Self {
        Self::with(server, server.options(), &[])
    }

    fn with(server: Server, options: Options, settings: &[(&str, &str)]) -> Self {
        let (dovecot, mut home) = (options.start(), Home::new());
        let proxy = dovecot.add_proxied_account(&mut home, "ANN", ANN, Security::Plain);
        for (key, value) in settings {
            home.set(*key, value);
        }
        Self { client: home.serve(), proxy, imap: dovecot.login(ANN), home, dovecot, server }
    }

    /// Adds unread mail to the inbox, each newer than the last.
    fn receive(&mut self, subjects: &[&str]) {
        for subject in subjects {
            self.imap.add("INBOX", &Mail::new(subject));
        }
    }

    /// Makes the folder if it is missing, and gives its full name.
    fn folder(&mut self, name: &str) -> String {
        let path = self.server.path(name);
        if self.imap.command(&format!("LIST \"\" {}", crate::support::imap::quoted(&path))).is_empty() {
            self.imap.create(&path);
        }
        path
    }

    #[track_caller]
    fn ok(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["account_name"] = json!("ANN");
        self.client.ok(tool, arguments)
    }

    #[track_caller]
    fn err(&self, tool: &str, mut arguments: Value) -> Value {
        arguments["account_name"] = json!("ANN");
        self.client.err(tool, arguments)
    }

    #[track_caller]
    fn list(&self, arguments: Value) -> Vec<String> {
        subjects(&self.ok("list_emails", arguments))
    }

    #[track_caller]
    fn search(&self, arguments: Value) -> Vec<String> {
        subjects(&self.ok("search_emails", arguments))
    }

    #[track_caller]
    fn id_of(&self, folder: &str, subject: &str) -> String {
        let page = self.ok("list_emails", json!({"folder": folder, "limit": 100}));
        let index = subjects(&page).iter().position(|listed| listed == subject);
        column(&page["emails"], "id")[index.unwrap_or_else(|| panic!("no {subject:?} in {page:#}"))].into()
    }

    fn commands(&self) -> String {
        self.proxy.transcript(Direction::ToServer)
    }
}

impl Drop for Account {
    /// The poor server only hides its extensions, so using one would otherwise go unnoticed.
    fn drop(&mut self) {
        if self.server == Server::Poor && !std::thread::panicking() {
            let commands = self.commands();
            for extension in [" MOVE ", " SORT ", " RETURN ", " PREVIEW", "+}\r\n", " UNSELECT", " ID (", " $"] {
                assert!(!commands.contains(extension), "{extension:?} was not offered:\n{commands}");
            }
        }
    }
}

#[track_caller]
fn subjects(page: &Value) -> Vec<String> {
    column(&page["emails"], "subject").into_iter().map(String::from).collect()
}

/// The subjects on every page. `between` runs before each further page is asked for.
#[track_caller]
fn all_pages(client: &Client, tool: &str, mut arguments: Value, mut between: impl FnMut()) -> Vec<String> {
    let mut all = Vec::new();
    loop {
        let page = client.ok(tool, arguments.clone());
        assert!(page["errors"].is_null() && all.len() < 2000, "{page:#}");
        all.extend(subjects(&page));
        let Some(cursor) = page["nextCursor"].as_str() else { return all };
        arguments["cursor"] = json!(cursor);
        between();
    }
}

fn hours_ago(hours: i64) -> Timestamp {
    Timestamp::from_second((Timestamp::now() - SignedDuration::from_hours(hours)).as_second()).unwrap()
}
