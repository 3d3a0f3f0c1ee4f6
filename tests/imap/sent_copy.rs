//! What Sent holds after a send.

use serde_json::{Value, json};

use super::{Account, Server, assert_mentions};
use crate::support::Direction;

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
