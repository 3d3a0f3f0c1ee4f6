//! The shop's own answers on the desk.

use std::fs;

use serde_json::{Value, json};

use crate::support::Home;
use crate::support::browser::Desk;

#[test]
fn the_answers_are_edited_and_a_guess_is_swapped() {
    let home = Home::demo();
    let file = home.path().join("demo/config/triage/answers.md");
    Desk::start(&home).play_with("shop-answers", Value::Null, |request| {
        if request == "ask a question" {
            let mail = json!({"from_email": "ada@mail.test", "subject": "Hi", "question": "Can you ship to Leeds?"});
            return home.call("handle_question_email", mail).unwrap()["outboxId"].take();
        }
        fs::write(&file, fs::read_to_string(&file).unwrap() + "\nAt the till.\n").unwrap();
        Value::Null
    });
    assert!(fs::read_to_string(&file).unwrap().ends_with("## Gift cards\nAt the till.\n"));
}
