//! Faults delay mail or leave it to a person, and say so.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::model::{shop_with, verdict};
use super::*;
use crate::support::client::terminate;
use crate::support::model::{Answer, FakeModel, MODEL_KEY};
use crate::support::{Direction, Security, eventually, tcp};

#[test]
fn a_model_that_is_away_delays_mail_and_says_why() {
    let mut shop = Shop::open();
    shop.receive(&price_question("ada"));
    let gemini = |error: Value| json!([{"error": error}]);
    for (answer, attempts, cause) in [
        (Answer::Status(503, json!({})), 3, "down or overloaded"),
        (Answer::Status(429, gemini(json!({"details": [{"retryDelay": "600s"}]}))), 1, "limits the rate"),
        (Answer::Status(429, gemini(json!({"details": [{"quotaId": "RequestsPerDay"}]}))), 1, "quota is used up"),
        (Answer::Status(400, gemini(json!({"details": [{"reason": "API_KEY_INVALID"}]}))), 1, "GEMINI_API_KEY"),
        (Answer::Status(401, json!({"error": {"message": format!("Wrong key {MODEL_KEY}")}})), 1, "refused the key"),
        (Answer::Status(404, json!({})), 1, "no such model"),
        (Answer::Status(200, json!("Welcome!")), 1, "MAILBAY_MODEL_URL"),
    ] {
        let model = FakeModel::start(move |_| answer.clone());
        model.configure(&mut shop.home);
        let output = shop.home.run(&["agent", "--json"]).failed().says(cause);
        assert_eq!((statuses(&lines(&output)), model.questions().len()), (vec!["delayed"], attempts), "{cause}");
        assert!(!output.text().contains(MODEL_KEY));
    }
    shop.home.set("MAILBAY_MODEL_URL", format!("http://127.0.0.1:{}/v1", tcp::free_port()));
    shop.home.run(&["agent"]).failed().says("Cannot connect");

    let calls = AtomicUsize::new(0);
    let model = FakeModel::start(move |_| match calls.fetch_add(1, Ordering::SeqCst) {
        0 => Answer::Status(429, json!({})),
        _ => verdict("sales", false),
    });
    model.configure(&mut shop.home);
    assert_eq!(statuses(&shop.pass()), ["sent"]);
}

#[test]
fn a_model_that_is_blocked_or_makes_no_sense_leaves_mail_to_a_person() {
    let (mut shop, _model) = shop_with(|question| match question.input.as_str() {
        input if input.contains("lawyer") => Answer::Finish("content_filter"),
        input if input.contains("endless") => Answer::Finish("length"),
        input if input.contains("chatty") => Answer::Text("Sure! Here is my answer:"),
        input if input.contains("inventive") => verdict("poetry", false),
        _ if question.asks_for("reply") => Answer::Json(json!({"reply": 7})),
        _ => verdict("support", false),
    });
    shop.receive(&threat("cy"));
    ["endless", "chatty", "inventive"].iter().for_each(|word| shop.receive(&from("ada", word, "Vad kostar trall?")));
    shop.receive(&complaint("bo"));

    let outcomes = shop.pass();
    assert_eq!(statuses(&outcomes), ["skipped", "skipped", "skipped", "skipped", "sent"]);
    assert!(outcomes.iter().all(|outcome| outcome["reason"].as_str().unwrap().contains("model")), "{outcomes:?}");
    assert_eq!(shop.recipients(), [MANAGER, "bo@mail.test"]);
    assert!(shop.texts_to("bo@mail.test")[0].contains("A colleague will look at it"));
    assert_eq!(shop.unread().len(), 5);
}

#[test]
fn mail_that_always_fails_does_not_block_the_rest() {
    let (mut shop, _model) = shop_with(|question| match question.input.contains("poison") {
        true => Answer::Status(400, json!({})),
        false => verdict("sales", false),
    });
    shop.server.relay().refuse(&["gone@mail.test"]);
    ["poison1", "poison2", "poison3", "gone", "ada"]
        .iter()
        .for_each(|customer| shop.receive(&price_question(customer)));
    let outcomes = lines(&shop.home.run(&["agent", "--json"]).failed());
    assert_eq!(statuses(&outcomes), ["delayed", "delayed", "delayed", "skipped", "sent"]);
    assert_eq!(shop.unread().len(), 4);
}

#[test]
fn a_mail_whose_reading_hangs_is_passed_over() {
    let mut shop = Shop::open();
    let proxy = shop.server.add_proxied_account(&mut shop.home, "SHOP", SHOP, Security::Plain);
    shop.receive(&from("cy", "Tar pit", "Hello."));
    shop.receive(&price_question("ada"));
    let client = shop.home.set("MAILBAY_TIMEOUT", 5).serve();
    eventually(|| client.call("get_unread_emails", json!({})).is_ok());

    proxy.stall_at(Direction::ToClient, "Tar pit");
    let first = client.ok("get_unread_emails", json!({}));
    assert_eq!(first["errors"].as_array().map(Vec::len), Some(1), "{first}");
    proxy.cut();
    proxy.resume();
    let second = client.ok("get_unread_emails", json!({"cursor": first["nextCursor"]}));
    assert_eq!(second["emails"][0]["subject"], "Pris");
}

#[test]
fn a_model_that_is_down_is_not_asked_about_every_mail() {
    let (mut shop, model) = shop_with(|_| Answer::Status(403, json!({})));
    (0..6).for_each(|number| shop.receive(&price_question(&format!("c{number}"))));
    assert_eq!(statuses(&lines(&shop.home.run(&["agent", "--json"]).failed())), ["delayed"; 6]);
    assert_eq!(model.questions().len(), 3);
}

#[test]
fn a_silent_model_runs_out_of_time_and_does_not_hold_up_a_stop() {
    let (mut shop, model) = shop_with(|_| Answer::Silence);
    shop.receive(&price_question("ada"));
    let mut agent = start_agent(shop.home.set("MAILBAY_TIMEOUT", 3600), &[]);
    eventually(|| !model.questions().is_empty());
    terminate(agent.id());
    assert!(agent.wait().unwrap().success());
    shop.home.set("MAILBAY_TIMEOUT", 5).run(&["agent"]).failed().says("did not answer in time");
}

#[test]
fn the_loop_outlasts_a_mail_server_that_is_away_and_a_broken_file() {
    let mut shop = Shop::open();
    shop.receive(&price_question("ada"));
    shop.server.stop();
    let mut agent = start_agent(&shop.home, &["--loop", "0.01"]);
    eventually(|| agent_log(&shop.home).contains("The inbox waits for the next pass"));
    edit_business(&shop.home, "vat_percent = 25", "vat_percent = lots");
    eventually(|| agent_log(&shop.home).contains("business.toml, line"));
    edit_business(&shop.home, "vat_percent = lots", "vat_percent = 12");
    shop.server.restart();
    eventually(|| agent_log(&shop.home).contains(r#""status":"sent""#));
    terminate(agent.id());
    assert!(agent.wait().unwrap().success());
    assert!(shop.texts_to("ada@mail.test")[0].contains("12 % moms"));
}
