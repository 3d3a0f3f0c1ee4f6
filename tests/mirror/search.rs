//! What a search can do with a mirror.

use serde_json::{Value, json};

use super::serve_mirrored;
use crate::support::*;

const ANN: &str = "ann@mail.test";

struct Mailbox {
    _dovecot: Dovecot,
    home: Home,
    client: Client,
}

impl Mailbox {
    /// Oldest first. Those from Ann go to Sent.
    fn with(mails: impl IntoIterator<Item = Mail>) -> Self {
        let (dovecot, mut home) = (Dovecot::start(), Home::new());
        dovecot.add_account(&mut home, "ANN", ANN);
        let mut imap = dovecot.login(ANN);
        for (mail, minute) in mails.into_iter().zip(0..) {
            let mail = mail.at(jiff::Timestamp::from_second(1_700_000_000 + minute * 60).unwrap());
            let is_own = String::from_utf8_lossy(&mail.bytes()).contains(&format!("From: {ANN}"));
            imap.add(if is_own { "Sent" } else { "INBOX" }, &mail);
        }
        Self { client: serve_mirrored(&mut home), _dovecot: dovecot, home }
    }

    fn search(&self, arguments: Value) -> Value {
        self.client.ok("search_emails", arguments)
    }

    #[track_caller]
    fn finds(&self, arguments: Value, subjects: &[&str]) {
        let page = self.search(arguments.clone());
        assert_eq!(column(&page["emails"], "subject"), subjects, "{arguments}");
        assert_eq!(page["total"], subjects.len(), "{arguments}");
    }
}

#[test]
fn parts_of_words_match_in_any_case_width_and_form() {
    let mailbox = Mailbox::with([
        Mail::new("a").text("Här kommer slutfakturan för taket, som vi får imorgon."),
        Mail::new("b").text("先日の請求書をお送りします。ｶﾞｲﾄﾞは ＡＢＣ です。").from("山田 太郎 <taro@mail.test>"),
        Mail::new("c").text("Min far och A\u{30a}sa ses nästa\nvecka."),
    ]);
    for (query, subjects) in [
        ("FAKTURA", &["a"][..]),
        ("請求", &["b"]),
        ("書", &["b"]),
        ("請求書をお送り", &["b"]),
        ("請書", &[]),
        ("ガイド abc", &["b"]),
        ("山田太郎", &["b"]),
        ("får", &["a"]),
        ("far", &["c"]),
        ("åsa", &["c"]),
        ("\"nästa vecka\"", &["c"]),
        ("\"vecka nästa\"", &[]),
        ("taket vecka", &[]),
        ("taro@mail.test", &["b"]),
    ] {
        mailbox.finds(json!({"query": query}), subjects);
    }
    mailbox.finds(json!({"from": "山田太郎"}), &["b"]);
}

#[test]
fn the_indexs_own_syntax_is_only_text() {
    let mailbox = Mailbox::with([Mail::new("a").text("one or two, near the subject"), Mail::new("b").text("one")]);
    for query in ["one OR two", "subject:", "NEAR(one", "tw* one\"", "{one} ^two", "one - two"] {
        let page = mailbox.search(json!({"query": query}));
        assert!(!column(&page["emails"], "subject").contains(&"b"), "{query}: {page}");
    }
    assert_mentions(&mailbox.search(json!({"query": "???"}))["warnings"], "no letter or digit");
}

#[test]
fn the_further_filters_narrow_a_search() {
    let mailbox = Mailbox::with([
        Mail::new("kyoto").from("deals@shop.test").header("List-Id", "<deals.shop.test>").text("trip"),
        Mail::new("osaka").from("bestdeals@shop.test").text("trip by train").flag("\\Flagged"),
        Mail::new("nara").text("trip").attach("Resplan 2027.pdf", "application/pdf", "%PDF"),
    ]);
    mailbox.finds(json!({"any_of": ["kyoto", "osaka"]}), &["osaka", "kyoto"]);
    mailbox.finds(json!({"query": "trip", "none_of": ["by train", "nara"]}), &["kyoto"]);
    mailbox.finds(json!({"none_of": "kyoto"}), &["nara", "osaka"]);
    mailbox.finds(json!({"not_from": "deals@shop.test"}), &["nara", "osaka"]);
    mailbox.finds(json!({"not_from": "shop.test"}), &["nara"]);
    mailbox.finds(json!({"from": "deals@shop.test"}), &["kyoto"]);
    mailbox.finds(json!({"flagged": true}), &["osaka"]);
    mailbox.finds(json!({"bulk": true}), &["kyoto"]);
    mailbox.finds(json!({"bulk": false}), &["nara", "osaka"]);
    mailbox.finds(json!({"filename": "plan 2027.PDF"}), &["nara"]);
    let hit = &mailbox.search(json!({"query": "resplan"}))["emails"][0];
    assert_eq!(json!([hit["match"], hit["matchedIn"]]), json!(["Resplan 2027.pdf", "Resplan 2027.pdf"]));
}

