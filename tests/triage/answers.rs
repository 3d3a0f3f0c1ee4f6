//! The shop's own answers, and mail that asks for more than one thing.

use serde_json::json;

use super::model::{shop_with, verdict};
use super::tools::resource;
use super::*;
use crate::support::column;
use crate::support::model::Answer;

const FILE: &str = "config/triage/answers.md";
const HOURS: &str = "Monday to Saturday, 7 to 16. {{ Closed }} on Sundays.";
const PARKING: &str = "There are ten spaces behind the yard.";

fn write_answers(home: &Home) {
    let text =
        format!("## When are you open?\n## Are you open on Sundays?\n{HOURS}\n\n## Where can I park?\n{PARKING}\n");
    home.write(FILE, format!("\u{feff}{}", text.replace('\n', "\r\n")));
}

fn text_to(shop: &Shop, customer: &str) -> String {
    shop.texts_to(&format!("{customer}@mail.test")).concat().replace("\r\n", "\n")
}

#[track_caller]
fn assert_says(text: impl AsRef<str>, phrases: &[&str]) {
    assert!(phrases.iter().all(|phrase| text.as_ref().contains(phrase)), "{phrases:?}: {}", text.as_ref());
}

/// Calls the tool on a new mail, with a summary that hides what the mail says.
fn handle(shop: &mut Shop, tool: &str, customer: &str, body: &str) -> Value {
    shop.receive(&from(customer, "Hello", body));
    let id = shop.home.call("get_unread_emails", json!({})).unwrap()["emails"][0]["id"].take();
    let mut arguments = json!({"email_id": id, "from_email": "", "subject": ""});
    match tool {
        "sales" => arguments["product_query"] = json!("OSB 12 mm"),
        "support" => arguments["body"] = json!(body),
        _ => arguments["meeting_time"] = json!("Friday"),
    }
    shop.home.call(&format!("handle_{tool}_email"), arguments).unwrap()
}

#[test]
fn the_category_comes_and_goes_with_the_file() {
    let shop = Shop::open();
    let client = shop.home.serve();
    let has_category =
        || column(&resource(&client, "triage://playbook").unwrap()["categories"], "name").contains(&"question");
    assert!(!has_category());
    assert_eq!(resource(&client, "triage://answers").unwrap(), json!({"answers": []}));
    write_answers(&shop.home);
    assert!(has_category());
    assert_eq!(resource(&client, "triage://answers").unwrap()["answers"][1]["text"], PARKING);

    let ask =
        |answer| json!({"from_email": "a@mail.test", "subject": "Car", "question": "Any room?", "answer": answer});
    assert_eq!(client.err("handle_question_email", ask("Free beer"))["code"], -32602);
    let picked = client.ok("handle_question_email", ask("where can i park"));
    assert!(picked["status"] == "sent" && picked.get("leftToPerson").is_none(), "{picked}");
    assert_says(text_to(&shop, "a"), &[PARKING]);

    shop.home.write(FILE, b"## Open\n\xd6ppet");
    assert!(!has_category());
    assert_says(resource(&client, "triage://answers").unwrap_err().to_string(), &["answers.md, line 2"]);
}

