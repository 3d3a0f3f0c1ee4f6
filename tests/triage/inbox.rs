//! The agent runs the inbox, and answers each mail once.

use std::collections::BTreeSet;

use serde_json::json;

use super::*;
use crate::http::server::Server as HttpServer;
use crate::support::{FakeGmail, column, eventually};

fn every_kind() -> [Mail; 7] {
    [
        price_question("ada"),
        complaint("bo"),
        threat("cy"),
        from("di", "Möte", "Kan vi ses på tisdag kl 10?"),
        from("ed", "Estimate", "We plan to build a deck of 20 sqm. Could you work out the materials?"),
        from("fi", "Job application", "Please find my CV attached."),
        from("gu", "Hm", "Blue, I think."),
    ]
}

#[test]
fn the_demo_shows_every_category_an_escalation_and_held_replies() {
    let home = Home::demo();
    let output = home.run(&["agent"]).ok().says("manager's notice held").says("--demo outbox review");
    for category in ["support", "sales", "estimate", "meeting", "other"] {
        assert!(output.stdout.contains(&format!(" {category} ")), "no {category} in:\n{}", output.stdout);
    }
    let outbox = home.run(&["outbox", "list", "--json"]).ok().json();
    assert_eq!(BTreeSet::from_iter(column(&outbox["items"], "status")), ["held"].into());
    home.run(&["agent"]).ok().says("No mail is waiting");
}

#[test]
fn each_decided_customer_gets_one_threaded_reply_and_the_manager_one_notice() {
    let mut shop = Shop::open();
    let mails = every_kind();
    mails.iter().for_each(|mail| shop.receive(mail));

    let outcomes = shop.pass();
    let categories: Value = outcomes.iter().map(|outcome| outcome["category"].clone()).collect();
    assert_eq!(categories, json!(["sales", "support", "support", "meeting", "estimate", "other", null]));
    assert_eq!(statuses(&outcomes), ["sent", "sent", "sent", "sent", "sent", "skipped", "skipped"]);
    assert_eq!(outcomes[2]["actions"], json!(["notify_manager", "handle_support_email"]));
    assert_eq!(shop.recipients(), ["ada", "bo", "boss", "cy", "di", "ed"].map(|name| format!("{name}@mail.test")));

    let (notices, replies): (Vec<_>, Vec<_>) = shop.sent().into_iter().partition(|mail| mail.to == [MANAGER]);
    for (reply, original) in replies.iter().zip(&mails) {
        let reply = parsed(&reply.data);
        assert_eq!(reply.in_reply_to().as_text(), Some(original.message_id.as_str()));
        assert_eq!(reply.header_raw("Auto-Submitted").unwrap().trim(), "auto-replied");
    }
    assert_eq!(parsed(&notices[0].data).header_raw("Auto-Submitted").unwrap().trim(), "auto-generated");
    for words in ["cy@mail.test", "Refund now", "I will call my lawyer"] {
        assert!(shop.texts_to(MANAGER)[0].contains(words), "{words}");
    }
    assert!(shop.texts_to("ada@mail.test")[0].contains("Regel C24 45x145: 44,90 kr/m"));
    assert!(shop.texts_to("di@mail.test")[0].contains("tisdag kl 10"));
    assert_eq!(shop.unread(), ["Estimate", "Job application", "Hm"]);
}

#[test]
fn mail_that_is_marked_unread_or_moved_back_is_not_answered_again() {
    let mut shop = Shop::open();
    shop.receive(&threat("cy"));
    shop.pass();
    for command in ["SELECT INBOX", "STORE 1 -FLAGS (\\Seen)", "MOVE 1 Archive", "SELECT Archive", "MOVE 1 INBOX"] {
        shop.inbox.command(command);
    }
    assert_eq!((shop.unread().len(), shop.pass().len()), (1, 0));

    let client = shop.home.serve();
    let id = client.ok("list_emails", json!({}))["emails"][0]["id"].take();
    let arguments = json!({"email_id": id, "from_email": "", "subject": "", "body": "", "email_type": "support"});
    for tool in ["notify_manager", "handle_meeting_email"] {
        assert_eq!(client.ok(tool, arguments.clone())["status"], "sent");
    }
    assert_eq!(shop.recipients(), [MANAGER, "cy@mail.test"]);
}

#[test]
fn two_agents_at_once_send_each_mail_once() {
    let mut shop = Shop::open();
    (0..6).for_each(|number| shop.receive(&threat(&format!("c{number}"))));
    for mut agent in [start_agent(&shop.home, &[]), start_agent(&shop.home, &[])] {
        assert!(agent.wait().unwrap().success(), "{}", agent_log(&shop.home));
    }
    assert_eq!((shop.texts_to(MANAGER).len(), BTreeSet::from_iter(shop.recipients()).len()), (6, 7));
    assert_eq!(shop.sent().len(), 12);
}

