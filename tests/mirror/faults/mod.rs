//! A full disk, a damaged file or a bad mail costs nothing but time.

mod bad_mail;
mod files;
mod freshness;
mod processes;

use std::path::PathBuf;

use serde_json::{Value, json};

use super::agreement::answers::{assert_agreement, unmirrored};
use super::mirrors;
use crate::support::*;

const ANN: &str = "ann@mail.test";

/// The mirrored account ANN, with three mails in its inbox.
struct Office {
    home: Home,
    link: Proxy,
    dovecot: Dovecot,
}

impl Office {
    fn new() -> Self {
        let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
        let link = dovecot.add_proxied_account(&mut home, "ANN", ANN, Security::Plain);
        home.set("MAILBAY_MIRROR", true);
        let office = Self { home, link, dovecot };
        let question = Mail::new("Question").text("När kommer fakturan?");
        office.deliver("INBOX", &question);
        office.deliver("INBOX", &Mail::new("Answer").replying_to(&question).text("請求書を送ります。").seen());
        office.deliver("INBOX", &Mail::new("Offer").attach("offer.pdf", "application/pdf", vec![1; 900]));
        office
    }

    fn deliver(&self, folder: &str, mail: &Mail) {
        self.dovecot.login(ANN).add(folder, mail);
    }

    fn serve(&mut self) -> Client {
        super::serve_mirrored(&mut self.home)
    }

    /// As `sync --status` gives it.
    fn status(&self) -> Value {
        self.home.run(&["sync", "--status", "--json"]).json()["accounts"][0].take()
    }

    fn file(&self) -> PathBuf {
        let files = std::fs::read_dir(self.home.path().join("mirror")).unwrap().map(|entry| entry.unwrap().path());
        let mut databases = files.filter(|path| std::fs::read(path).unwrap().starts_with(b"SQLite format 3"));
        databases.next().expect("there is a mirror")
    }

    fn assert_right_answers(&self, client: &Client) {
        let home = unmirrored(&self.home);
        let searches = [json!({"query": "fakturan"}), json!({"query": "請求書"}), json!({"from": "berg", "limit": 2})];
        assert_agreement(client, &home.serve(), &searches);
    }
}

#[track_caller]
fn subjects(client: &Client, tool: &str, arguments: Value) -> Vec<String> {
    column(&client.ok(tool, arguments)["emails"], "subject").into_iter().map(String::from).collect()
}

fn is_current(client: &Client) -> bool {
    mirrors(client)[0]["state"] == "current"
}
