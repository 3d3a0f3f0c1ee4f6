use serde_json::json;

use super::{act, act_with, listed, rogue};
use crate::support::*;

const ALLOW: &str = "mailbay plugin allow rogue";

fn two_accounts(dovecot: &Dovecot, rights: &str) -> Home {
    let mut home = Home::new();
    dovecot.add_account(&mut home, "ANN", "ann@mail.test");
    dovecot.add_account(&mut home, "BOB", "bob@mail.test");
    home.install_plugin_bytes(&rogue(&[&format!("rights={rights}")]), "rogue.wasm");
    home
}

#[test]
fn without_a_grant_every_right_names_the_command() {
    let dovecot = Dovecot::start();
    let home = two_accounts(&dovecot, "read-mail change-mail send-mail model");
    let client = home.serve();
    for tool in ["list_emails", "modify_emails", "send_email"] {
        assert_mentions(&act(&client, "mail", tool).unwrap_err(), ALLOW);
    }
    assert_mentions(&act(&client, "model", "Hello").unwrap_err(), ALLOW);
    assert!(listed(&home, "rogue").starts_with("needs_grant"));
    home.run(&["plugin", "check", "rogue"]).ok().says("misbehave").says("send mail through the outbox");
    home.run(&["plugin", "allow", "rogue"]).failed().says("--yes");
    assert_mentions(&act(&client, "mail", "list_emails").unwrap_err(), ALLOW);

    home.run(&["plugin", "allow", "rogue", "--yes"]).ok().says("ANN (ann@mail.test").says("BOB");
    act(&client, "mail", "list_emails").unwrap();
}

#[test]
fn a_grant_for_one_account_follows_the_mailbox_and_not_its_name() {
    let dovecot = Dovecot::start();
    let mut home = two_accounts(&dovecot, "read-mail");
    home.run(&["plugin", "allow", "rogue", "--account", "ann", "--yes"]).ok();
    let seen = |home: &Home| act(&home.serve(), "mail", "list_accounts").unwrap()["accounts"].clone();
    assert_eq!(column(&seen(&home), "address"), ["ann@mail.test"]);
    assert_mentions(
        &act_with(&home.serve(), "mail", "list_emails", json!({"account_name": "BOB"})).unwrap_err(),
        ALLOW,
    );

    home.set("EMAIL_IMAP_ANN_USER", "bob@mail.test").set("EMAIL_IMAP_BOB_USER", "ann@mail.test");
    assert_eq!(column(&seen(&home), "address"), ["ann@mail.test"]);
}

#[test]
fn a_grant_follows_the_token_of_an_account_that_names_no_user() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    gmail.user("ann@gmail.test").add_account(&mut home, "ONE");
    gmail.user("bob@gmail.test").add_account(&mut home, "TWO");
    home.install_plugin_bytes(&rogue(&["rights=read-mail"]), "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--account", "ONE", "--yes"]).ok();

    let names = ["EMAIL_GMAIL_ONE_REFRESH_TOKEN", "EMAIL_GMAIL_TWO_REFRESH_TOKEN"];
    let [anns, bobs] = names.map(|name| home.settings()[name].clone());
    home.set(names[0], bobs).set(names[1], anns);
    let seen = act(&home.serve(), "mail", "list_accounts").unwrap();
    assert_eq!(column(&seen["accounts"], "address"), ["ann@gmail.test"]);
}

#[test]
fn a_workflows_mail_obeys_the_outbox() {
    let dovecot = Dovecot::with().submission().start();
    let mut home = two_accounts(&dovecot, "read-mail change-mail send-mail model");
    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    let send = |home: &Home, to: &str| {
        act_with(&home.serve(), "mail", "send_email", json!({"account_name": "ANN", "to": to, "text": "Hej"}))
    };
    let held = send(&home, "a@mail.test").unwrap();
    assert_eq!(held["status"], "held");
    home.run(&["outbox", "show", held["outboxId"].as_str().unwrap()]).says("plugin rogue");

    home.set("SEND_REAL_EMAILS", true)
        .set("MAILBAY_ALLOWED_RECIPIENTS", "*@mail.test")
        .set("MAILBAY_SENDS_PER_HOUR", 1);
    let statuses = ["b@other.test", "b@mail.test", "c@mail.test"].map(|to| send(&home, to).unwrap()["status"].clone());
    assert_eq!(statuses, ["held", "sent", "held"]);
    assert_mentions(&send(home.set("MAILBAY_READ_ONLY", true), "d@mail.test").unwrap_err(), "read-only");
    assert_eq!(dovecot.relay().envelopes().len(), 1);
}

