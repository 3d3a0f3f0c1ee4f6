//! The JMAP provider, dropped in beside the built-in ones, against a real Cyrus.

mod scripted;

use serde_json::{Value, json};

use super::install_jmap;
use crate::support::{Cyrus, Direction, Dovecot, Home, Mail, PASSWORD, Proxy, column, guests};

const ANN: &str = "ann@mail.test";
const BOB: &str = "bob@mail.test";

#[test]
fn once_allowed_its_account_joins_the_merged_list_and_search() {
    let (cyrus, dovecot, mut home) = (Cyrus::start(), Dovecot::start(), Home::new());
    cyrus.add_jmap_account(&mut home, "SHOP", ANN);
    dovecot.add_account(&mut home, "HOME", BOB);
    cyrus.login(ANN).add("INBOX", &Mail::new("Oldest").text("Red oak boards"));
    dovecot.login(BOB).add("INBOX", &Mail::new("Middle").text("More red oak"));
    cyrus.login(ANN).add("INBOX", &Mail::new("三月の請求書").text("Oak, red or white"));
    cyrus.index();
    home.install_plugin(&guests::build("mailbay-jmap"), "jmap.wasm");
    assert!(home.call("list_emails", json!({})).unwrap()["errors"].to_string().contains("plugin allow jmap"));

    home.run(&["plugin", "allow", "jmap", "--yes"]).ok();

    let client = home.serve();
    let listed = client.ok("list_emails", json!({}));
    assert_eq!(subjects(&listed), ["三月の請求書", "Middle", "Oldest"]);
    assert_eq!(column(&listed["emails"], "accountType"), ["jmap", "imap", "jmap"]);
    assert_eq!(listed["emails"][2]["snippet"], "Red oak boards");
    assert_eq!(subjects(&client.ok("search_emails", json!({"query": "\"red oak\""}))), ["Middle", "Oldest"]);
    assert_eq!(subjects(&client.ok("search_emails", json!({"query": "請求書 white"}))), ["三月の請求書"]);
}

#[test]
fn a_search_of_mail_that_is_not_indexed_yet_says_so() {
    let (cyrus, home) = shop();
    cyrus.login(ANN).add("INBOX", &Mail::new("Invoice"));
    let search = || home.call("search_emails", json!({"query": "invoice"})).unwrap();
    assert!(search()["warnings"].to_string().contains("not indexed"));

    cyrus.index();

    let found = search();
    assert_eq!((subjects(&found), &found["warnings"]), (vec!["Invoice"], &Value::Null));
}

#[test]
fn paging_through_one_moment_survives_the_loss_of_the_last_message_seen() {
    let (cyrus, home) = shop();
    let mut ann = cyrus.login(ANN);
    let expected: Vec<_> = (0..40).map(|number| format!("Import {number:02}")).collect();
    for subject in &expected {
        ann.add("INBOX", &Mail::new(subject).at("2026-03-01T09:00:00Z"));
    }
    let client = home.serve();
    let first = client.ok("list_emails", json!({"limit": 5}));

    let last_seen = &first["emails"][4]["id"];
    client.ok("modify_emails", json!({"account_name": "SHOP", "email_ids": [last_seen], "action": "trash"}));
    let rest = client.ok("list_emails", json!({"limit": 100, "cursor": first["nextCursor"]}));

    let mut seen = [subjects(&first), subjects(&rest)].concat();
    seen.sort();
    assert_eq!(seen, expected);
}

