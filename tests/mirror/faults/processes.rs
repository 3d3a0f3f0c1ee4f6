//! Processes that share a mirror, and that die.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{ANN, Office, is_current, subjects};
use crate::support::*;

#[test]
fn a_first_filling_that_was_stopped_goes_on_where_it_was() {
    const MAILS: usize = 1200;
    let office = Office::new();
    let (mut imap, marker) = (office.dovecot.login(ANN), |number| format!("body{number}x"));
    for number in 0..MAILS {
        let arrival = Timestamp::now() - SignedDuration::from_hours(9000 - number as i64);
        imap.append("INBOX", format!("Subject: Mail\r\n\r\n{}", marker(number)).as_bytes(), "", arrival);
    }
    office.link.stall_at(Direction::ToClient, &marker(20));
    let first = office.home.serve();
    eventually(|| office.link.is_stalled() && office.status()["messages"].as_u64() > Some(3));
    first.kill();
    office.link.cut();
    office.link.resume();
    let stopped = office.status();
    assert_eq!(stopped["state"], "filling");

    eventually(|| office.link.open_connections() == 0);
    office.link.reset();
    assert_eq!(office.home.run(&["sync", "--json"]).ok().json()["accounts"][0]["messages"], MAILS + 3);
    let transcript = office.link.transcript(Direction::ToClient);
    let markers = regex::Regex::new(r"body\d+x").unwrap();
    let fetched: std::collections::BTreeSet<_> = markers.find_iter(&transcript).map(|found| found.as_str()).collect();
    assert!(fetched.len() + stopped["messages"].as_u64().unwrap() as usize <= MAILS + 3, "{}", fetched.len());
    assert_eq!(imap.messages("INBOX").iter().filter(|mail| mail.has_flag("\\Seen")).count(), 1);
}

#[test]
fn one_process_follows_and_another_takes_over_when_it_dies() {
    let mut office = Office::new();
    let follower = office.serve();
    let heirs_link = office.dovecot.add_proxied_account(&mut office.home, "ANN", ANN, Security::Plain);
    let heir = office.serve();
    office.deliver("INBOX", &Mail::new("Before"));
    eventually(|| subjects(&heir, "list_emails", json!({"limit": 1})) == ["Before"]);
    assert!(!heirs_link.transcript(Direction::ToServer).contains("IDLE"));

    follower.kill();
    office.deliver("INBOX", &Mail::new("After"));
    // No call is made, so only following can bring it.
    eventually(|| office.status()["messages"] == 5);
    eventually(|| heirs_link.transcript(Direction::ToServer).contains("IDLE") && is_current(&heir));
    office.assert_right_answers(&heir);
}

#[test]
fn an_account_has_at_most_three_connections() {
    let office = Office::new();
    office.link.delay(Duration::from_millis(20));
    let client = office.home.serve();
    let most = std::thread::scope(|scope| {
        let calls = scope.spawn(|| {
            for _ in 0..2 {
                let start = |tool| client.start_call(tool, json!({"account_name": "ANN", "fresh": true}));
                let mut calls: Vec<u64> =
                    ["list_emails", "get_unread_count"].repeat(4).into_iter().map(start).collect();
                calls.extend((0..4).map(|_| client.start_call("list_folders", json!({}))));
                calls.into_iter().for_each(|call| drop(client.finish_call(call).unwrap()));
                eventually(|| is_current(&client));
            }
        });
        let mut most = 0;
        eventually(|| {
            most = office.link.open_connections().max(most);
            calls.is_finished()
        });
        most
    });
    assert!((2..=3).contains(&most), "{most} connections");
}
