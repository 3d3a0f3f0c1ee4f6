//! Counting mail, changing it in bulk, and undoing that.

use serde_json::{Value, json};

use crate::authoring::install_jmap;
use crate::sandbox::{act_with, rogue};
use crate::support::*;

const ANN: &str = "ann@mail.test";
const SHOP: &str = "news@shop.test";

/// The shop's letters, and one from a lookalike.
fn letters(count: usize) -> impl Iterator<Item = Mail> {
    let letter = |n| Mail::new(&format!("Offer {n}")).from(SHOP).header("List-Id", "Shop <Offers.shop.test>");
    (0..count).map(letter).chain([Mail::new("Other").from("news@shop.test.example")])
}

fn mailbox(count: usize) -> (Dovecot, Home, Proxy) {
    let (dovecot, mut home) = (Dovecot::start(), Home::new());
    let proxy = dovecot.add_proxied_account(&mut home, "ANN", ANN, Security::Plain);
    let mut imap = dovecot.login(ANN);
    for letter in letters(count) {
        imap.add("INBOX", &letter);
    }
    (dovecot, home, proxy)
}

fn change(action: &str, matching: Value, expect: impl Into<Value>) -> Value {
    json!({"account_name": "ANN", "action": action, "matching": matching, "expect": expect.into()})
}

fn undo(result: &Value) -> Value {
    json!({"account_name": "ANN", "action": "undo", "undo_id": result["undoId"]})
}

#[test]
fn two_thousand_letters_are_counted_archived_and_put_back() {
    let (dovecot, mut home, proxy) = mailbox(2000);
    let sizes = || ["INBOX", "Archive"].map(|folder| dovecot.login(ANN).messages(folder).len());
    assert_mentions(&home.call("count_emails", json!({"group_by": "sender"})).unwrap_err(), "MAILBAY_MIRROR");
    proxy.reset();
    let archived = home.call("modify_emails", change("archive", json!({"from": SHOP}), 2000)).unwrap();
    assert_eq!((&archived["count"], sizes()), (&json!(2000), [1, 2000]));
    assert!(proxy.traffic().round_trips <= 60, "{} without a mirror", proxy.traffic().round_trips);
    assert_eq!(home.call("modify_emails", undo(&archived)).unwrap(), json!({"count": 2000}));
    assert_eq!(sizes(), [2001, 0]);
    assert_mentions(&home.call("modify_emails", undo(&archived)).unwrap_err(), "once");

    home.set("MAILBAY_MIRROR", true).run(&["sync"]).ok();
    for (group_by, key) in [("domain", "@shop.test"), ("list", "offers.shop.test")] {
        let counted = home.call("count_emails", json!({"group_by": group_by})).unwrap();
        assert_eq!((&counted["groups"][0]["key"], &counted["groups"][0]["count"]), (&json!(key), &json!(2000)));
        assert_eq!(home.call("modify_emails", change("trash", json!({group_by: key}), 1)).unwrap()["matched"], 2000);
    }
    let counted = home.call("count_emails", json!({"group_by": "sender", "folder": "inbox"})).unwrap();
    let filters = json!({"from": counted["groups"][0]["key"], "folder": "inbox"});
    let preview = home.call("modify_emails", change("archive", filters.clone(), Value::Null)).unwrap();
    assert_eq!((column(&preview["sample"], "from"), sizes()), (vec![SHOP; 3], [2001, 0]));
    proxy.reset();
    let archived =
        home.call("modify_emails", change("archive", filters, counted["groups"][0]["count"].clone())).unwrap();
    assert!(proxy.traffic().round_trips <= 30, "{} with a mirror", proxy.traffic().round_trips);
    assert_eq!(sizes(), [1, 2000]);
    let one = home.call("search_emails", json!({"from": SHOP, "limit": 1})).unwrap();
    assert!(json!([counted, preview, archived, one]).to_string().len() < 4500);
}