#[test]
fn a_large_mail_is_read_without_its_attachment_and_with_a_token() {
    let (cyrus, mut home) = (Cyrus::start(), Home::new());
    let proxy = Proxy::to(cyrus.http_port());
    home.set("EMAIL_JMAP_SHOP_URL", format!("http://127.0.0.1:{}/jmap", proxy.port()));
    home.set("EMAIL_JMAP_SHOP_TOKEN", "api-token");
    install_jmap(&home);
    // Cyrus takes no tokens, so only their way to the server can be seen.
    assert_eq!(home.call("list_emails", json!({})).unwrap_err()["code"], -32001);
    assert!(proxy.transcript(Direction::ToServer).contains("Bearer api-token"));

    home.unset("EMAIL_JMAP_SHOP_TOKEN").set("EMAIL_JMAP_SHOP_USER", ANN).set("EMAIL_JMAP_SHOP_PASS", PASSWORD);
    let drawing: Vec<u8> = std::iter::repeat_with(|| fastrand::u8(..)).take(2_000_000).collect();
    let mail = Mail::new("Ritning").text("Här är ritningen.").attach("plan.pdf", "application/pdf", drawing.clone());
    cyrus.login(ANN).add("INBOX", &mail);
    let client = home.serve();
    let id = &client.ok("list_emails", json!({}))["emails"][0]["id"];
    let detail =
        client.ok("get_email_detail", json!({"account_name": "SHOP", "email_id": id, "include_attachments": true}));

    assert_eq!(detail["body"], "Här är ritningen.");
    assert!(proxy.traffic().bytes_to_client < 100_000);
    let part = &detail["attachments"][0]["attachmentId"];
    let saved = client.ok("get_attachment", json!({"account_name": "SHOP", "email_id": id, "attachment_id": part}));
    assert!(std::fs::read(saved["path"].as_str().unwrap()).unwrap() == drawing);
}

#[test]
fn a_url_without_a_session_is_named() {
    let (cyrus, mut home) = shop();
    home.set("EMAIL_JMAP_SHOP_URL", format!("http://127.0.0.1:{}/webmail", cyrus.http_port()));

    home.run(&["call", "list_emails"]).failed().says("There is no JMAP session at").says("Set URL");
}

#[test]
fn a_held_reply_is_sent_once_on_approval_and_joins_its_thread() {
    let (cyrus, home) = shop();
    cyrus.login(ANN).add("INBOX", &Mail::new("Question"));
    let id = home.call("list_emails", json!({})).unwrap()["emails"][0]["id"].take();
    let reply = json!({"account_name": "SHOP", "reply_to_id": id, "bcc": "boss@mail.test", "text": "Answer"});
    let held = home.call("send_email", reply.clone()).unwrap();
    assert_eq!((&held["status"], cyrus.relay.envelopes().len()), (&json!("held"), 0));

    home.run(&["outbox", "approve", held["outboxId"].as_str().unwrap(), "--yes"]).ok();

    assert_eq!(home.call("send_email", reply).unwrap()["status"], "sent");
    let [envelope] = &cyrus.relay.envelopes()[..] else { panic!("not sent exactly once") };
    assert_eq!(envelope.to, [BOB, "boss@mail.test"]);
    assert!(!String::from_utf8_lossy(&envelope.data).contains("boss@"));
    assert_eq!(cyrus.login(BOB).subjects("INBOX"), ["Re: Question"]);
    assert_eq!(cyrus.login(ANN).subjects("Sent"), ["Re: Question"]);
    assert!(cyrus.login(ANN).subjects("Drafts").is_empty());
    let thread = home.call("get_thread", json!({"account_name": "SHOP", "email_id": id})).unwrap();
    assert_eq!(subjects(&thread), ["Question", "Re: Question"]);
}

#[test]
fn a_refused_mail_may_be_tried_again_but_one_with_a_lost_answer_is_not() {
    let (cyrus, mut home) = shop();
    let client = home.set("SEND_REAL_EMAILS", true).serve();
    let mail = json!({"account_name": "SHOP", "to": BOB, "subject": "Hi", "text": "Hello", "idempotency_key": "one"});
    cyrus.relay.refuse(&[BOB]);
    client.err("send_email", mail.clone());
    assert!(cyrus.login(ANN).subjects("Drafts").is_empty());

    cyrus.relay.refuse(&[]);
    cyrus.relay.drop_after_next_dot();

    assert_eq!(client.ok("send_email", mail.clone())["status"], "unknown");
    assert_eq!(client.ok("send_email", mail)["status"], "unknown");
    assert_eq!(cyrus.login(BOB).subjects("INBOX"), ["Hi"]);
}

