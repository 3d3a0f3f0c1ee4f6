//! No answer is silently old or incomplete.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{ANN, Office, is_current, subjects};
use crate::support::*;

#[test]
fn with_the_server_gone_the_mirror_answers_and_says_how_old_it_is() {
    let (start, mut office) = (Timestamp::now() - SignedDuration::from_secs(1), Office::new());
    let client = office.serve();
    office.dovecot.stop();
    let old = |tool, arguments: Value| {
        let result = client.ok(tool, arguments);
        let as_of = result["asOf"].as_str().unwrap_or_else(|| panic!("{tool} has no asOf: {result}"));
        assert!((start..Timestamp::now()).contains(&as_of.parse().unwrap()), "{result}");
        assert_mentions(&result["warnings"], "mirror");
        result
    };
    let page = old("list_emails", json!({"fresh": true}));
    assert_eq!(column(&page["emails"], "subject"), ["Offer", "Answer", "Question"]);

    eventually(|| !is_current(&client));
    assert_eq!(old("list_emails", json!({}))["emails"], page["emails"]);
    assert_eq!(column(&old("search_emails", json!({"query": "faktura"}))["emails"], "subject"), ["Question"]);
    assert_eq!(old("get_unread_count", json!({}))["total"], 2);
    let question = json!({"account_name": "ANN", "email_id": page["emails"][2]["id"]});
    assert_eq!(old("get_email_detail", question.clone())["body"], "När kommer fakturan?");
    assert_eq!(column(&old("get_thread", question)["emails"], "subject"), ["Question", "Answer"]);

    office.dovecot.restart();
    office.deliver("INBOX", &Mail::new("Later"));
    eventually(|| subjects(&client, "list_emails", json!({"limit": 1})) == ["Later"]);
    office.assert_right_answers(&client);
}

#[test]
fn what_mailbay_did_shows_in_the_very_next_call_of_any_process() {
    let mut office = Office::new();
    office.home.set("SEND_REAL_EMAILS", true);
    let (follower, other) = (office.serve(), office.serve());
    // Or the follower could hear of the change in time by luck.
    office.link.delay(std::time::Duration::from_millis(20));
    for (actor, reader, subject) in [(&follower, &other, "Offer"), (&other, &follower, "Question")] {
        let newest_in = |client, folder| subjects(client, "list_emails", json!({"folder": folder, "limit": 1}));
        let modify = |action| {
            let found = actor.ok("search_emails", json!({"subject": subject}));
            let ids = column(&found["emails"], "id");
            actor.ok("modify_emails", json!({"account_name": "ANN", "email_ids": ids, "action": action}));
        };
        let unread = |client: &Client| client.ok("get_unread_count", json!({}))["total"].as_u64().unwrap();
        let before = unread(reader);
        modify("mark_read");
        assert_eq!([unread(reader), unread(actor)], [before - 1; 2]);
        modify("archive");
        assert_eq!(reader.ok("search_emails", json!({"subject": subject}))["emails"][0]["folder"], "Archive");
        assert!(!subjects(actor, "list_emails", json!({})).contains(&subject.into()));

        let word = format!("{subject}letter");
        let letter = json!({"account_name": "ANN", "to": "bob@mail.test", "subject": word, "text": "Hej"});
        actor.ok("send_email", letter.clone());
        assert_eq!([newest_in(actor, "sent"), newest_in(reader, "sent")], [[word.as_str()]; 2]);
        actor.ok("save_draft", letter);
        assert_eq!([newest_in(reader, "drafts"), newest_in(actor, "drafts")], [[word.as_str()]; 2]);
    }
}

#[test]
fn fresh_asks_the_server_first() {
    let mut office = Office::new();
    let client = office.serve();
    // Nothing tells of mail in this folder.
    office.deliver("Archive", &Mail::new("First"));
    assert_eq!(subjects(&client, "list_emails", json!({"folder": "archive", "fresh": true})), ["First"]);
    office.deliver("Archive", &Mail::new("Second"));
    assert_eq!(client.ok("get_unread_count", json!({"folder": "archive", "fresh": true}))["total"], 2);
    office.dovecot.login(ANN).create("New");
    office.deliver("New", &Mail::new("Third").text("takstolar"));
    assert_eq!(subjects(&client, "search_emails", json!({"query": "takstolar", "fresh": true})), ["Third"]);
}

#[test]
fn mail_from_before_the_days_that_are_kept_is_still_found() {
    let mut office = Office::new();
    let days_ago = |days: i64| Timestamp::now() - SignedDuration::from_hours(24 * days);
    let old = Mail::new("Old").text("Den gamla fakturan").at(days_ago(400));
    office.deliver("INBOX", &old);
    office.deliver("INBOX", &Mail::new("Re: Old").replying_to(&old).at(days_ago(5)));
    office.deliver("Archive", &Mail::new("Filed").text("Ännu en: fakturan").at(days_ago(31)));
    office.home.set("EMAIL_IMAP_ANN_MIRROR_DAYS", 30);
    let client = office.serve();
    assert_eq!(office.status()["messages"], 4);
    assert_eq!(subjects(&client, "search_emails", json!({"query": "fakturan"})), ["Question", "Filed", "Old"]);
    office.assert_right_answers(&client);
}
