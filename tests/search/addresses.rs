//! A whole address matches only itself.

use jiff::Timestamp;
use serde_json::json;

use super::*;
use crate::sandbox::{act_with, rogue};
use crate::support::{FakeGmail, Mail, assert_mentions};

const DEALS: &str = "deals@shop.example";

#[test]
fn pages_of_one_sender_neither_skip_nor_repeat_over_providers() {
    let ((dovecot, mut home), gmail) = (two_accounts(), FakeGmail::start());
    let (mut ann, mut bob, cy) = (dovecot.login(ANN), dovecot.login(BOB), gmail.user("cy@mail.test"));
    cy.add_account(&mut home, "CY");
    let others = ["bestdeals@shop.example", "deals@shop.example.org", "deals@shop.example <eve@other.example>"];
    let (mut rng, mut wanted) = (fastrand::Rng::with_seed(1), Vec::new());
    for number in 0..60 {
        let (subject, is_wanted) = (format!("Offer {number:02}"), rng.u8(..4) == 0);
        let sender = if is_wanted { "Shop <Deals@Shop.example>" } else { others[number % 3] };
        // Several mails share each moment.
        let mail = Mail::new(&subject).from(sender).at(format!("2026-03-01T10:{:02}:00Z", number / 5));
        match rng.u8(..3) {
            0 => drop(ann.add("INBOX", &mail)),
            1 => drop(bob.add("INBOX", &mail)),
            _ => drop(cy.add(&mail)),
        }
        wanted.extend(is_wanted.then_some(subject));
    }
    let client = home.serve();

    let mut all = found(&client, json!({"from": DEALS, "limit": 50}));
    for limit in [1, 2, 7] {
        assert_eq!(found(&client, json!({"from": DEALS, "limit": limit})), all, "{limit}");
        let first = client.ok("search_emails", json!({"from": DEALS, "limit": limit}));
        assert_eq!(column(&first["emails"], "subject"), all[..limit]);
    }
    all.sort();
    assert_eq!(all, wanted);
    for part in ["deals@", "deals@shop"] {
        assert_eq!(found(&client, json!({"from": part, "limit": 50})).len(), 60, "{part}");
    }
}

#[test]
fn a_recipient_may_be_in_copy_and_a_workflows_ids_obey_the_same_rule() {
    let (dovecot, home) = two_accounts();
    let (mut ann, alike) = (dovecot.login(ANN), "bestdeals@shop.example");
    ann.add("INBOX", &Mail::new("To").to(DEALS));
    ann.add("INBOX", &Mail::new("Cc").to(alike).header("Cc", DEALS));
    ann.add("INBOX", &Mail::new("Like To").to(alike));
    ann.add("INBOX", &Mail::new("Like Cc").header("Cc", alike));
    home.install_plugin_bytes(&rogue(&["rights=read-mail"]), "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    let client = home.serve();

    assert_eq!(found(&client, json!({"to": DEALS, "limit": 1})), ["Cc", "To"]);
    assert_eq!(found(&client, json!({"to": format!("{alike}, Shop <{DEALS}>")})), ["Cc"]);
    let filter = json!({"to": DEALS, "account_name": "ANN"});
    let page = client.ok("search_emails", filter.clone());
    assert_eq!(act_with(&client, "ids", "", filter).unwrap(), json!(column(&page["emails"], "id")));
}

#[test]
fn a_flood_from_a_similar_address_cuts_the_page_short_and_says_so() {
    let (dovecot, mut home) = two_accounts();
    let mut ann = dovecot.login(ANN);
    ann.add("INBOX", &Mail::new("Noise").from("bestdeals@shop.example").at(Timestamp::now()));
    ann.command("SELECT INBOX");
    (0..10).for_each(|_| drop(ann.command("COPY 1:* INBOX")));
    ann.add("INBOX", &Mail::new("Wanted").from(DEALS));
    let client = home.set("MAILBAY_TIMEOUT", 120).serve();

    let first = client.ok("search_emails", json!({"from": DEALS, "account_name": "ANN"}));
    assert_eq!(first["emails"], json!([]));
    assert_mentions(&first["warnings"], "nextCursor continues");
    let rest = json!({"from": DEALS, "account_name": "ANN", "cursor": first["nextCursor"]});
    assert_eq!(found(&client, rest), ["Wanted"]);
}
