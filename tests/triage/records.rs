//! What is stored about a customer: shown as it is, and erased on request or with age.

use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::*;
use crate::support::assert_mentions;

fn cases(shop: &Shop, customer: &str) -> usize {
    let history = shop.home.run(&["agent", "history", &format!("{customer}@mail.test")]).ok().json();
    crate::support::column(&history["entries"], "key").iter().filter(|key| key.starts_with("case/")).count()
}

#[test]
fn a_retry_shows_the_text_that_was_sent() {
    let shop = Shop::open();
    let client = shop.home.serve();
    let call = |tool, words: &str| {
        let arguments = json!({
            "from_email": "ada@mail.test", "subject": "Boards", "body": "Cracked.", "reply_text": words, "email_type": words,
        });
        client.call(tool, arguments)
    };
    for (tool, recipient) in [("handle_support_email", "ada@mail.test"), ("notify_manager", MANAGER)] {
        shop.server.relay().refuse(&[recipient]);
        call(tool, "Our first words").unwrap_err();
        shop.server.relay().refuse(&[]);
        let retried = call(tool, "Our second words").unwrap();
        assert!(shop.texts_to(recipient)[0].contains("first words"));
        assert_mentions(&retried["reply"], "first words");
        assert_mentions(&retried["warnings"], "earlier try");
    }
}

#[test]
fn forget_asks_on_a_terminal() {
    let mut shop = Shop::open();
    shop.receive(&complaint("ada"));
    shop.pass();
    let forget = shop.home.command(&[]);
    let on_terminal = |flags: &str, keys: &[u8]| {
        let line = format!("'{}' agent forget 'Ada <ada@mail.test>' {flags}", forget.get_program().display());
        let mut script = Command::new("script");
        script.args(["-qec", &line, "/dev/null"]).current_dir(shop.home.path());
        Output::of(script.envs(forget.get_envs().filter_map(|(name, value)| Some((name, value?)))), keys)
    };
    on_terminal("", b"n\n").failed().says("Nothing was done");
    assert_eq!(cases(&shop, "ada"), 1);
    on_terminal("", b"y\n").ok().says("Records erased");
    assert_eq!(cases(&shop, "ada"), 0);
    on_terminal("--yes", b"").ok().says("Records erased");
}

#[test]
fn old_finished_cases_are_dropped_once_a_day_and_their_mail_is_not_answered_again() {
    let mut shop = Shop::open();
    let old = |customer| complaint(customer).at(Timestamp::now() - SignedDuration::from_hours(24 * 5));
    let answered = old("ada");
    shop.receive(&answered);
    shop.receive(&complaint("bo"));
    shop.pass();
    shop.home.unset("SEND_REAL_EMAILS");
    shop.receive(&old("cy"));
    assert_eq!(statuses(&shop.pass()), ["held"]);
    assert_eq!(cases(&shop, "ada"), 1);

    shop.home.set("SEND_REAL_EMAILS", true).set("MAILBAY_KEEP_DAYS", 3);
    shop.receive(&answered);
    assert!(shop.pass().is_empty());
    assert_eq!(["ada", "bo", "cy"].map(|customer| cases(&shop, customer)), [0, 1, 1]);

    shop.receive(&old("di"));
    shop.pass();
    shop.pass();
    assert_eq!(cases(&shop, "di"), 1, "today's sweep is over");
}
