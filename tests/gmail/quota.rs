//! What calls cost, and what happens when Gmail refuses them.

use std::time::Duration;

use serde_json::json;

use super::{Fixture, anns, assert_mentions, subjects};
use crate::support::Mail;
use crate::support::gmail::Fault;

#[test]
fn a_first_list_is_cheap_and_a_second_nearly_free() {
    let fixture = Fixture::new();
    let Fixture { gmail, ann, home } = &fixture;
    let ids = fixture.fill(40);
    ann.add(&Mail::new("Plan").attach("plan.pdf", "application/pdf", "%PDF"));
    let client = home.serve();
    gmail.answer_in_waves(Duration::from_millis(400));
    assert_eq!(subjects(&client.ok("list_emails", json!({}))).len(), 20);
    // The token, the ids and the headers.
    assert_eq!((gmail.units(), gmail.round_trips()), (420, 3), "{:#?}", gmail.requests());

    gmail.answer_in_waves(Duration::ZERO);
    gmail.forget_requests();
    let again = client.ok("list_emails", json!({}));
    assert_eq!((gmail.units(), &again["emails"][0]["hasAttachments"]), (15, &json!(true)));

    gmail.forget_requests();
    ann.set_labels(&ids[39], &["INBOX", "STARRED"]);
    ann.add(&Mail::new("Fresh"));
    let changed = client.ok("list_emails", json!({}));
    assert_eq!(subjects(&changed)[..4], ["Fresh", "Plan", "Mail 39", "Mail 38"]);
    assert_eq!(json!([changed["emails"][2]["isUnread"], changed["emails"][3]["isUnread"]]), json!([false, true]));
    assert_eq!(changed["emails"][2]["isFlagged"], true);
    assert_eq!(gmail.units(), 35);
}

#[test]
fn other_calls_cost_what_the_docs_say() {
    let fixture = Fixture::new();
    let mail = json!({"email_id": fixture.fill(1)[0]});
    let client = fixture.home.serve();
    client.ok("list_emails", json!({}));
    client.ok("test_connection", anns(json!({})));
    let calls = [
        ("get_unread_count", json!({}), 1),
        ("get_email_detail", mail.clone(), 60),
        ("get_email_detail", mail.clone(), 20),
        ("get_thread", mail, 120),
        ("send_email", json!({"to": "bob@gmail.test", "subject": "Hi", "text": "Hi."}), 120),
    ];
    for (tool, arguments, units) in calls {
        fixture.gmail.forget_requests();
        client.ok(tool, anns(arguments));
        assert_eq!(fixture.gmail.units(), units, "{tool}");
    }
}

#[test]
fn a_workflow_finds_the_oldest_unread_mail_without_fetching_the_rest() {
    let fixture = Fixture::new();
    fixture.fill(520);
    fixture.home.run(&["agent", "init"]).ok();
    let unread = fixture.home.call("get_unread_emails", json!({"limit": 2})).unwrap();
    assert_eq!(subjects(&unread), ["Mail 0", "Mail 1"]);
    assert!(fixture.gmail.units() < 1000, "{:#?}", fixture.gmail.requests());
}

#[test]
fn only_the_refused_items_are_tried_again() {
    let fixture = Fixture::new();
    let ids = fixture.fill(6);
    let faults = [(429, "rateLimitExceeded"), (403, "userRateLimitExceeded"), (503, "backendError")];
    for (id, (status, reason)) in ids.iter().zip(faults) {
        fixture.gmail.inject(id, Fault::Refuse(status, reason), 1);
    }
    let page = fixture.home.call("list_emails", json!({})).unwrap();
    assert_eq!((subjects(&page).len(), page.get("warnings")), (6, None));
    assert_eq!(ids.iter().map(|id| fixture.gmail.count(id)).collect::<Vec<_>>(), [2, 2, 2, 1, 1, 1]);
}

#[test]
fn what_is_still_missing_is_reported() {
    let mut fixture = Fixture::new();
    let ids = fixture.fill(3);
    fixture.gmail.inject(&ids[1], Fault::Refuse(429, "rateLimitExceeded"), usize::MAX);
    let client = fixture.home.set("MAILBAY_TIMEOUT", 8).serve();
    let page = client.ok("list_emails", json!({}));
    assert_eq!(subjects(&page), ["Mail 2", "Mail 0"]);
    assert_mentions(&page["warnings"], "1 of the matching mails could not be fetched");

    fixture.gmail.clear_faults();
    assert_eq!(subjects(&client.ok("list_emails", json!({}))).len(), 3);
}