#[test]
fn the_host_adds_a_token_for_the_granted_origin_alone() {
    let (service, other, mut home) = (FakeGmail::start(), FakeGmail::start(), Home::demo());
    home.set("MAILBAY_PLUGIN_ROGUE_TOKEN", PASSWORD);
    home.install_plugin_bytes(&rogue(&[&format!("origin={}", service.url())]), "rogue.wasm");
    let client = home.serve();
    let url = |server: &FakeGmail| format!("{}/gmail/v1/users/me/profile", server.url());
    assert_mentions(&act(&client, "http", &url(&service)).unwrap_err(), ALLOW);

    home.run(&["plugin", "allow", "rogue", "--yes"]).ok().says(service.url());
    act(&client, "http", &url(&service)).unwrap();
    assert_eq!(service.requests()[0].authorization, Some(format!("Bearer {PASSWORD}")));
    assert_mentions(&act(&client, "http", &url(&other)).unwrap_err(), "not allowed to call");
    service.inject("/profile", Fault::Redirect(url(&other)), 1);
    assert_mentions(&act(&client, "http", &url(&service)).unwrap_err(), "another origin");
    assert!(other.requests().is_empty());
}

#[test]
fn a_provider_serves_only_the_accounts_that_it_is_allowed() {
    let mut home = Home::new();
    for name in ["A", "B"] {
        home.set(format!("EMAIL_ROGUE_{name}_HOST"), "127.0.0.1").set(format!("EMAIL_ROGUE_{name}_USER"), name);
    }
    home.install_plugin(&guests::build("rogue-provider"), "rogue.wasm");
    let client = home.serve();
    assert_mentions(&client.err("get_unread_count", json!({"account_name": "A"})), ALLOW);

    home.run(&["plugin", "allow", "rogue", "--account", "A", "--yes"]).ok();
    let counts = client.ok("get_unread_count", json!({}));
    assert_eq!(column(&counts["accounts"], "accountName"), ["A"]);
    assert_mentions(&counts["errors"][0], ALLOW);
}

#[test]
fn a_version_that_asks_for_more_waits_while_the_old_one_serves() {
    let dovecot = Dovecot::start();
    let home = two_accounts(&dovecot, "read-mail");
    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    let client = home.serve();
    home.install_plugin_bytes(&rogue(&["rights=read-mail change-mail send-mail model"]), "rogue.wasm");
    eventually(|| client.log().contains("needs_grant"));
    assert_mentions(&act(&client, "mail", "send_email").unwrap_err(), "once its manifest asks");
    act(&client, "mail", "list_emails").unwrap();

    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    assert_mentions(&act(&client, "mail", "send_email").unwrap_err(), "account_name");
}

#[test]
fn a_file_with_a_built_in_name_waits_for_a_grant_and_can_be_removed() {
    let home = Home::demo();
    home.install_plugin_bytes(&rogue(&["name=triage"]), "mine.wasm");
    let client = home.serve();
    let offers = |tool: &str| client.tool_names().contains(&tool.into());
    assert!(offers("skip_email") && !offers("misbehave"));

    home.run(&["plugin", "allow", "triage", "--yes"]).ok().says("take the place of the built-in");
    assert!(!offers("skip_email") && offers("misbehave"));
    home.run(&["plugin", "remove", "triage"]).ok();
    assert!(offers("skip_email") && !home.path().join("plugins/mine.wasm").exists());
}