#[test]
fn a_cut_link_tells_how_far_the_change_got() {
    let (dovecot, home, proxy) = mailbox(1100);
    proxy.cut_before(Direction::ToServer, "UID MOVE 101:600");
    let result = home.call("modify_emails", change("archive", json!({"subject": "Offer"}), 1100)).unwrap();
    assert_eq!([&result["count"], &result["uncertain"], &result["remaining"]], [500, 500, 100], "{result}");
    assert_eq!(dovecot.login(ANN).messages("Archive").len(), 500);
    assert_eq!(home.call("modify_emails", undo(&result)).unwrap(), json!({"count": 500}));
    assert_eq!(dovecot.login(ANN).messages("INBOX").len(), 1101);
}

#[test]
fn each_mail_gets_its_own_folder_and_marks_back_over_imap_and_jmap() {
    for is_jmap in [false, true] {
        let (cyrus, mut home) = (Cyrus::start(), Home::new());
        if is_jmap {
            cyrus.add_jmap_account(&mut home, "ANN", ANN);
            install_jmap(&home);
        } else {
            cyrus.add_imap_account(&mut home, "ANN", ANN);
        }
        let mut imap = cyrus.login(ANN);
        imap.create("Kept");
        imap.add("INBOX", &Mail::new("New").from(SHOP));
        imap.add("Kept", &Mail::new("Old").from(SHOP).seen());
        let client = home.serve();
        for (action, count) in [("mark_read", 1), ("trash", 2)] {
            cyrus.index();
            let result = client.ok("modify_emails", change(action, json!({"from": SHOP}), 2));
            assert!(imap.messages("INBOX").iter().all(|mail| mail.has_flag("\\Seen")));
            assert_eq!(client.ok("modify_emails", undo(&result)), json!({"count": count}));
            assert_eq!(["INBOX", "Kept"].map(|folder| imap.messages(folder)[0].has_flag("\\Seen")), [false, true]);
        }
    }
}

#[test]
fn gmail_changes_in_batches_and_gives_labels_back() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let user = gmail.user("ann@gmail.test");
    user.add_account(&mut home, "ANN");
    let ids: Vec<_> = letters(1200).map(|letter| user.add(&letter)).collect();
    let (label, _) = (user.create_label("Kept"), user.create_label("Done"));
    user.set_labels(&ids[0], &["INBOX", &label]);
    let labels = || ids.iter().map(|id| user.message(id).labels).collect::<Vec<_>>();
    let (before, client) = (labels(), home.serve());
    for (action, folder) in [("trash", None), ("move", Some("Done"))] {
        let mut arguments = change(action, json!({"subject": "Offer", "folder": "inbox"}), 1200);
        arguments["folder"] = json!(folder);
        let result = client.ok("modify_emails", arguments);
        assert_eq!((&result["count"], user.labelled("INBOX").len()), (&json!(1200), 1));
        assert_eq!(client.ok("modify_emails", undo(&result))["count"], 1200);
        assert!(labels() == before);
    }
    assert!(gmail.units() < 1500, "{}", gmail.units());
}

#[test]
fn a_workflow_needs_to_read_for_matching_and_undoes_only_in_its_accounts() {
    let mut home = Home::new();
    home.set("EMAIL_DEMO_ANN_DISPLAY_NAME", "Ann").set("EMAIL_DEMO_BOB_DISPLAY_NAME", "Bob");
    home.install_plugin_bytes(&rogue(&["rights=change-mail"]), "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--account", "bob", "--yes"]).ok();
    let client = home.serve();
    let result = client.ok("modify_emails", json!({"account_name": "ANN", "action": "trash", "email_ids": ["order"]}));
    let anywhere = json!({"action": "undo", "undo_id": result["undoId"]});
    let refusal = |arguments| act_with(&client, "mail", "modify_emails", arguments).unwrap_err();
    assert_mentions(&refusal(anywhere.clone()), "no such change");
    assert_mentions(
        &refusal(json!({"account_name": "BOB", "action": "flag", "matching": {"from": "a"}})),
        "not allowed",
    );
    assert_eq!(client.ok("modify_emails", anywhere), json!({"count": 1}));
    assert_mentions(&client.err("modify_emails", change("trash", json!({"from": null}), 1)), "needs a filter");
}