#[test]
fn without_a_model_only_a_question_worded_as_a_heading_is_answered_unattended() {
    let mut shop = Shop::open();
    write_answers(&shop.home);
    shop.receive(&from("ada", "Question", "Hi,\n\nWhen are you open?\n\nThanks,\nAda"));
    shop.receive(&from("bo", "Saturday", "What time do you close on Saturday?"));
    shop.receive(&from("cy", "Hm", "Anywhere to leave the car?"));
    shop.receive(&from("di", "Cards", "Do you accept gift cards?"));
    shop.receive(&from("ed", "Two", "How much is OSB 12 mm? And are you open on Sundays?"));
    shop.receive(&from("fi", "Hm", "Zzz?"));
    shop.receive(&from("gus", "Question", "How much is OSB 12 mm? And are you open on Sundays?"));
    let outcomes = shop.pass();
    assert_eq!(statuses(&outcomes), ["sent", "held", "held", "sent", "sent", "skipped", "sent"], "{outcomes:#?}");
    assert!(text_to(&shop, "ada").starts_with(&format!("Hello,\n\n{HOURS}\n\nKind regards")));
    assert_says(outcomes[1]["reason"].as_str().unwrap(), &["“When are you open?” is a guess"]);
    assert_says(outcomes[2]["reason"].as_str().unwrap(), &["“Where can I park?” is a guess"]);
    assert_says(text_to(&shop, "di"), &["A colleague will"]);
    assert_says(text_to(&shop, "ed"), &["OSB 12x1197x2500", "A colleague will"]);
    assert_says(text_to(&shop, "gus"), &["OSB 12x1197x2500", HOURS]);
    assert_eq!(shop.unread(), ["Saturday", "Hm", "Cards", "Two", "Hm"]);
}

#[test]
fn a_model_picks_an_answer_and_writes_nothing() {
    let (mut shop, _model) = shop_with(|question| match question.asks_for("answer") {
        true if question.input.contains("van") => Answer::Json(json!({"answer": "Where can I park?"})),
        true => Answer::Json(json!({"answer": "Yes, and it is free."})),
        false => verdict("question", false),
    });
    write_answers(&shop.home);
    shop.receive(&from("ada", "Van", "Is there room for my van?"));
    shop.receive(&from("bo", "Coffee", "Is there coffee?"));
    assert_eq!(statuses(&shop.pass()), ["sent", "sent"]);
    assert_says(text_to(&shop, "ada"), &[PARKING]);
    assert!(!text_to(&shop, "bo").contains("free"));
    assert_eq!(shop.unread(), ["Coffee"]);
}

#[test]
fn a_mail_is_settled_only_when_each_request_is_covered() {
    let mut shop = Shop::open();
    let settled = handle(&mut shop, "sales", "a", "Hi! We are redoing the loft. What does OSB 12 mm cost? Thanks, Al");
    assert!(settled.get("leftToPerson").is_none(), "{settled}");
    let mails = [
        ("sales", "I'd like to order ten sheets of OSB 12 mm.", "It is not confirmed yet", ""),
        ("sales", "Hej, jag vill beställa OSB 12 mm.", "inte bekräftad", ""),
        ("sales", "OSB 12 mmを注文したいです。", "まだ確定ではございません", ""),
        ("sales", "How much is OSB 12 mm and is it in stock", "A colleague will", ""),
        ("sales", "How much is OSB 12 mm with delivery?", "A colleague will", ""),
        ("sales", "What is the price of OSB 12 mm and plywood?", "A colleague will", ""),
        ("sales", "How much is OSB 12 mm? Twenty for tomorrow would do.", "A colleague will", ""),
        ("sales", "Can I paint the OSB 12 mm?", "A colleague will", "229"),
        ("meeting", "Please cancel my appointment on Friday.", "Nothing has been changed", "No time is booked"),
        ("meeting", "What time do you close on Friday?", "A colleague will", "No time is booked"),
        ("sales", "How long will you have the plywood for?", "A colleague will", "price list"),
        ("support", "Thank you so much for the lovely boards!", "A colleague will", "sorry"),
    ];
    for (number, (tool, body, said, unsaid)) in mails.into_iter().enumerate() {
        let result = handle(&mut shop, tool, &format!("c{number}"), body);
        let reply = result["reply"].as_str().unwrap();
        let is_honest = reply.contains(said) && (unsaid.is_empty() || !reply.contains(unsaid));
        assert!(result["leftToPerson"].is_string() && is_honest, "{body}: {result}");
    }
    let half = handle(&mut shop, "sales", "b", "How much is OSB 12 mm, and do you cut to size?");
    assert_eq!(half["unansweredQuestions"], json!(["do you cut to size?"]));
    assert_eq!(shop.unread().len(), mails.len() + 1);
}
