//! The account at a model's service: its key, its credit and its region.

use serde_json::json;

use crate::support::model::{Answer, FakeModel, MODEL_KEY};
use crate::support::{FakeGmail, Home, Output};

pub fn judge_one(home: &Home) -> Output {
    home.run(&["agent", "init"]).ok();
    home.write("cases.jsonl", r#"{"id":"a","subject":"Pris","body":"Vad kostar trall?"}"#);
    home.run(&["agent", "eval", "cases.jsonl", "--json"])
}

#[test]
fn a_region_and_spent_credit_are_named() {
    for (status, message, cause) in [
        (400, "User location is not supported for the API use.", "not offered in this region"),
        (402, "Your prepayment credits are depleted.", "credit is used up"),
    ] {
        let model = FakeModel::start(move |_| Answer::Status(status, json!([{"error": {"message": message}}])));
        let mut home = Home::new();
        model.configure(&mut home);
        judge_one(&home).says(cause);
        assert_eq!(model.questions().len(), 1);
    }
}

#[test]
fn an_encrypted_key_is_derived_once_for_all_of_a_workflows_questions() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let model = FakeModel::start(|_| Answer::Json(json!({"reply": "We are truly sorry."})));
    gmail.user("ann@gmail.test").add_account(&mut home, "ANN");
    model.configure(&mut home);
    let stored = home.run_with_stdin(&["encrypt"], MODEL_KEY).ok().stdout;
    home.unset("MAILBAY_MODEL_KEY").set("MAILBAY_MODEL_KEY_ENCRYPTED", stored.trim()).set("MAILBAY_LOG", "debug");
    home.set("MANAGER_EMAIL", "boss@mail.test").run(&["agent", "init"]).ok();
    let client = home.serve();
    for subject in ["A bent beam", "A wet sheet"] {
        client.ok("handle_support_email", json!({"from_email": "ada@mail.test", "subject": subject, "body": subject}));
    }
    client.close_stdin();
    client.wait();
    assert_eq!((model.questions().len(), client.log().matches("Deriving a key").count()), (2, 1));
}
