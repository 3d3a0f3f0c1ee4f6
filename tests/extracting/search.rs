//! The mirror finds words inside attachments.

use serde_json::{Value, json};

use super::rogue;
use crate::support::*;

const ANN: &str = "ann@mail.test";
const UNKNOWN: &str = "application/octet-stream";

fn mirrored(mails: &[Mail]) -> (Dovecot, Home, Proxy) {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    let proxy = dovecot.add_proxied_account(&mut home, "ANN", ANN, Security::Plain);
    let mut imap = dovecot.login(ANN);
    for mail in mails {
        imap.add("INBOX", mail);
    }
    home.set("MAILBAY_MIRROR", true).install_plugin_bytes(&rogue(&[]), "rogue.wasm");
    (dovecot, home, proxy)
}

fn search(home: &Home, query: &str) -> Value {
    home.call("search_emails", json!({"query": query})).unwrap()
}

#[test]
fn a_hit_names_the_attachment_and_shows_the_passage() {
    let padding = "filler ".repeat(60_000);
    let (_dovecot, home, _proxy) = mirrored(&[
        Mail::new("small").text("Se bilagan.").attach("a.png", "image/png", [1, 2]).attach(
            "order.csv",
            "text/csv",
            "Reglar;40",
        ),
        Mail::new("large").attach("請求書.rogue", UNKNOWN, format!("{padding} 合計金額 slutfakturan")),
        Mail::new("plain").text("Inga reglar här."),
    ]);

    let synced = home.run(&["sync", "--json"]).ok().json();

    assert_eq!(synced["accounts"][0]["attachmentsWaiting"], 0);
    for (query, file, passage) in [
        ("金額", "請求書.rogue", "合計金額"),
        ("faktura", "請求書.rogue", "slutfakturan"),
        ("40", "order.csv", "Reglar;40"),
    ] {
        let page = search(&home, query);
        assert_eq!(
            (&page["total"], &page["emails"][0]["matchedIn"], page.get("warnings")),
            (&json!(1), &json!(file), None),
            "{page}"
        );
        assert_mentions(&page["emails"][0]["match"], passage);
    }
    assert_eq!(column(&search(&home, "bilagan reglar")["emails"], "subject"), ["small"]);
    let ranked = home.call("search_emails", json!({"query": "reglar", "sort": "relevance"})).unwrap();
    assert_eq!(column(&ranked["emails"], "subject"), ["plain", "small"]);
}

#[test]
fn attachments_are_read_again_only_when_their_extractor_changes() {
    let (_dovecot, home, proxy) = mirrored(&[
        Mail::new("known").attach("a.rogue", UNKNOWN, "apple"),
        Mail::new("new").attach("b.fresh", UNKNOWN, "banana"),
        Mail::new("text").attach("c.txt", "text/plain", "cherry ".repeat(100_000)),
    ]);
    let client = home.serve();
    let finds = |query| client.ok("search_emails", json!({"query": query}))["total"] == 1;
    eventually(|| finds("apple") && finds("cherry"));
    assert!(!finds("banana"));
    let downloads = || proxy.transcript(Direction::ToServer).matches("BODY.PEEK[2]").count();
    let before = downloads();

    home.install_plugin_bytes(&rogue(&["name=fresh", "version=fresher", "ending=fresh", "other=x"]), "fresh.wasm");
    eventually(|| finds("banana"));
    home.install_plugin_bytes(&rogue(&["version=second"]), "rogue.wasm");
    eventually(|| finds("second apple"));
    std::fs::remove_file(home.path().join("plugins/fresh.wasm")).unwrap();
    eventually(|| !finds("banana"));

    assert_eq!((before, downloads()), (1, 1));
}

#[test]
fn a_search_says_which_attachments_it_could_not_look_into() {
    let (dovecot, home, proxy) = mirrored(&[
        Mail::new("crashes").attach("a.rogue", UNKNOWN, "panic"),
        Mail::new("too large").attach("b.txt", "text/plain", "elephant\n".repeat(1_300_000)),
        Mail::new("good").attach("c.rogue", UNKNOWN, "mouse"),
    ]);
    home.run(&["sync"]).ok();

    assert_eq!(search(&home, "mouse").get("warnings"), None);
    assert_mentions(&search(&home, "elephant")["warnings"], "Attachments of 2 mails could not be searched");
    assert!(!proxy.transcript(Direction::ToServer).contains("BODY.PEEK[2]"));

    dovecot.login(ANN).add("INBOX", &Mail::new("later").attach("d.txt", "text/plain", "mouse"));
    let page = home.call("search_emails", json!({"query": "mouse", "fresh": true})).unwrap();
    assert_mentions(&page["warnings"], "The attachments of 1 mail are not read yet");
}