#[test]
fn a_draft_is_sent_and_other_mail_is_never_replaced_by_one() {
    let (cyrus, mut home) = shop();
    cyrus.login(ANN).add("INBOX", &Mail::new("Keep me"));
    let client = home.set("SEND_REAL_EMAILS", true).serve();
    let received = &client.ok("list_emails", json!({}))["emails"][0]["id"];
    let draft = |replaces: &Value| json!({"account_name": "SHOP", "to": BOB, "subject": "Hi", "text": "x", "draft_id": replaces});
    assert_eq!(client.err("save_draft", draft(received))["code"], -32602);

    let id = &client.ok("save_draft", draft(&Value::Null))["id"];
    assert_eq!(client.ok("send_email", json!({"account_name": "SHOP", "draft_id": id}))["status"], "sent");

    let folders = ["INBOX", "Drafts", "Sent"].map(|folder| cyrus.login(ANN).subjects(folder));
    assert_eq!(folders, [vec!["Keep me"], vec![], vec!["Hi"]]);
}

#[test]
fn the_agent_answers_its_mail_once() {
    let (cyrus, mut home) = shop();
    home.set("SEND_REAL_EMAILS", true).set("MANAGER_EMAIL", "boss@mail.test").run(&["agent", "init"]).ok();
    let question = Mail::new("Prisfråga").text("Hej! Vad kostar regel 45x145?").at(jiff::Timestamp::now());
    cyrus.login(ANN).add("INBOX", &question);

    assert_eq!(home.run(&["agent", "--json"]).ok().json()["status"], "sent");
    assert_eq!(home.run(&["agent", "--json"]).ok().stdout, "");

    assert_eq!(cyrus.login(BOB).subjects("INBOX"), ["Re: Prisfråga"]);
    assert!(cyrus.login(ANN).messages("INBOX")[0].has_flag("\\Seen"));
}

#[test]
fn a_reply_marks_its_mail_as_answered() {
    let (cyrus, mut home) = shop();
    cyrus.login(ANN).add("INBOX", &Mail::new("Question"));
    let client = home.set("SEND_REAL_EMAILS", true).serve();
    let id = &client.ok("list_emails", json!({}))["emails"][0]["id"];
    client.ok("send_email", json!({"account_name": "SHOP", "reply_to_id": id, "text": "Answer"}));
    assert!(cyrus.login(ANN).messages("INBOX")[0].has_flag("\\Answered"));
    assert_eq!(client.ok("list_emails", json!({}))["emails"][0]["isAnswered"], true);
}

#[test]
fn quoted_local_parts_reach_jmap_and_gmail_whole() {
    let ((cyrus, mut home), gmail) = (shop(), crate::support::FakeGmail::start());
    let (ann, quoted) = (gmail.user("ann@gmail.test"), r#""bo..ek"@mail.test"#);
    ann.add_account(home.set("SEND_REAL_EMAILS", true), "ANN");
    for name in ["SHOP", "ANN"] {
        let mail = json!({"account_name": name, "to": BOB, "bcc": quoted, "subject": "Hi", "text": "Hello"});
        assert_eq!(home.call("send_email", mail).unwrap()["status"], "sent");
    }
    assert_eq!(cyrus.relay.envelopes()[0].to, [BOB, quoted]);
    assert!(String::from_utf8_lossy(&ann.sent()[0].raw).contains(&format!("Bcc: {quoted}\r\n")));
}

fn shop() -> (Cyrus, Home) {
    let (cyrus, mut home) = (Cyrus::start(), Home::new());
    cyrus.add_jmap_account(&mut home, "SHOP", ANN);
    install_jmap(&home);
    (cyrus, home)
}

fn subjects(page: &Value) -> Vec<&str> {
    column(&page["emails"], "subject")
}