#[test]
fn awaiting_goes_by_the_last_mail_of_each_thread() {
    let [answered, open] = ["answered", "open"].map(|subject| Mail::new(subject).from("bob@mail.test").to(ANN));
    let asked = Mail::new("asked").from(ANN).to("bob@mail.test");
    let mailbox = Mailbox::with([
        answered.clone(),
        open,
        asked.clone(),
        Mail::new("my reply").from(ANN).to("bob@mail.test").replying_to(&answered),
        Mail::new("his reply").from("bob@mail.test").to("ann+work@mail.test").replying_to(&asked),
        Mail::new("robot").from("no-reply@shop.test").to(ANN),
        Mail::new("for others").from("bob@mail.test").to("team@mail.test"),
    ]);
    mailbox.finds(json!({"awaiting": "me"}), &["his reply", "open"]);
    mailbox.finds(json!({"awaiting": "them"}), &["my reply"]);
}

#[test]
fn relevance_weighs_the_subject_and_sender_over_the_body_and_history_least() {
    let mailbox = Mailbox::with([
        Mail::new("Lund"),
        Mail::new("sender").from("Eva Lund <eva@mail.test>"),
        Mail::new("body").text("We meet in Lund."),
        Mail::new("part").text("We meet in Björklunda."),
        Mail::new("history").text("Yes.\n\nOn 1 May 2023, Bob wrote:\n> We meet in Lund."),
    ]);
    let (mut arguments, mut subjects) = (json!({"query": "lund", "sort": "relevance", "limit": 2}), Vec::new());
    loop {
        let page = mailbox.search(arguments.clone());
        subjects.extend(column(&page["emails"], "subject").into_iter().map(String::from));
        arguments["cursor"] = page["nextCursor"].clone();
        if arguments["cursor"].is_null() {
            break;
        }
    }
    assert_eq!(subjects, ["Lund", "sender", "body", "part", "history"]);
}

#[test]
fn a_hit_shows_its_passage_and_a_miss_the_near_words() {
    let text = format!("{} Leveransen kommer på fredag. {}", "Hej och välkommen. ".repeat(60), "Tack. ".repeat(80));
    let mailbox = Mailbox::with([Mail::new("a").text(&text)]);
    let page = mailbox.search(json!({"query": "leverans"}));
    let passage = page["emails"][0]["match"].as_str().unwrap();
    assert!(passage.contains("Leveransen kommer") && passage.chars().count() <= 200, "{passage}");
    assert!(page["didYouMean"].is_null());
    assert_eq!(mailbox.search(json!({"query": "leveransne"}))["didYouMean"], json!(["leveransen"]));
    assert_eq!(mailbox.search(json!({"query": "valkommen fredag"}))["didYouMean"], json!(["välkommen"]));
}

#[test]
fn the_total_is_exact_up_to_a_thousand() {
    let mailbox =
        Mailbox::with((0..1001).map(|number| Mail::new(if number == 0 { "first" } else { "later" }).text("same")));
    let counted = |query| {
        let page = mailbox.search(json!({"query": query}));
        let next = mailbox.search(json!({"query": query, "cursor": page["nextCursor"]}));
        assert_eq!(next["total"], page["total"]);
        json!([page["total"], page["totalIsLowerBound"]])
    };
    assert_eq!((counted("later"), counted("same")), (json!([1000, null]), json!([1000, true])));
}

#[test]
fn without_a_mirror_what_the_server_cannot_do_is_refused_with_the_way_to_one() {
    let mut mailbox =
        Mailbox::with([Mail::new("a").from("deals@shop.test"), Mail::new("b").from("bestdeals@shop.test")]);
    mailbox.home.set("EMAIL_IMAP_ANN_MIRROR", false);
    for arguments in [json!({"awaiting": "me"}), json!({"bulk": true}), json!({"query": "a", "sort": "relevance"})] {
        assert_mentions(&mailbox.home.call("search_emails", arguments).unwrap_err(), "EMAIL_IMAP_ANN_MIRROR=true");
    }
    let page = mailbox.home.call("search_emails", json!({"not_from": "deals@shop.test"})).unwrap();
    assert_eq!((column(&page["emails"], "subject"), &page["total"]), (vec!["b"], &Value::Null));
}
