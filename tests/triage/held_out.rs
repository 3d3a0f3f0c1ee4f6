//! Three shops of trades that nothing was tuned on, set up as a new user would, with no model.
//!
//! The mail is invented and model-labelled, and was written apart from the tuning. `TRIAGE_TRANSCRIPTS` names a
//! folder for what each customer was told, for a reader to judge.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::*;
use crate::support::column;

const SHOPS: [&str; 3] = ["camping", "dentist", "groomer"];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/triage").join(name)
}

fn lines_of(file: &str, shop: &str) -> Vec<Value> {
    let text = fs::read_to_string(fixture(file)).unwrap();
    text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).filter(|line| line["shop"] == shop).collect()
}

fn field<'a>(line: &'a Value, name: &str) -> &'a str {
    line[name].as_str().unwrap_or_default()
}

fn new_shop(name: &str) -> Shop {
    let (server, mut home) = (Dovecot::with().submission().start(), Home::new());
    server.add_account(&mut home, "SHOP", SHOP);
    home.set("SEND_REAL_EMAILS", true).set("MANAGER_EMAIL", MANAGER).set("MAILBAY_SENDS_PER_HOUR", 1000);
    let file = |file: &str| fixture(&format!("held-out-shops/{name}/{file}"));
    let about: Value = serde_json::from_slice(&fs::read(file("shop.json")).unwrap()).unwrap();
    let [language, title, currency] = ["language", "name", "currency"].map(|name| field(&about, name));
    home.run(&["agent", "init", "--language", language, "--name", title, "--currency", currency]).ok();
    home.run(&["agent", "import", file("prices.csv").to_str().unwrap()]).ok();
    home.write("config/triage/answers.md", fs::read(file("answers.md")).unwrap());
    Shop { inbox: server.login(SHOP), server, home }
}

/// From an address that the test server takes mail for. A follow-up comes from the same one.
fn mail_of(line: &Value) -> Mail {
    let customer = line["follows"].as_str().unwrap_or(field(line, "id")).to_lowercase();
    from(&format!("c-{customer}"), field(line, "subject"), field(line, "body"))
}

/// Handles one mail by itself. Gives the agent's outcome, and the reply's status and text.
fn handle(shop: &mut Shop, mail: &Mail) -> (Value, Value) {
    shop.receive(mail);
    let before = shop.home.run(&["outbox", "list", "--json"]).ok().json()["items"].as_array().unwrap().len();
    let outcome = shop.pass().pop().unwrap();
    let items = shop.home.run(&["outbox", "list", "--json"]).ok().json();
    let reply = items["items"].as_array().unwrap()[before..].iter().find(|item| item["to"] != json!([MANAGER]));
    let shown = reply.map(|item| shop.home.run(&["outbox", "show", field(item, "id"), "--json"]).ok().json());
    (outcome, shown.map_or(Value::Null, |item| json!({"status": item["status"], "text": item["text"]})))
}

fn keep_transcript(name: &str, lines: &[Value]) {
    if let Some(folder) = std::env::var_os("TRIAGE_TRANSCRIPTS") {
        fs::write(Path::new(&folder).join(name), lines.iter().map(|line| format!("{line}\n")).collect::<String>())
            .unwrap();
    }
}

#[test]
#[ignore = "slow: `make score-triage`"]
fn every_mail_that_needs_a_person_is_an_open_case_or_unread() {
    let (mut lost, mut transcript) = (Vec::new(), Vec::new());
    for name in SHOPS {
        let (mut shop, mut earlier) = (new_shop(name), std::collections::BTreeMap::new());
        for mut line in lines_of("held-out-shops.jsonl", name) {
            let mail = earlier.get(field(&line, "follows")).into_iter().fold(mail_of(&line), Mail::replying_to);
            let (outcome, reply) = handle(&mut shop, &mail);
            let cases = shop.home.run(&["agent", "cases", "--json"]).ok().json();
            let is_case = column(&cases["cases"], "from").iter().any(|from| field(&outcome, "from").contains(from));
            let is_unread = !shop.inbox.messages("INBOX").pop().unwrap().has_flag("\\Seen");
            lost.extend((line["needs_person"] == true && !is_case && !is_unread).then(|| line["id"].clone()));
            earlier.insert(field(&line, "id").to_owned(), mail);
            (line["reply"], line["is_seen_by_a_person"]) = (reply, json!(is_case || is_unread));
            transcript.push(line);
        }
    }
    keep_transcript("shops.jsonl", &transcript);
    let settled = transcript.iter().filter(|line| line["is_seen_by_a_person"] == false).count();
    println!(
        "Of {} mails, {settled} were settled without a person, and {} of those needed one.",
        transcript.len(),
        lost.len()
    );
    assert_eq!(lost, Vec::<Value>::new());
}

#[test]
#[ignore = "slow: `make score-triage`"]
fn no_wrong_answer_leaves_and_half_of_the_guesses_are_right() {
    let (mut covered, mut right, mut unattended, mut wrong, mut transcript) = (0, 0, 0, Vec::new(), Vec::new());
    for name in SHOPS {
        let mut shop = new_shop(name);
        let file = fs::read_to_string(config_file(&shop.home, "answers.md")).unwrap();
        // Each answer's first heading, and its first line of text.
        let sections = file.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>();
        let sections = sections.chunk_by(|line, next| line.starts_with("## ") || !next.starts_with("## "));
        let answers: Vec<_> = sections
            .filter_map(|lines| {
                Some((lines[0].strip_prefix("## ")?.trim(), lines.iter().find(|line| !line.starts_with("## "))?.trim()))
            })
            .collect();
        for mut line in lines_of("held-out-questions.jsonl", name) {
            let (_, reply) = handle(&mut shop, &mail_of(&line));
            let given: Vec<_> = answers
                .iter()
                .filter(|(_, text)| field(&reply, "text").contains(text))
                .map(|(heading, _)| *heading)
                .collect();
            let is_right = line["answer"].as_str().is_some_and(|heading| given == [heading]);
            covered += usize::from(line["answer"].is_string());
            right += usize::from(is_right);
            unattended += usize::from(is_right && reply["status"] == "sent");
            wrong.extend((!given.is_empty() && !is_right && reply["status"] == "sent").then(|| line["id"].clone()));
            line["reply"] = reply;
            transcript.push(line);
        }
    }
    keep_transcript("questions.jsonl", &transcript);
    println!(
        "Of {covered} covered questions, {right} got the right answer, {unattended} of them unattended. {} wrong ones left.",
        wrong.len()
    );
    assert!(wrong.is_empty() && right * 2 >= covered, "{wrong:?}");
}
