//! What keeps the tools easy and safe for a model.

use serde_json::json;

use crate::sandbox::{act, rogue};
use crate::support::*;

const ANN: &str = "ann@mail.test";

#[test]
fn one_call_tells_what_needs_me_and_one_who_has_not_answered() {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    dovecot.add_account(&mut home, "ANN", ANN);
    home.set("EMAIL_IMAP_ANN_ALIASES", "shop@mail.test").set("MAILBAY_MIRROR", true);
    let mut imap = dovecot.login(ANN);
    for (subject, from, to) in [
        ("to the alias", "bob@mail.test", "shop+order@mail.test"),
        ("to others", "bob@mail.test", "eve@mail.test"),
        ("from the alias", "shop@mail.test", "bob@mail.test"),
        ("a note to myself", ANN, "shop@mail.test"),
    ] {
        imap.add("INBOX", &Mail::new(subject).from(from).to(to));
    }
    home.run(&["sync"]).ok();

    for (whom, subject) in [("me", "to the alias"), ("them", "from the alias")] {
        assert_eq!(
            column(&home.call("search_emails", json!({"awaiting": whom})).unwrap()["emails"], "subject"),
            [subject]
        );
    }
}

#[test]
fn a_thread_can_be_cut_to_its_newest_mails() {
    let mut home = Home::demo();
    for is_mirrored in [false, true] {
        home.set("MAILBAY_MIRROR", is_mirrored).run(&["sync"]).ok();

        let thread = home.call("get_thread", json!({"account_name": "DEMO", "email_id": "order", "limit": 2})).unwrap();

        assert_eq!(column(&thread["emails"], "id"), ["order-answer", "order-thanks"]);
        assert_mentions(&thread["warnings"], "1 oldest");
    }
}

#[test]
fn the_prompts_name_only_tools_that_are_offered() {
    let (mut home, call) = (Home::demo(), regex::Regex::new(r"[cC]all (\w+)").unwrap());
    for (is_read_only, expected) in [(false, &["morning_briefing", "inbox_cleanup"][..]), (true, &["morning_briefing"])]
    {
        let client = home.set("MAILBAY_READ_ONLY", is_read_only).serve();
        let listed = client.request("prompts/list", json!({})).unwrap();
        assert!(column(&listed["prompts"], "name").ends_with(expected), "{listed}");
        for name in expected {
            let text = client.request("prompts/get", json!({"name": name})).unwrap()["messages"][0]["content"]["text"]
                .to_string();
            let called: Vec<_> = call.captures_iter(&text).map(|it| it[1].to_owned()).collect();
            assert!(!called.is_empty() && called.iter().all(|tool| client.tool_names().contains(tool)), "{called:?}");
        }
    }
}

#[test]
fn read_only_mode_hides_and_refuses_the_tools_that_change_or_send() {
    let mut home = Home::demo();
    let client = home.set("MAILBAY_READ_ONLY", true).serve();

    for tool in ["manage_folder", "unsubscribe", "respond_to_invitation", "modify_emails"] {
        assert!(!client.tool_names().contains(&tool.into()));
        assert_mentions(&client.err(tool, json!({})), "MAILBAY_READ_ONLY");
    }
    assert!(["count_emails", "find_contacts"].iter().all(|tool| client.tool_names().contains(&(*tool).into())));
}

#[test]
fn a_workflow_needs_every_right_that_a_tool_uses() {
    let needs = [
        ("count_emails", &["read-mail"][..]),
        ("find_contacts", &["read-mail"]),
        ("manage_folder", &["change-mail"]),
        ("unsubscribe", &["read-mail", "send-mail"]),
        ("respond_to_invitation", &["read-mail", "send-mail"]),
    ];
    for rights in ["read-mail", "change-mail", "send-mail", "read-mail send-mail"] {
        let home = Home::demo();
        home.install_plugin_bytes(&rogue(&[&format!("rights={rights}")]), "rogue.wasm");
        home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
        let client = home.serve();
        for (tool, needed) in needs {
            // With no arguments, a call that is allowed gets as far as to complain of them.
            let is_allowed = act(&client, "mail", tool).unwrap_err().to_string().contains("Bad arguments");
            assert_eq!(is_allowed, needed.iter().all(|right| rights.contains(right)), "{tool} with {rights}");
        }
    }
}
