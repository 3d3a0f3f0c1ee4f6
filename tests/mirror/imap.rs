//! Mirroring over IMAP, on servers with and without the extensions for it.

use serde_json::{Value, json};

use super::serve_mirrored;
use crate::support::Direction::{ToClient, ToServer};
use crate::support::dovecot::add_imap_account;
use crate::support::imap::quoted;
use crate::support::*;

const ANN: &str = "ann@mail.test";

#[derive(Clone, Copy, PartialEq)]
enum Server {
    Full,
    Poor,
    Cyrus,
    /// Dovecot, offering only these.
    Offering(&'static str),
}

macro_rules! on_each_server {
    ($($scenario:ident),+ $(,)?) => {
        $(mod $scenario {
            #[test]
            fn full() {
                super::$scenario(super::Server::Full);
            }

            #[test]
            fn poor() {
                super::$scenario(super::Server::Poor);
            }

            #[test]
            fn cyrus() {
                super::$scenario(super::Server::Cyrus);
            }
        })+
    };
}

mod changes;
mod criteria;
mod filling;
mod watching;

/// One mailbox, mirrored through a proxy in `home`, and served without a mirror by `direct`.
struct Mailbox {
    direct: Client,
    home: Home,
    proxy: Proxy,
    /// Another mail program's connection.
    imap: Imap,
    server: Server,
    _running: (Home, Option<Dovecot>, Option<Cyrus>),
}

impl Mailbox {
    fn on(server: Server) -> Self {
        Self::with(server, "")
    }

    /// `config` is for Dovecot.
    fn with(server: Server, config: &str) -> Self {
        let options = match server {
            Server::Full => Some(Dovecot::with()),
            Server::Poor => Some(Dovecot::with().poor()),
            Server::Offering(extensions) => Some(
                Dovecot::with().config(&format!("protocol imap {{\n imap_capability = IMAP4rev1 {extensions}\n}}")),
            ),
            Server::Cyrus => None,
        };
        let dovecot = options.map(|options| options.config(config).start());
        let cyrus = dovecot.is_none().then(Cyrus::start);
        let port = dovecot.as_ref().map(|dovecot| dovecot.imap_port(Security::Plain));
        let port = port.or(cyrus.as_ref().map(Cyrus::imap_port)).unwrap();
        let (proxy, mut home, mut plain) = (Proxy::to(port), Home::new(), Home::new());
        add_imap_account(home.set("MAILBAY_MIRROR", true), "ANN", ANN, proxy.port(), Security::Plain);
        add_imap_account(&mut plain, "ANN", ANN, port, Security::Plain);
        let (direct, imap) = (plain.serve(), Imap::login(port, ANN));
        Self { direct, home, proxy, imap, server, _running: (plain, dovecot, cyrus) }
    }

    /// Makes the folder if it is missing, and gives its full name.
    fn folder(&mut self, name: &str) -> String {
        let path = if self.server == Server::Poor { format!("INBOX.{}", name.replace('/', ".")) } else { name.into() };
        if self.imap.command(&format!("LIST \"\" {}", quoted(&path))).is_empty() {
            self.imap.create(&path);
        }
        path
    }

    fn change(&mut self, folder: &str, commands: &[&str]) {
        self.imap.command(&format!("SELECT {}", quoted(folder)));
        for command in commands.iter().chain(&["UNSELECT"]) {
            self.imap.command(command);
        }
    }

    /// Catches up, and gives the commands that it took.
    #[track_caller]
    fn sync(&self) -> String {
        let earlier = self.commands().len();
        self.home.run(&["sync"]).ok();
        self.commands().split_off(earlier)
    }

    fn commands(&self) -> String {
        self.proxy.transcript(ToServer)
    }

    /// Catches up, compares the mirror's answers with the server's, and gives the subjects in a search of everything.
    #[track_caller]
    fn agreed(&mut self) -> Vec<String> {
        self.sync();
        let (mirrored, earlier) = (serve_mirrored(&mut self.home), self.commands().len());
        let same = |tool: &str, arguments: Value| {
            let [mut ours, theirs] = [&mirrored, &self.direct].map(|client| client.ok(tool, arguments.clone()));
            for email in ours.get_mut("emails").and_then(Value::as_array_mut).into_iter().flatten() {
                email.as_object_mut().unwrap().retain(|key, _| !key.starts_with("match"));
            }
            for field in ["emails", "nextCursor", "folders"] {
                assert_eq!(ours[field], theirs[field], "{field} of {tool} {arguments}");
            }
            theirs
        };
        let folders = same("list_folders", json!({"account_name": "ANN"}));
        for folder in column(&folders["folders"], "name") {
            same("list_emails", json!({"folder": folder, "limit": 50}));
        }
        same("search_emails", json!({"unread_only": true, "limit": 3}));
        let all = same("search_emails", json!({"since": "2001-01-01", "limit": 50}));
        for id in column(&all["emails"], "id").into_iter().take(4) {
            same("get_thread", json!({"account_name": "ANN", "email_id": id}));
        }
        assert!(
            !self.commands()[earlier..].contains("BODY.PEEK"),
            "the server answered:\n{}",
            &self.commands()[earlier..]
        );
        subjects(&all)
    }
}

impl Drop for Mailbox {
    /// The poor server only hides its extensions, so using one would otherwise go unnoticed.
    fn drop(&mut self) {
        if self.server == Server::Poor && !std::thread::panicking() {
            let commands = self.commands();
            for extension in ["ENABLE", "MODSEQ", "CHANGEDSINCE", "VANISHED", " RETURN ", " PREVIEW", " UNSELECT"] {
                assert!(!commands.contains(extension), "{extension:?} was not offered:\n{commands}");
            }
        }
    }
}

#[track_caller]
fn subjects(page: &Value) -> Vec<String> {
    column(&page["emails"], "subject").into_iter().map(String::from).collect()
}
