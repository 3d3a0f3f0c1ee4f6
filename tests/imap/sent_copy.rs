//! What Sent holds after a send.

use serde_json::{Value, json};

use super::{Account, Server, assert_mentions};
use crate::support::{Direction, Security};

on_both_servers!(sent_holds_one_copy_whoever_files_it, a_sent_draft_leaves_the_drafts);

impl Account {
    fn sending(server: Server, save_sent: &str) -> Self {
        let settings = [("SEND_REAL_EMAILS", "true"), ("EMAIL_IMAP_ANN_SAVE_SENT", save_sent)];
        Self::with(server, server.options().submission(), &settings)
    }

    #[track_caller]
    fn send(&self, subject: &str) -> Value {
        let result = self.ok("send_email", json!({"to": "bob@mail.test", "subject": subject, "text": "Hej\n.\ndå"}));
        assert_eq!(result["status"], "sent", "{result:#}");
        result
    }
}

fn sent_holds_one_copy_whoever_files_it(server: Server) {
    let mut account = Account::sending(server, "auto");
    let sent = server.path("Sent");
    assert!(account.send("Ours")["warnings"].is_null());
    let copy = account.imap.messages(&sent).pop().unwrap();
    assert!(copy.has_flag("\\Seen") && account.dovecot.relay().envelopes()[0].data.ends_with(&copy.raw));

    account.dovecot.relay().file_copies_in(&sent);
    account.send("The server's");
    account.proxy.rewrite(Direction::ToServer, "HEADER Message-ID", "HEADER X-Nothing");
    account.send("Not found by header");
    assert_eq!(account.imap.subjects(&sent), ["Ours", "The server's", "Not found by header"]);
}

#[test]
fn sent_is_found_by_its_name_or_made() {
    for (existing, expected) in [(Some("送信済みアイテム"), "INBOX.送信済みアイテム"), (None, "INBOX.Sent")]
    {
        let options =
            Server::Poor.options().submission().config("namespace inbox {\n mailbox Sent {\n auto = no\n }\n}");
        let settings = [("SEND_REAL_EMAILS", "true"), ("EMAIL_IMAP_ANN_SAVE_SENT", "always")];
        let mut account = Account::with(Server::Poor, options, &settings);
        existing.map(|name| account.folder(name));
        account.send("Filed");
        assert_eq!(account.imap.subjects(expected), ["Filed"]);
        assert_eq!(account.imap.command("LIST \"\" INBOX.*").len(), 1);
    }
}

#[test]
fn save_sent_can_forbid_the_copy_but_not_be_mistyped() {
    let mut account = Account::sending(Server::Full, "never");
    account.send("Unfiled");
    assert!(account.imap.subjects("Sent").is_empty());

    account.home.set("EMAIL_IMAP_ANN_SAVE_SENT", "sometimes");
    let arguments = json!({"account_name": "ANN", "to": "bob@mail.test", "subject": "Refused", "text": "…"});
    assert_mentions(&account.home.call("send_email", arguments).unwrap_err(), "auto, always or never");
    assert_eq!(account.dovecot.relay().envelopes().len(), 1);
}

#[test]
fn a_link_cut_while_filing_makes_no_second_copy() {
    let mut account = Account::sending(Server::Full, "always");
    account.proxy.cut_before(Direction::ToClient, "[APPENDUID");
    account.send("Once");
    account.send("Once");
    assert_eq!((account.imap.subjects("Sent"), account.dovecot.relay().envelopes().len()), (vec!["Once".into()], 1));
}

fn a_sent_draft_leaves_the_drafts(server: Server) {
    let mut account = Account::sending(server, "always");
    let draft = account.ok("save_draft", json!({"to": "bob@mail.test", "subject": "Planned", "text": "…"}));
    assert_eq!(account.ok("send_email", json!({"draft_id": draft["id"]}))["status"], "sent");
    assert_eq!(account.dovecot.login("bob@mail.test").subjects("INBOX"), ["Planned"]);
    assert_eq!(account.imap.subjects(&server.path("Sent")), ["Planned"]);
    assert!(account.imap.subjects(&server.path("Drafts")).is_empty());
}

#[test]
fn a_draft_that_lingers_flagged_deleted_is_not_sent() {
    let mut account = Account::sending(Server::Full, "always");
    let draft = account.ok("save_draft", json!({"to": "bob@mail.test", "subject": "Gone", "text": "…"}));
    account.imap.command("SELECT Drafts");
    account.imap.command(r"STORE 1 +FLAGS (\Deleted)");
    assert_mentions(&account.err("send_email", json!({"draft_id": draft["id"]})), "no draft");
    assert!(account.dovecot.relay().envelopes().is_empty());
}

#[test]
fn only_the_copy_in_sent_names_the_blind_recipients() {
    let mut account = Account::sending(Server::Full, "always");
    let blind = ["eve@mail.test", "joe@mail.test"];
    account.ok("send_email", json!({"to": "bob@mail.test", "bcc": blind, "subject": "Quiet", "text": "…"}));
    let copy = account.imap.messages("Sent").pop().unwrap();
    let named: Vec<_> = copy.parsed().bcc().unwrap().iter().map(|one| one.address().unwrap().to_owned()).collect();
    assert_eq!(named, blind);
    assert!(!String::from_utf8_lossy(&account.dovecot.relay().envelopes()[0].data).contains("eve@"));
}

#[test]
fn a_copy_that_the_server_files_late_takes_the_place_of_ours() {
    for replaces_id in [false, true] {
        let mut account = Account::sending(Server::Full, "always");
        account.send("Late");
        let ours = account.imap.messages("Sent").pop().unwrap();
        let (raw, id) = (String::from_utf8_lossy(&ours.raw), ours.parsed().message_id().unwrap().to_owned());
        let raw = raw.replace(&id, if replaces_id { "new@exchange.test" } else { &id });
        let theirs = account.imap.append("Sent", raw.as_bytes(), "\\Seen", jiff::Timestamp::now());

        account.send("Next");
        assert_eq!(account.imap.subjects("Sent"), ["Late", "Next"]);
        assert_eq!(account.imap.messages("Sent")[0].uid, theirs);
    }
}

#[test]
fn a_refused_search_makes_no_second_copy() {
    let mut account = Account::sending(Server::Full, "always");
    account.dovecot.relay().file_copies_in("Sent");
    account.proxy.rewrite(Direction::ToServer, "UID SEARCH", "UID REFUSED");
    account.send("Once");
    assert_eq!(account.imap.subjects("Sent"), ["Once"]);
}

#[test]
fn a_message_id_that_exchange_replaces_is_reported_and_makes_no_second_copy() {
    let mut account = Account::sending(Server::Full, "always");
    let smtp = account.dovecot.proxy_smtp(&mut account.home, "ANN", Security::Plain);
    smtp.rewrite(Direction::ToServer, r"(?i)Message-ID: <[^>]*>", "Message-ID: <new@exchange.test>");
    smtp.rewrite(Direction::ToClient, "Delivered", "OK <new@exchange.test> [Hostname=exchange.test]");
    account.client = account.home.serve();
    account.dovecot.relay().file_copies_in("Sent");
    assert_mentions(&account.send("Renamed")["messageId"], "new@exchange.test");
    assert_eq!(account.imap.subjects("Sent"), ["Renamed"]);
}
