//! Corrections change how later mail is sorted.

use serde_json::json;

use super::classifier::{Scores, fixture, scores};
use super::starting::{new_shop, start};
use super::*;
use crate::support::model::FakeModel;

const ODD: &str = "The blue heron sits on the old mill again, so the usual basket for the Larsson household.";
const ODD_AGAIN: &str = "The blue heron sits on the old mill, so the usual basket for the Nilsson household.";

fn correct_first(shop: &mut Shop, text: &str, arguments: &[&str]) {
    shop.receive(&from("ada", "Heron", text));
    let id = shop.pass()[0]["id"].as_str().unwrap().to_owned();
    shop.home.run(&[&["agent", "correct", &id], arguments].concat()).ok();
}

fn last_outcome(shop: &mut Shop, customer: &str, text: &str) -> Value {
    shop.receive(&from(customer, "Hello", text));
    shop.pass().into_iter().find(|outcome| outcome["from"].as_str().unwrap().contains(customer)).unwrap()
}

/// After 0, 20 and 100 of the first hundred lines as corrections, on the other lines.
fn learning_curve(name: &str, cases: &str) -> [Scores; 3] {
    let (home, cases) = (Home::new(), cases.lines().collect::<Vec<_>>());
    start(&home, "en", "Shop");
    [0, 20, 100].map(|count| {
        let (scores, shown) = scores(&home, &cases[100..].join("\n"), &cases[..count].join("\n"));
        eprintln!("{name} after {count} corrections:\n{shown}");
        scores
    })
}

#[test]
fn a_correction_counts_from_the_next_pass_until_its_sender_is_forgotten() {
    let mut shop = new_shop("en", "Spokes");
    correct_first(&mut shop, ODD, &["sales", "--high-priority"]);
    let like = last_outcome(&mut shop, "bo", ODD_AGAIN);
    assert_eq!((&like["category"], &like["highPriority"]), (&json!("sales"), &json!(true)));
    let unlike = last_outcome(&mut shop, "cy", "Can I book a service on Monday at 10?");
    assert_eq!((&unlike["category"], &unlike["highPriority"]), (&json!("meeting"), &json!(false)));

    shop.home.run(&["agent", "forget", "ada@mail.test"]).ok();
    assert_eq!(last_outcome(&mut shop, "di", ODD_AGAIN)["category"], Value::Null);
}

#[test]
fn no_correction_switches_off_an_escalation_rule() {
    let mut shop = new_shop("en", "Spokes");
    let text = "The delivery was damaged. Refund me or I will call my lawyer.";
    correct_first(&mut shop, text, &["other", "--ordinary"]);
    let outcome = last_outcome(&mut shop, "bo", text);
    assert_eq!((&outcome["category"], &outcome["actions"][0]), (&json!("other"), &json!("notify_manager")));
}

#[test]
fn a_model_gets_the_nearest_corrections_as_data() {
    let mut shop = new_shop("en", "Spokes");
    correct_first(&mut shop, ODD, &["other", "--ordinary"]);
    let model = FakeModel::start(|_| model::verdict("meeting", true));
    model.configure(&mut shop.home);
    let outcome = last_outcome(&mut shop, "bo", ODD_AGAIN);
    assert_eq!((&outcome["category"], &outcome["highPriority"]), (&json!("other"), &json!(true)));
    let question = model.asked_for("category").pop().unwrap();
    let input: Value = serde_json::from_str(&question.input).unwrap();
    assert_eq!(input["corrected_mails"], json!([{"subject": "Heron", "body": ODD, "category": "other"}]));
    assert!(!question.instructions.contains("heron"));
}

#[test]
fn corrections_leave_good_scores_nearly_as_they_are() {
    let cases = fixture("trades.jsonl") + &fixture("trades-aside.jsonl");
    let [none, twenty, hundred] = learning_curve("The tuning mail", &cases);
    for taught in [twenty, hundred] {
        assert!(taught.decided >= none.decided - 4.0 && taught.right >= none.right - 2.0, "{none:?}, {taught:?}");
        assert!(taught.found >= none.found);
    }
}

#[test]
fn corrections_teach_what_keywords_do_not_know() {
    let home = Home::new();
    start(&home, "en", "Shop");
    let released = fixture("released.toml");
    let mut file = released[..released.find("[[categories]]").unwrap()].to_owned() + "[priority]\n";
    for name in ["support", "sales", "estimate", "meeting", "other"] {
        file += &format!("[[categories]]\nname = \"{name}\"\ndescription = \"\"\ntool = \"skip_email\"\n");
    }
    home.write("config/triage/business.toml", file);
    let cases = fixture("tuning.jsonl");
    let (taught, scored): (Vec<_>, Vec<_>) = cases.lines().enumerate().partition(|(number, _)| number % 4 == 0);
    let text = |lines: &[(usize, &str)]| lines.iter().map(|(_, line)| format!("{line}\n")).collect::<String>();
    let [few, many] = [20, 100].map(|count| scores(&home, &text(&scored), &text(&taught[..count])).0);
    assert!(few.decided > 0.0 && many.decided * many.right > few.decided * few.right, "{few:?}, {many:?}");
}

#[test]
#[ignore = "only shows scores: `make score-triage`"]
fn the_held_out_learning_curve_is_reported() {
    learning_curve("A held-out trade", &fixture("held-out-learning.jsonl"));
}
