//! Whatever a result shows, an argument takes back.

use fastrand::Rng;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::*;
use crate::authoring::install_jmap;
use crate::support::{Cyrus, FakeGmail, Mail};

const NAMES: [&str; 9] = [
    "",
    "Maria Chen",
    "\"Chen, Maria\"",
    r#""Bo \"the boss\" \\ Ek""#,
    "\"Sales (EU): desk; 2\"",
    "\"eve@other.example\"",
    "\"Eve <eve@other.example>\"",
    "=?utf-8?Q?=C3=85sa_=C3=96berg?=",
    "=?utf-8?B?55Sw5Lit?=",
];
/// `#` makes each address one of its own.
const LOCAL_PARTS: [&str; 7] = ["m#", "xm#", "Maria.Chen#", "bo+tag#", "o'neil#", "\"taro..yamada#\"", "\"yuki#.\""];
const DOMAINS: [&str; 4] = ["corp.example", "Mail.Corp.example", "corp.example.org", "xn--trvaror-6wa.example"];

fn person(rng: &mut Rng, number: usize) -> String {
    let mut pick = |choices: &[&'static str]| choices[rng.usize(..choices.len())];
    let address = format!("{}@{}", pick(&LOCAL_PARTS).replace('#', &number.to_string()), pick(&DOMAINS));
    match pick(&NAMES) {
        "" => address,
        name => format!("{name} <{address}>"),
    }
}

fn mail(rng: &mut Rng, number: usize) -> (String, Timestamp) {
    let arrival = Timestamp::from_second(1_770_000_000 + 100_000 * number as i64 + rng.i64(0..90_000)).unwrap();
    let offset = Offset::from_seconds(rng.i32(-48..=56) * 900).unwrap();
    let date = arrival.to_zoned_datetime(offset.to_time_zone()).strftime("Date: %a, %d %b %Y %T %z\r\n").to_string();
    let date = if number % 5 == 4 { "" } else { &date };
    let [from, second, to, cc] = [100, 200, 300, 400].map(|series| person(rng, series + number));
    let from = if number % 6 == 5 { format!("{from}, {second}") } else { from };
    (format!("From: {from}\r\nTo: {to}\r\nCc: {cc}\r\nSubject: Mail {number:03}\r\n{date}\r\nHello.\r\n"), arrival)
}

#[test]
fn printed_values_find_their_mail_property() {
    let (dovecot, gmail, mut home) = (Dovecot::start(), FakeGmail::start(), Home::new());
    let (mut ann, bob) = (dovecot.login(ANN), gmail.user(BOB));
    dovecot.add_account(&mut home, "ANN", ANN);
    bob.add_account(&mut home, "BOB");
    let cyrus = Cyrus::start();
    let mut cy = cyrus.login(ANN);
    cyrus.add_jmap_account(&mut home, "CY", ANN);
    install_jmap(&home);
    let mut rng = Rng::with_seed(1);
    for number in 0..48 {
        let (raw, arrival) = mail(&mut rng, number);
        match number % 4 {
            // Gmail's fake keeps the quota, and does not search Cc.
            0 => drop(bob.add_raw(raw, &["INBOX"], arrival)),
            1 => drop(cy.append("INBOX", raw.as_bytes(), "", arrival)),
            _ => drop(ann.append("INBOX", raw.as_bytes(), "", arrival)),
        }
    }
    cyrus.index();
    let client = home.set("TZ", "NPT-5:45").serve();
    let listed = client.ok("list_emails", json!({"limit": 100}));
    assert_eq!(column(&listed["emails"], "id").len(), 48);

    let mut misses = Vec::new();
    for summary in listed["emails"].as_array().unwrap() {
        let account = &summary["accountName"];
        let mail = client.ok("get_email_detail", json!({"account_name": account, "email_id": summary["id"]}));
        let date: Timestamp = mail["date"].as_str().unwrap().parse().unwrap();
        let later = date + SignedDuration::from_secs(1);
        let mut filters = vec![
            json!({"from": summary["from"]}),
            json!({"to": summary["to"][0]}),
            json!({"since": mail["date"], "before": later}),
            json!({"since": mail["receivedAt"], "before": later, "subject": mail["subject"], "folder": mail["folder"]}),
        ];
        filters.extend((account != "BOB").then(|| json!({"to": mail["cc"][0]})));
        for mut filter in filters {
            filter["account_name"] = account.clone();
            if json!(found(&client, filter.clone())) != json!([mail["subject"]]) {
                misses.push(filter.to_string());
            }
        }
    }
    assert!(misses.is_empty(), "these did not find just their mail:\n{}", misses.join("\n"));
}

#[test]
fn a_folder_is_taken_without_the_invisible_characters_that_results_leave_out() {
    let (dovecot, home) = two_accounts();
    let (mut ann, name) = (dovecot.login(ANN), "Kun\u{ad}der\u{200e}");
    ann.create(name);
    ann.add("INBOX", &Mail::new("Order"));
    let client = home.serve();
    assert!(column(&client.ok("list_folders", json!({}))["folders"], "name").contains(&"Kunder"));

    let id = client.ok("list_emails", json!({}))["emails"][0]["id"].take();
    client.ok("modify_emails", json!({"account_name": "ANN", "email_ids": [id], "action": "move", "folder": "Kunder"}));
    let there = json!({"account_name": "ANN", "folder": "Kunder"});
    assert_eq!(client.ok("get_unread_count", there.clone())["total"], 1);
    assert_eq!(found(&client, there), ["Order"]);
}
