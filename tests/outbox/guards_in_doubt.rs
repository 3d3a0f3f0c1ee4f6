//! When mailbay cannot tell whether it may send, it holds.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;

use super::{BOB, Office, letter};
use crate::support::limits::limit;
use crate::support::*;

#[test]
fn while_the_file_is_refused_mail_is_held_and_nothing_is_changed() {
    let office = Office::holding();
    let id = office.receive(&Mail::new("Hej"));
    office.home.write(".env", "SEND_REAL_EMAILS=true\n");
    let client = office.home.serve();
    assert_eq!(client.ok("send_email", letter(json!({"text": "1"})))["status"], "sent");

    office.home.write(".env", "SEND_REAL_EMAILS=true\nMAILBAY_SENDS_PER_HOUR=few\n");
    let held = client.ok("send_email", letter(json!({"text": "2"})));
    assert_eq!(held["status"], "held");
    assert_mentions(&held["reason"], "MAILBAY_SENDS_PER_HOUR (line 2");
    let flag = json!({"account_name": "ANN", "email_ids": [id], "action": "flag"});
    assert_mentions(&client.err("modify_emails", flag.clone()), "MAILBAY_SENDS_PER_HOUR (line 2");
    client.ok("list_emails", json!({}));

    office.home.write(".env", "SEND_REAL_EMAILS=true\n");
    client.ok("modify_emails", flag);
    assert_eq!(client.ok("send_email", letter(json!({"text": "3"})))["status"], "sent");
    assert_eq!(office.delivered(), 2);
}

#[test]
fn a_file_that_could_not_be_read_is_read_again_though_it_is_unchanged() {
    let office = Office::holding();
    let client = office.home.serve();
    limit(&client, "--nofile=0:");
    office.home.write(".env", "SEND_REAL_EMAILS=true\n");
    assert_mentions(&client.err("save_draft", letter(json!({}))), "Cannot read");
    limit(&client, "--nofile=1024:");
    assert_eq!(client.ok("send_email", letter(json!({"text": "2"})))["status"], "sent");
}

#[test]
fn a_list_may_be_typed_with_spaces() {
    let office = Office::sending();
    for (number, list) in ["a@mail.test, bob@mail.test # ours", "a@mail.test bob@mail.test"].into_iter().enumerate() {
        office.home.write(".env", format!("MAILBAY_ALLOWED_RECIPIENTS={list}\n"));
        assert_eq!(office.send(json!({"text": number.to_string()})).unwrap()["status"], "sent");
        assert_eq!(office.send(json!({"to": format!("cy{number}@mail.test")})).unwrap()["status"], "held");
    }
}

#[test]
fn a_file_that_is_being_written_lifts_no_guard_and_loses_no_account() {
    let mut office = Office::holding();
    let accounts: Vec<_> = office.home.settings().keys().filter(|name| name.starts_with("EMAIL_")).cloned().collect();
    let lines = accounts.iter().map(|name| format!("{name}={}\n", office.home.settings()[name])).collect::<String>();
    let whole = format!("SEND_REAL_EMAILS=true\n{lines}MAILBAY_ALLOWED_RECIPIENTS=*@ours.test\n");
    for name in &accounts {
        office.home.unset(name);
    }
    let file = office.home.write(".env", &whole);
    let (client, is_done) = (office.home.serve(), AtomicBool::new(false));
    let answers: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut rng = fastrand::Rng::with_seed(1);
            while !is_done.load(Ordering::Relaxed) {
                let (start, rest) = whole.as_bytes().split_at(rng.usize(..whole.len()));
                let mut file = std::fs::File::create(&file).unwrap();
                file.write_all(start).unwrap();
                std::thread::sleep(Duration::from_millis(5));
                file.write_all(rest).unwrap();
            }
        });
        let send = |number: u32| client.call("send_email", letter(json!({"text": number.to_string()})));
        let answers = (0..60).map(send).collect();
        is_done.store(true, Ordering::Relaxed);
        answers
    });
    answers.into_iter().for_each(|answer| assert_eq!(answer.unwrap()["status"], "held"));
    assert_eq!(office.delivered(), 0);
}

#[test]
fn a_near_miss_of_a_guard_holds_all_mail_and_doctor_says_so() {
    let mut office = Office::sending();
    office.home.run(&["doctor"]).ok().says("sending: mail is not held");
    for (line, guard) in [
        ("MAILBAY_READONLY=true", "MAILBAY_READ_ONLY"),
        ("mailbay-read-only yes", "MAILBAY_READ_ONLY"),
        ("MAILBAY_ALLOWED_RECIPIENT=a@a.test", "MAILBAY_ALLOWED_RECIPIENTS"),
        ("ALLOWED_RECIPIENTS=a@a.test", "MAILBAY_ALLOWED_RECIPIENTS"),
        ("MAILBAY_ALLOWED_RECIPIENTS=\n  a@a.test", "MAILBAY_ALLOWED_RECIPIENTS"),
        ("MAILBAY_ALLOWED_RECIPIENTS=,", "MAILBAY_ALLOWED_RECIPIENTS"),
        ("SEND_REAL_EMAIL=false", "SEND_REAL_EMAILS"),
    ] {
        office.home.write(".env", line);
        let held = office.send(json!({"text": line})).unwrap();
        assert_eq!(held["status"], "held", "{line}");
        assert_mentions(&held["reason"], guard);
    }
    office.home.run(&["doctor"]).failed().says("All mail is held").says("Did you mean SEND_REAL_EMAILS?");

    office.home.write(".env", "My mail settings\nMAILBAY_READONLY=\nSENDER_EMAIL=ann@mail.test\n");
    assert_eq!(office.send(json!({"to": BOB})).unwrap()["status"], "sent");
    office.home.set("MALBAY_READ_ONLY", true);
    assert_mentions(&office.home.call("save_draft", letter(json!({}))).unwrap_err(), "MAILBAY_READ_ONLY");
    office.home.unset("MALBAY_READ_ONLY").unset("SEND_REAL_EMAILS");
    office.home.run(&["doctor"]).ok().says("sending: all mail is held");
}

#[test]
fn sends_stamped_by_a_fast_clock_count_for_one_hour() {
    let mut office = Office::sending();
    office.home.set("MAILBAY_SENDS_PER_HOUR", 1);
    office.send(json!({"text": "1"})).unwrap();
    let shift =
        |hours: i64| office.database().execute("UPDATE outbox SET counted_at = counted_at + ?", [hours * 3_600_001]);
    shift(9).unwrap();
    assert_eq!(office.send(json!({"text": "2"})).unwrap()["status"], "held");
    shift(-1).unwrap();
    assert_eq!(office.send(json!({"text": "3"})).unwrap()["status"], "sent");
}
