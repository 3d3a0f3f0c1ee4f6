//! Open cases, their threads, corrections, the digest and the report.

use serde_json::json;

use super::*;
use crate::support::{assert_mentions, column, eventually};

impl Shop {
    fn holding() -> Self {
        let mut shop = Self::open();
        shop.home.unset("SEND_REAL_EMAILS");
        shop
    }

    #[track_caller]
    fn ask(&self, arguments: &[&str]) -> Value {
        self.home.run(&[&["agent", "--json"], arguments].concat()).ok().json()
    }

    #[track_caller]
    fn open_cases(&self) -> Value {
        let mut listing = self.ask(&["cases"]);
        assert_eq!(listing["warnings"], json!([]));
        listing["cases"].take()
    }

    fn replies_to(&self, customer: &str) -> Vec<Value> {
        let items = self.home.run(&["outbox", "list", "--json"]).ok().json()["items"].take();
        let to = json!([format!("{customer}@mail.test")]);
        items.as_array().unwrap().iter().filter(|item| item["to"] == to).cloned().collect()
    }

    fn write_by_hand(&mut self, to: &str, original: &Mail) {
        let answer = Mail::new("Re: your mail").from(SHOP).to(to).text("I will see to it.");
        self.inbox.add("Sent", &answer.replying_to(original).seen());
    }

    fn flagged(&mut self) -> Vec<String> {
        let flagged = self.inbox.messages("INBOX").into_iter().filter(|mail| mail.has_flag("\\Flagged"));
        flagged.map(|mail| mail.subject()).collect()
    }

    fn told_manager(&self, words: &str) -> usize {
        self.texts_to(MANAGER).iter().filter(|text| text.contains(words)).count()
    }
}

fn id(of: &Value) -> &str {
    of["id"].as_str().unwrap()
}

#[test]
fn what_needs_a_person_is_flagged_and_open_until_answered_or_closed() {
    let mut shop = Shop::open();
    let damaged = complaint("ada");
    for mail in [&damaged, &price_question("bo"), &from("cy", "Hm", "Zzz."), &from("di", "Out of office", "Away.")] {
        shop.receive(mail);
    }
    shop.pass();
    let cases = shop.open_cases();
    let case = |from: &str| cases.as_array().unwrap().iter().find(|case| case["from"] == from).unwrap();
    assert_eq!((cases.as_array().unwrap().len(), &case("ada@mail.test")["reason"]), (2, &json!("it is a complaint")));
    assert_eq!(shop.flagged(), ["Damaged boards", "Hm"]);

    shop.write_by_hand("supplier@mail.test", &damaged);
    assert_eq!(shop.open_cases(), cases);
    shop.write_by_hand("ada@mail.test", &damaged);
    assert_eq!(column(&shop.open_cases(), "from"), ["cy@mail.test"]);
    shop.home.run(&["agent", "close", id(case("cy@mail.test"))]).ok().says("is closed");
    shop.home.run(&["agent", "close", id(case("cy@mail.test"))]).ok().says("closed already");
    shop.home.run(&["agent", "close", "nothing"]).failed().says("No case or mail");
    shop.home.run(&["agent", "cases"]).ok().says("No case is open");
}

#[test]
fn a_follow_up_joins_its_case_and_a_persons_thread_stays_theirs() {
    let mut shop = Shop::open();
    let (first, price) = (complaint("ada"), price_question("bo"));
    shop.receive(&first);
    shop.receive(&price);
    shop.pass();
    shop.write_by_hand("ada@mail.test", &first);
    shop.write_by_hand("bo@mail.test", &price);
    let photos = complaint("ada").replying_to(&first);
    shop.receive(&photos);
    shop.receive(&complaint("bo").replying_to(&price));
    assert_eq!(statuses(&shop.pass()), ["skipped", "skipped"]);
    assert_eq!((shop.texts_to("ada@mail.test").len(), shop.texts_to("bo@mail.test").len()), (1, 1));
    let cases = shop.open_cases();
    assert_eq!((cases.as_array().unwrap().len(), &cases[0]["followUps"]), (2, &json!(1)), "{cases}");
    assert_mentions(&cases[1]["reason"], "theirs");

    shop.write_by_hand("ada@mail.test", &photos);
    assert_eq!(column(&shop.open_cases(), "from"), ["bo@mail.test"]);
}

#[test]
fn a_reply_that_never_leaves_opens_a_case() {
    let mut shop = Shop::holding();
    shop.receive(&price_question("ada"));
    shop.pass();
    assert_eq!(shop.open_cases(), json!([]));
    shop.home.run(&["outbox", "reject", id(&shop.replies_to("ada")[0])]).ok();
    assert_mentions(&shop.open_cases()[0]["reason"], "rejected");
    assert_eq!(shop.flagged(), ["Pris"]);

    shop.home.set("SEND_REAL_EMAILS", true);
    shop.server.relay().refuse(&["bo@mail.test"]);
    shop.receive(&price_question("bo"));
    shop.home.run(&["agent"]);
    assert!(column(&shop.open_cases(), "from").contains(&"bo@mail.test"));
}

