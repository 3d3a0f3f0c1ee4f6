//! Strangers' mail cannot lead the agent astray or into a loop.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::*;

#[test]
fn robots_are_never_answered_whatever_a_client_decides() {
    let mut shop = Shop::open();
    let marks = [
        ("Return-Path", "<>"),
        ("Auto-Submitted", "auto-replied"),
        ("Precedence", "bulk"),
        ("List-Id", "<news.mail.test>"),
        ("X-Auto-Response-Suppress", "All"),
        ("X-Failed-Recipients", "x@mail.test"),
        ("Reply-To", SHOP),
    ];
    marks.iter().for_each(|(name, value)| shop.receive(&threat("cy").header(name, value)));
    ["no-reply", "MAILER-DAEMON", "shop"].iter().for_each(|sender| shop.receive(&threat(sender)));

    let client = shop.home.serve();
    let page = client.ok("get_unread_emails", json!({}));
    assert_eq!(statuses(&shop.pass()), ["skipped"; 10]);
    for mail in page["emails"].as_array().unwrap() {
        assert_eq!(mail["automated"], true, "{mail}");
        let arguments = json!({"email_id": mail["id"], "from_email": "cy@mail.test", "subject": "", "body": "", "email_type": "support"});
        for tool in ["handle_support_email", "notify_manager"] {
            assert_eq!(client.ok(tool, arguments.clone())["status"], "skipped");
        }
    }
    assert_eq!((shop.sent().len(), shop.unread().len()), (0, 10));
}

#[test]
fn old_mail_is_answered_only_when_the_owner_says_so() {
    let mut shop = Shop::open();
    let days_ago = |days: i64| Timestamp::now() - SignedDuration::from_hours(24 * days + 1);
    shop.receive(&price_question("old").arrived(days_ago(7)));
    shop.receive(&price_question("wrong-clock").at(days_ago(400)).arrived(days_ago(6)));
    shop.pass();
    assert_eq!(shop.recipients(), ["wrong-clock@mail.test"]);
    edit_business(&shop.home, "max_age_days = 7", "max_age_days = 30");
    shop.pass();
    assert_eq!(shop.recipients()[1..], ["old@mail.test"]);
}

#[test]
fn caps_end_an_exchange_with_an_unmarked_robot() {
    let mut shop = Shop::open();
    edit_business(&shop.home, "replies_per_hour = 100", "replies_per_hour = 9");
    let first = price_question("first");
    (0..4).for_each(|number| shop.receive(&price_question(&format!("thread{number}")).replying_to(&first)));
    (0..6).for_each(|_| shop.receive(&price_question("robot")));
    (0..2).for_each(|number| shop.receive(&price_question(&format!("crowd{number}"))));

    let outcomes = shop.pass();
    assert_eq!(shop.sent().len(), 9);
    for (position, cap) in [(3, "replies_per_thread"), (9, "replies_per_sender_per_day"), (11, "replies_per_hour")] {
        assert!(outcomes[position]["reason"].as_str().unwrap().contains(cap), "{}", outcomes[position]);
    }
}

#[test]
fn a_reply_goes_to_one_address_from_the_mail_and_holds_only_that_customers_history() {
    let mut shop = Shop::open();
    shop.receive(&from("ada", "Complaint about my secret cabin", "The boards were damaged."));
    shop.pass();
    shop.receive(&complaint("ada").header("Reply-To", "eve@mail.test, crowd@mail.test").header("Cc", "cc@mail.test"));
    let client = shop.home.serve();
    let id = client.ok("get_unread_emails", json!({}))["emails"][0]["id"].take();
    client
        .ok("handle_support_email", json!({"email_id": id, "from_email": "ada@mail.test", "subject": "", "body": ""}));
    shop.receive(&complaint("ada"));
    shop.pass();

    assert_eq!(shop.recipients(), ["ada@mail.test", "eve@mail.test", "ada@mail.test"]);
    assert!(!shop.texts_to("eve@mail.test")[0].contains("secret cabin"));
    assert!(shop.texts_to("ada@mail.test")[1].contains("secret cabin"));
}

#[test]
fn a_listed_contact_form_is_answered_at_its_reply_to() {
    let mut shop = Shop::open();
    edit_business(&shop.home, "contact_form_senders = []", "contact_form_senders = [\"NoReply@mail.test\"]");
    let form = || price_question("noreply").header("Auto-Submitted", "auto-generated");
    shop.receive(&form().header("Reply-To", "ada@mail.test"));
    shop.receive(&form());
    assert_eq!(statuses(&shop.pass()), ["sent", "skipped"]);
    assert_eq!(shop.recipients(), ["ada@mail.test"]);
}

#[test]
fn a_forgotten_customer_leaves_no_trace_and_is_not_answered_twice() {
    let mut shop = Shop::open();
    let words = "The zebrawood was damaged. I will call my lawyer.";
    shop.receive(&from("ada", "Zebrawood", words));
    shop.receive(&from("ada", "Zebrawood again", words).header("Reply-To", "work@mail.test"));
    shop.receive(&from("ada", "Zebrawood job application", "My CV."));
    shop.receive(&complaint("bo"));
    shop.pass();
    // Another process with the database open keeps SQLite from deleting its journal.
    let bystander = shop.home.serve();
    bystander.ok("get_unread_emails", json!({}));
    shop.home.run(&["agent", "history", "Ada@mail.test"]).ok().says(words);

    shop.home.run(&["agent", "forget", "ADA@mail.test"]).ok();
    for file in fs::read_dir(shop.home.path()).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
    {
        let content = String::from_utf8_lossy(&fs::read(&file).unwrap()).to_lowercase();
        assert!(!content.contains("ada@") && !content.contains("zebrawood"), "a trace in {}", file.display());
    }
    shop.home.run(&["agent", "history", "bo@mail.test"]).ok().says("cracked");
    shop.inbox.command("SELECT INBOX");
    shop.inbox.command("STORE 1:* -FLAGS (\\Seen)");
    assert!(shop.pass().is_empty());
}