#[test]
fn a_kill_in_the_middle_of_a_send_repeats_nothing_and_loses_no_other_mail() {
    let mut shop = Shop::open();
    shop.receive(&threat("cy"));
    shop.receive(&price_question("ada"));
    shop.server.relay().hold_answers(true);
    let mut agent = start_agent(&shop.home, &[]);
    eventually(|| shop.sent().len() == 1);
    let threads = fs::read_dir(format!("/proc/{}/task", agent.id())).unwrap();
    let server: String =
        threads.flat_map(|thread| fs::read_to_string(thread.unwrap().path().join("children"))).collect();
    agent.kill().unwrap();
    agent.wait().unwrap();
    Output::of(std::process::Command::new("sh").args(["-c", &format!("kill -9 {server}")]), b"").ok();
    shop.server.relay().hold_answers(false);

    let outcomes = shop.pass();
    assert_eq!((statuses(&outcomes), &outcomes[0]["notice"]), (vec!["sent", "sent"], &json!("unknown")));
    assert_eq!(shop.recipients(), [MANAGER, "cy@mail.test", "ada@mail.test"]);
}

#[test]
fn by_default_replies_are_held_and_mail_is_read_once_its_reply_is_approved() {
    let mut shop = Shop::open();
    shop.home.unset("SEND_REAL_EMAILS");
    shop.receive(&price_question("ada"));
    assert_eq!(statuses(&shop.pass()), ["held"]);
    assert_eq!((shop.pass().len(), shop.sent().len(), shop.unread().len()), (0, 0, 1));

    let outbox = shop.home.run(&["outbox", "list", "--json"]).json();
    shop.home.run(&["outbox", "approve", column(&outbox["items"], "id")[0], "--yes"]).ok();
    assert_eq!((shop.sent().len(), shop.unread().len()), (1, 0));
}

#[test]
fn the_reply_to_high_priority_mail_can_be_held() {
    let mut shop = Shop::open();
    edit_business(&shop.home, "hold_reply = false", "hold_reply = true");
    shop.receive(&threat("cy"));
    shop.receive(&complaint("bo"));
    assert_eq!(statuses(&shop.pass()), ["held", "sent"]);
    assert_eq!(shop.recipients(), [MANAGER, "bo@mail.test"]);
}

#[test]
fn mail_read_on_another_device_is_taken_in_on_request_unless_it_was_answered() {
    let mut shop = Shop::open();
    let answered = price_question("bo").seen();
    shop.receive(&price_question("ada").seen());
    shop.receive(&answered);
    shop.inbox.add("Sent", &Mail::new("Re: Pris").from(SHOP).to("bo@mail.test").replying_to(&answered));
    assert!(shop.pass().is_empty());
    edit_business(&shop.home, "include_read = false", "include_read = true");
    shop.pass();
    assert_eq!(shop.recipients(), ["ada@mail.test"]);
}

#[test]
fn gmail_is_served_the_same_way() {
    let gmail = FakeGmail::start();
    let (user, mut home) = (gmail.user(SHOP), Home::new());
    user.add_account(&mut home, "SHOP");
    set_up(&mut home);
    let ids = every_kind().map(|mail| user.add(&mail));

    home.run(&["agent"]).ok();
    assert_eq!((user.sent().len(), user.labelled("UNREAD").len()), (6, 3));
    assert_eq!(user.sent()[0].thread_id, user.message(&ids[0]).thread_id);

    ids.iter().for_each(|id| user.set_labels(id, &["INBOX", "UNREAD"]));
    gmail.forget_requests();
    home.run(&["agent"]).ok().says("No mail is waiting");
    assert_eq!((user.sent().len(), gmail.count("/messages/")), (6, 0), "handled mail costs no quota");
}

#[test]
fn the_agent_says_what_it_lacks() {
    let mut home = Home::new();
    home.run(&["agent", "--loop"]).failed().says("mailbay agent init");
    home.run(&["agent", "init"]).ok().says("business.toml");
    home.run(&["agent"]).failed().says("account add");
    home.set("USE_GMAIL", false).run(&["agent"]).ok().says("--demo outbox review");

    let server = Dovecot::start();
    server.add_account(&mut home, "SHOP", SHOP);
    server.add_account(&mut home, "OWN", MANAGER);
    home.run(&["agent"]).failed().says("USE_GMAIL");
    home.unset("USE_GMAIL").run(&["agent"]).failed().says("SENDER_EMAIL");
    server.login(SHOP).add("INBOX", &threat("cy"));
    home.set("SENDER_EMAIL", "Shop@mail.test").run(&["agent"]).failed().says("MANAGER_EMAIL");
}

#[test]
fn the_agent_can_use_a_server_at_a_url() {
    let mut shop = Shop::open();
    shop.receive(&price_question("ada"));
    let token = "a-long-and-random-token-for-the-tests";
    let server = HttpServer::start(shop.home.set("MCP_HTTP_TOKEN", token));
    let (url, mut elsewhere) = (format!("http://localhost:{}/mcp", server.port), Home::new());
    elsewhere.run(&["agent", "--url", &url]).failed().says("MCP_HTTP_TOKEN");
    elsewhere.set("MCP_HTTP_TOKEN", token).run(&["agent", "--url", &url]).ok().says("1 sent");
    assert_eq!(shop.recipients(), ["ada@mail.test"]);
}