#[test]
fn review_shows_the_category_the_files_and_that_someone_has_answered() {
    let mut shop = Shop::holding();
    let mail = complaint("ada").attach("crack.png", "image/png", "picture");
    shop.receive(&mail);
    shop.pass();
    let reply = shop.replies_to("ada").remove(0);
    let shown = shop.home.run(&["outbox", "show", id(&reply)]).ok().says("sorted as: support").says("crack.png");
    assert!(!shown.stdout.contains("Warning"));
    shop.write_by_hand("ada@mail.test", &mail);
    shop.home.run(&["outbox", "approve", "--yes", id(&reply)]).ok().says("Someone has answered");
}

#[test]
fn a_correction_replaces_a_reply_only_until_it_has_left() {
    let mut shop = Shop::holding();
    shop.receive(&price_question("ada"));
    let mail = shop.pass().remove(0);
    shop.home.run(&["agent", "correct", id(&mail), "nonsense"]).failed().says("sales");
    let racing = [(); 2].map(|()| start_agent(&shop.home, &["correct", id(&mail), "support"]));
    racing.into_iter().for_each(|mut agent| assert!(agent.wait().unwrap().success(), "{}", agent_log(&shop.home)));
    let replies = shop.replies_to("ada");
    assert_eq!(statuses(&replies).iter().filter(|status| **status != "rejected").collect::<Vec<_>>(), [&"held"]);
    let case = shop.open_cases()[0].take();
    assert_eq!(case["category"], "support");

    let back = shop.ask(&["correct", id(&case), "sales"]);
    assert_eq!(shop.open_cases(), json!([]));
    shop.home.run(&["outbox", "approve", "--yes", back["reply"]["outboxId"].as_str().unwrap()]).ok();
    shop.home.run(&["agent", "correct", id(&case), "meeting", "--high-priority"]).ok().says("has left already");
    shop.home.run(&["agent", "correct", id(&case), "meeting", "--ordinary"]).ok().says("notice to the manager stands");
    assert_eq!(shop.recipients(), ["ada@mail.test"]);
    assert_eq!(statuses(&shop.replies_to("boss")), ["held"]);
    assert_eq!(shop.ask(&["report"])["byCategory"], json!({"meeting": 1}));

    shop.home.run(&["agent", "history", "ada@mail.test"]).ok().says("correction/");
    shop.home.run(&["agent", "forget", "ada@mail.test"]).ok();
    assert_eq!((&shop.ask(&["history", "ada@mail.test"])["entries"], shop.open_cases()), (&json!([]), json!([])));
}

#[test]
fn the_manager_gets_one_digest_a_day() {
    let mut shop = Shop::open();
    edit_business(&shop.home, "\ntime_zone =", "\ndaily_digest = \"00:00\"\ntime_zone =");
    shop.receive(&from("cy", "Hm", "Zzz."));
    shop.pass();
    shop.pass();
    assert_eq!(shop.told_manager("Subject: Hm"), 1);
    assert!(shop.home.run(&["call", "nothing"]).failed().stderr.find("finish_triage_pass").is_none());
    edit_business(&shop.home, "\"00:00\"", "\"dawn\"");
    shop.home.run(&["agent"]).failed().says("08:00");
}

#[test]
fn a_loop_tells_the_manager_once_of_a_broken_catalogue() {
    let mut shop = Shop::open();
    shop.home.write("config/triage/catalog.csv", "nothing of use");
    shop.receive(&price_question("ada"));
    let mut agent = start_agent(&shop.home, &["--loop", "0.01"]);
    eventually(|| agent_log(&shop.home).matches("\"delayed\"").count() >= 3);
    agent.kill().unwrap();
    agent.wait().unwrap();
    assert_eq!(shop.told_manager("catalog.csv"), 1);
}

#[test]
fn the_report_counts_replies_as_they_stand_and_forgets_words() {
    let mut shop = Shop::holding();
    for mail in [price_question("ada"), price_question("bo"), from("cy", "Hm", "Zzz."), from("di", "Hm", "zzz")] {
        shop.receive(&mail);
    }
    shop.pass();
    shop.home.run(&["outbox", "approve", "--yes", id(&shop.replies_to("ada")[0])]).ok();
    let report = shop.ask(&["report"]);
    let counts = ["handled", "sent", "held", "leftToPerson", "escalated", "openCases"].map(|count| &report[count]);
    assert_eq!((json!(counts), &report["unsorted"][0]["count"]), (json!([4, 1, 1, 2, 0, 2]), &json!(2)));
    shop.home.run(&["agent", "forget", "di@mail.test"]).ok();
    assert_eq!(shop.ask(&["report", "--days", "2"])["unsorted"], json!([{"text": "Zzz.", "count": 1}]));
    shop.home.run(&["agent", "report"]).ok().says("Replies held").says("Zzz.");
    shop.home.run(&["agent", "report", "--days", "0"]).failed().says("from 1 to 366");
}