#[test]
fn a_refusal_that_will_not_pass_is_not_retried() {
    let Fixture { gmail, home, .. } = Fixture::new();
    gmail.inject("GET /labels", Fault::Refuse(403, "dailyLimitExceeded"), usize::MAX);
    assert_mentions(&home.call("get_unread_count", anns(json!({}))).unwrap_err(), "quota for the day");
    assert_eq!(gmail.count("GET /labels"), 1);
}

#[test]
fn the_minutes_quota_is_never_overrun() {
    let mut fixture = Fixture::new();
    let ids = fixture.fill(30);
    fixture.gmail.set_quota(300);
    let client = fixture.home.set("EMAIL_GMAIL_ANN_QUOTA_PER_MINUTE", 300).set("MAILBAY_TIMEOUT", 10).serve();
    let page = client.ok("list_emails", json!({}));
    assert_eq!(subjects(&page).len(), 14);
    assert_mentions(&page["warnings"], "6 of the matching mails");
    let error = client.err("get_email_detail", anns(json!({"email_id": ids[29]})));
    assert_mentions(&error["data"]["suggestion"], "Try again in");
    assert!(fixture.gmail.requests().iter().all(|seen| !seen.over_quota));
}

#[test]
fn processes_and_names_of_one_mailbox_share_its_quota() {
    let mut fixture = Fixture::new();
    fixture.fill(10);
    fixture.gmail.set_quota(300);
    fixture.ann.add_account(&mut fixture.home, "TWIN");
    for name in ["ANN", "TWIN"] {
        fixture.home.set(format!("EMAIL_GMAIL_{name}_QUOTA_PER_MINUTE"), 300);
        fixture.home.set(format!("EMAIL_GMAIL_{name}_ADDRESS"), &fixture.ann.address);
    }
    let list = |name| fixture.home.call("list_emails", json!({"account_name": name})).unwrap();
    assert_eq!((subjects(&list("ANN")).len(), subjects(&list("TWIN")).len()), (10, 3));
    let mail = anns(json!({"to": "bob@gmail.test", "subject": "Hi", "text": "Hi."}));
    let waiting = fixture.home.set("MAILBAY_TIMEOUT", 3).serve().ok("send_email", mail);
    assert_eq!((&waiting["status"], fixture.gmail.count("/send")), (&json!("sending"), 0));
    assert!(fixture.gmail.requests().iter().all(|seen| !seen.over_quota));
}

#[test]
fn a_time_to_retry_after_is_waited_for_or_reported() {
    let fixture = Fixture::new();
    let ids = fixture.fill(2);
    let client = fixture.home.serve();
    let refuse_for = |seconds| {
        let moment = jiff::Timestamp::now() + Duration::from_secs(seconds);
        let message = format!("User-rate limit exceeded.  Retry after {moment:.3}");
        fixture.gmail.inject(&ids[0], Fault::Answer(429, json!({"error": {"message": message}})), 1);
        moment
    };
    refuse_for(950);
    fixture.gmail.inject(&ids[1], Fault::Refuse(503, "backendError"), 1);
    let page = client.ok("list_emails", anns(json!({})));
    assert_eq!((subjects(&page), fixture.gmail.count(&ids[0])), (vec!["Mail 1"], 1));
    assert_mentions(&page["warnings"], "Try again in 9");

    let moment = refuse_for(3);
    assert_eq!(subjects(&client.ok("list_emails", anns(json!({})))).len(), 2);
    assert!(jiff::Timestamp::now() > moment);
}

#[test]
fn fewer_requests_go_at_once_when_gmail_finds_them_too_many() {
    let fixture = Fixture::new();
    fixture.fill(30);
    fixture.gmail.limit_concurrency(4);
    fixture.gmail.answer_in_waves(Duration::from_millis(100));
    let page = fixture.home.call("list_emails", anns(json!({"limit": 30}))).unwrap();
    assert_eq!((subjects(&page).len(), page.get("warnings")), (30, None));
    assert!(fixture.gmail.count("format=metadata") < 60, "{}", fixture.gmail.count("format=metadata"));
}
