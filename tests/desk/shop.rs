//! The shop on the desk.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::browser::Desk;
use crate::support::{Dovecot, Home, Mail, assert_mentions, column};

const SHOP: &str = "shop@mail.test";

fn ask(desk: &Desk, command: &str, arguments: Value) -> Value {
    let (host, token) = desk.address.trim_start_matches("http://").split_once("/#token=").unwrap();
    let (mut stream, body) = (TcpStream::connect(host).unwrap(), arguments.to_string());
    let headers = format!(
        "Host: {host}\r\nOrigin: http://{host}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json"
    );
    let request =
        format!("POST /api/shop/{command} HTTP/1.0\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
}

fn listed(desk: &Desk, list: &str) -> Value {
    ask(desk, "list", json!({"list": list}))["mails"].take()
}

fn history(desk: &Desk, address: &str) -> Value {
    ask(desk, "history", json!({"address": address}))["mails"].take()
}

/// Handled, answered, left, automated and escalated.
fn totals(desk: &Desk) -> [u64; 5] {
    let days = ask(desk, "days", json!({"days": 28}));
    ["handled", "answered", "leftToPerson", "automated", "escalated"]
        .map(|count| days["days"].as_array().unwrap().iter().map(|day| day[count].as_u64().unwrap()).sum())
}

fn shop(mails: &[Mail]) -> (Dovecot, Home) {
    let (server, mut home) = (Dovecot::with().submission().start(), Home::new());
    server.add_account(&mut home, "SHOP", SHOP);
    home.set("SEND_REAL_EMAILS", true).set("MANAGER_EMAIL", "boss@mail.test").run(&["agent", "init"]).ok();
    let mut inbox = server.login(SHOP);
    for mail in mails {
        inbox.add("INBOX", mail);
    }
    (server, home)
}

fn from(customer: &str, subject: &str, text: &str, hours_ago: i64) -> Mail {
    let mail = Mail::new(subject).from(&format!("{customer}@mail.test")).to(SHOP).text(text);
    mail.at(Timestamp::now() - SignedDuration::from_hours(hours_ago))
}

fn change_store(home: &Home, statement: &str) {
    assert!(rusqlite::Connection::open(home.path().join("mailbay.db")).unwrap().execute(statement, []).unwrap() > 0);
}

#[test]
fn each_mail_has_one_verdict_until_it_is_forgotten_or_old() {
    let (_server, mut home) = shop(&[
        from("ada", "Refund now", "The delivery was damaged. Refund me or I will call my lawyer.", 120),
        from("form", "Marble", "What is the price of marble?", 3).header("Reply-To", "bo@mail.test"),
        from("cy", "Hm", "Zzz.", 2),
        from("di", "Out of office", "Back on Monday.", 1),
    ]);
    home.run(&["agent"]).ok();
    let desk = Desk::start(&home);
    let (left, escalated) = (listed(&desk, "left"), listed(&desk, "escalated"));
    assert_eq!(column(&left, "subject"), ["Hm", "Marble"]);
    assert_eq!(column(&left, "reason"), ["its category is unclear", "no product in the catalogue matches"]);
    assert_eq!((&left[0]["category"], &left[1]["category"]), (&Value::Null, &json!("sales")));
    assert_mentions(&left[0]["text"], "Zzz.");
    assert_eq!((&escalated[0]["highPriority"], &escalated[0]["notice"]["status"]), (&json!(true), &json!("sent")));
    assert_eq!(column(&listed(&desk, "automated"), "from"), ["di@mail.test"]);
    assert_eq!(history(&desk, "Ada <ADA@mail.test>"), escalated);
    assert_eq!(totals(&desk), [4, 1, 2, 1, 1]);

    // As if each process had died just before it stored the verdict.
    change_store(&home, "DELETE FROM entries WHERE key LIKE 'verdict/%' AND about = 'bo@mail.test'");
    let again = json!({"email_id": left[1]["emailId"], "from_email": "", "subject": "", "product_query": "marble"});
    for _ in 0..2 {
        home.call("handle_sales_email", again.clone()).unwrap();
        assert_eq!((listed(&desk, "left"), totals(&desk)), (left.clone(), [4, 1, 2, 1, 1]));
    }

    let answer = json!({"email_id": left[0]["emailId"], "from_email": "", "subject": "", "body": "Zzz."});
    home.call("handle_support_email", answer).unwrap();
    assert_eq!(column(&history(&desk, "cy@mail.test"), "category"), ["support"]);
    assert_eq!((column(&listed(&desk, "left"), "subject"), totals(&desk)), (vec!["Marble"], [4, 2, 1, 1, 1]));

    home.run(&["agent", "history", "form@mail.test"]).ok().says("verdict/").says("list/left/");
    home.run(&["agent", "forget", "form@mail.test"]).ok();
    home.call("handle_sales_email", again).unwrap();
    assert_eq!((listed(&desk, "left"), history(&desk, "bo@mail.test")), (json!([]), json!([])));

    ask(&desk, "close", json!({"id": escalated[0]["id"]}));
    let desk = Desk::start(home.set("MAILBAY_KEEP_DAYS", 3));
    assert_eq!((listed(&desk, "escalated"), totals(&desk)), (json!([]), [4, 2, 1, 1, 1]));
    assert_eq!(
        home.run(&["agent", "history", "ada@mail.test"]).ok().json()["entries"].to_string().find("Refund"),
        None
    );
    assert_eq!(column(&listed(&desk, "automated"), "from"), ["di@mail.test"]);
}

#[test]
fn a_history_of_cases_alone_shows_page_by_page() {
    let mails: Vec<_> = (0..23)
        .map(|number| from("ada", &format!("Boards {number}"), "Two boards were cracked and damaged.", 30 - number))
        .collect();
    let (_server, home) = shop(&mails);
    home.run(&["agent"]).ok();
    change_store(&home, "DELETE FROM entries WHERE key LIKE 'verdict/%' OR key LIKE 'list/%' OR key LIKE 'tally/%'");
    let desk = Desk::start(&home);
    let first = ask(&desk, "history", json!({"address": "ada@mail.test"}));
    let second = ask(&desk, "history", json!({"address": "ada@mail.test", "after": first["next"]}));
    assert!(second["next"].is_null());
    let all: Vec<_> = [&first, &second].iter().flat_map(|page| page["mails"].as_array().unwrap()).collect();
    let answered = all.iter().filter(|mail| mail["reply"]["status"] == "sent").count();
    let capped = all.iter().filter(|mail| mail["reason"].to_string().contains("cap")).count();
    assert_eq!((all.len(), answered, capped), (23, 5, 18));
    assert_mentions(&ask(&desk, "days", json!({"days": 0}))["error"]["message"], "from 1 to 366");
}

#[test]
fn the_demo_fills_its_desk_once_and_asks_no_model() {
    let mut home = Home::demo();
    // Either setting would stop the agent, since no model is said to be anywhere.
    home.set("MAILBAY_MODEL", "some-model").write(".env", "MAILBAY_MODEL_KEY=some-key\n");
    let desk = Desk::start(&home);
    let (counts, outbox) = (totals(&desk), home.run(&["outbox", "list", "--json"]).ok().says("books@").stdout);
    assert!(counts.iter().all(|count| *count > 0), "{counts:?}");
    assert_eq!(listed(&desk, "escalated")[0]["notice"]["status"], "held");
    assert_eq!(totals(&Desk::start(&home)), counts);
    assert_eq!(home.run(&["outbox", "list", "--json"]).ok().stdout, outbox);
}

#[test]
fn the_screen_shows_the_demo_and_follows_changes() {
    let home = Home::demo();
    Desk::start(&home).play_with("shop", Value::Null, |request| {
        if request == "more mail" {
            let client = home.serve();
            for number in 0..25 {
                let (from, subject) = (format!("odd{number}@mail.test"), format!("<b>Odd {number}</b>"));
                client.ok(
                    "handle_sales_email",
                    json!({"from_email": from, "subject": subject, "product_query": "<img src=x>"}),
                );
            }
        } else if let Some(id) = request["reject"].as_str() {
            home.run(&["outbox", "reject", id]).ok();
        } else {
            fs::write(home.path().join("demo/config/triage/business.toml"), "name =").unwrap();
        }
        Value::Null
    });
}

#[test]
fn cases_are_closed_and_corrected_on_the_screen() {
    let home = Home::demo();
    Desk::start(&home).play("cases", Value::Null);
    home.run(&["agent", "cases"]).ok().says("Materialberäkning");
}

#[test]
#[ignore = "writes docs/desk.png; run by `make desk-picture`"]
fn picture() {
    let (home, file) = (Home::demo(), concat!(env!("CARGO_MANIFEST_DIR"), "/docs/desk.png"));
    Desk::start(&home).play("picture", json!(file));
    assert!(fs::metadata(file).unwrap().len() < 200_000);
}
