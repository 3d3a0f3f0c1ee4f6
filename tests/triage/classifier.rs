//! The built-in classifier. All cases are model-labelled. Tune on `tuning.jsonl` and `trades*.jsonl` only:
//! the held-out files tell how it does on mail that it has not seen, and only for as long as nobody reads them.

use std::io::Write;

use proptest::collection::vec;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::json;

use super::*;

fn classify(home: &Home, cases: &str) -> Output {
    let file = home.write("cases.jsonl", cases);
    home.run(&["agent", "eval", file.to_str().unwrap(), "--json"])
}

/// In percent.
#[derive(Debug)]
pub struct Scores {
    pub decided: f64,
    pub right: f64,
    pub found: f64,
    pub false_alarms: f64,
}

pub fn fixture(name: &str) -> String {
    fs::read_to_string(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/triage").join(name)).unwrap()
}

/// Counted here, and as the agent prints them.
pub fn scores(home: &Home, cases: &str, corrections: &str) -> (Scores, String) {
    let [file, taught] = [home.write("cases.jsonl", cases), home.write("corrections.jsonl", corrections)];
    let [file, taught] = [&file, &taught].map(|path| path.to_str().unwrap());
    let output = home.run(&["agent", "eval", file, "--corrections", taught, "--json"]).ok();
    let labels = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let pairs: Vec<(Value, Value)> = labels.zip(lines(&output)).collect();
    assert_eq!(pairs.len(), cases.lines().count());
    let percent = |among: fn(&Value, &Value) -> bool, counts: fn(&Value, &Value) -> bool| {
        let among: Vec<_> = pairs.iter().filter(|(label, judged)| among(label, judged)).collect();
        100.0 * among.iter().filter(|(label, judged)| counts(label, judged)).count() as f64 / among.len() as f64
    };
    let is_decided = |_: &Value, judged: &Value| judged["category"].is_string();
    let is_alarm = |_: &Value, judged: &Value| judged["highPriority"] == true;
    let scores = Scores {
        decided: percent(|_, _| true, is_decided),
        right: percent(is_decided, |label, judged| label["category"] == judged["category"]),
        found: percent(|label, _| label["high_priority"] == true, is_alarm),
        false_alarms: percent(|label, _| label["high_priority"] == false, is_alarm),
    };
    (scores, output.stderr)
}

fn scores_of_a_new_shop(file: &str) -> (Scores, String) {
    let home = Home::new();
    starting::start(&home, "en", "Shop");
    scores(&home, &fixture(file), "")
}

#[test]
fn it_decides_most_mail_rightly_and_finds_most_that_is_high_priority() {
    let sample = scores(&Home::demo(), &fixture("tuning.jsonl"), "");
    for (it, shown) in [sample, scores_of_a_new_shop("trades.jsonl"), scores_of_a_new_shop("trades-aside.jsonl")] {
        assert!(it.decided >= 75.0 && it.right >= 85.0 && it.found >= 75.0 && it.false_alarms <= 10.0, "{shown}");
    }
}

#[test]
#[ignore = "only shows scores: `make score-triage`"]
fn the_scores_on_held_out_trades_are_reported() {
    writeln!(std::io::stderr(), "Held-out trades:\n{}", scores_of_a_new_shop("held-out-trades.jsonl").1).unwrap();
}

/// A score that had to pass would be tuned for, so these are only shown.
#[test]
fn the_held_out_scores_are_reported() {
    let cases = include_str!("../fixtures/triage/held-out.jsonl");
    let output = classify(&Home::demo(), cases).ok();
    assert_eq!(lines(&output).len(), cases.lines().count());
    // Unlike `eprintln!`, this is not captured.
    writeln!(std::io::stderr(), "Held-out triage cases: {}", output.stderr).unwrap();
}

#[test]
fn quotes_footers_and_denials_do_not_count_but_width_case_and_wrapping_do_not_hide() {
    let cases = [
        ("Damaged", "I will call my LAWYER.", true),
        ("Damaged", "I will call my ｌａｗｙｅｒ.", true),
        ("Damaged", "I want to speak to\nyour manager.", true),
        ("Damaged", "Fix it.\n\nRegards\nAl\n\nPS My lawyer agrees.", true),
        ("破損", "これで３回目です。", true),
        ("Damaged", "Thanks.\n\nOn 1 May 2026 at 10:00, Al wrote:\n> I will call my lawyer.", false),
        ("Re: Final warning", "All is well now.", false),
        ("Damaged", "One is cracked.\n\nKind regards,\nAl\nLawyer", false),
        ("Damaged", "One is cracked.\n-- \nAl, lawyer", false),
        ("Damaged", "One is cracked.\n\nThis email is confidential.\nWe may take legal action.", false),
        ("Damaged", "There is no need for a lawyer.", false),
        ("破損", "訴えるつもりはありません。", false),
    ];
    let file: String =
        cases.iter().map(|(subject, body, _)| format!("{}\n", json!({"subject": subject, "body": body}))).collect();
    let judged = lines(&classify(&Home::demo(), &file).ok());
    for (position, (_, body, is_high)) in cases.into_iter().enumerate() {
        assert_eq!(judged[position]["highPriority"], is_high, "{body}");
    }
}

#[test]
fn a_broken_case_is_named_with_its_line() {
    classify(&Home::demo(), "\u{feff}{\"body\":\"x\"}\r\n\r\n{\"subject\":\"x\"}")
        .failed()
        .says("line 3: missing field `body`");
}

/// One run of the executable takes all cases, so they are drawn here and not shrunk.
#[test]
fn arbitrary_phrases_and_mail_property() {
    let mut runner = TestRunner::deterministic();
    let text = r"(inte|lawyer|mvh|kl|ではなく|\.\.\.|[ \n*#|.,:'×>0-9éİ㍿-]|\PC){0,24}";
    let drawn = vec(text, runner.config().cases as usize).new_tree(&mut runner).unwrap().current();
    let home = Home::new();
    home.run(&["agent", "init"]).ok();
    let phrases = json!(drawn[..drawn.len().min(200)].join(",").replace('\u{7f}', ""));
    edit_business(
        &home,
        r#"name = "other""#,
        &format!("name = \"other\"\nkeywords.unless = {phrases}\nkeywords.weak = {phrases}"),
    );
    let file: String = drawn.iter().map(|text| format!("{}\n", json!({"subject": text, "body": text}))).collect();
    assert_eq!(lines(&classify(&home, &file).ok()).len(), drawn.len());
}
