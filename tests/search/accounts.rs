//! Naming an account, and arguments that do not go together.

use serde_json::json;

use super::*;
use crate::support::{Mail, assert_mentions};

#[test]
fn an_account_is_taken_by_its_address_or_display_name_unless_another_shares_it() {
    let (dovecot, mut home) = two_accounts();
    dovecot.add_account(&mut home, "TWIN", BOB);
    home.set("EMAIL_IMAP_ANN_DISPLAY_NAME", "Åsa på jobbet").set("EMAIL_IMAP_TWIN_DISPLAY_NAME", "Ann");
    let client = home.serve();
    for name in ["Ann@Mail.test", "Ann Berg <ann@mail.test>", "åsa på jobbet", "Ann"] {
        assert_eq!(client.ok("test_connection", json!({"account_name": name}))["accountName"], "ANN", "{name}");
    }
    let shared = client.err("list_emails", json!({"account_name": BOB}));
    assert_eq!((&shared["code"], &shared["data"]["suggestion"]), (&json!(-32003), &json!("Use one of BOB, TWIN.")));
}

#[test]
fn changing_an_id_of_another_account_names_that_account() {
    let (dovecot, home) = two_accounts();
    dovecot.login(ANN).add("INBOX", &Mail::new("Order"));
    let client = home.serve();
    let id = client.ok("list_emails", json!({}))["emails"][0]["id"].take();
    let flag = json!({"account_name": "BOB", "email_ids": [id], "action": "flag"});
    assert_mentions(&client.err("modify_emails", flag.clone()), "listed for ANN");
    assert_mentions(&home.call("modify_emails", flag).unwrap_err(), "An id belongs to one account");
}

#[test]
fn reading_an_id_of_another_account_names_that_account() {
    let (dovecot, home) = two_accounts();
    dovecot.login(ANN).add("INBOX", &Mail::new("Order"));
    let client = home.serve();
    let id = client.ok("list_emails", json!({}))["emails"][0]["id"].take();
    for (tool, argument) in
        [("get_email_detail", "email_id"), ("get_thread", "email_id"), ("save_draft", "reply_to_id")]
    {
        assert_mentions(&client.err(tool, json!({"account_name": "BOB", argument: id})), "listed for ANN");
    }
}

#[test]
fn an_account_whose_provider_is_not_loaded_is_not_called_missing() {
    let mut home = Home::new();
    home.set("EMAIL_JMAP_WORK_USER", ANN);
    assert_mentions(&home.call("list_emails", json!({})).unwrap_err()["message"], "no provider named JMAP is loaded");
}

#[test]
fn an_address_that_could_not_be_learnt_is_not_just_empty() {
    let (gmail, mut home) = (crate::support::FakeGmail::start(), Home::new());
    let ann = gmail.user(ANN);
    ann.add_account(&mut home, "ANN");
    ann.revoke();
    home.unset("EMAIL_GMAIL_ANN_ADDRESS").unset("EMAIL_GMAIL_ANN_USER");
    let listed = home.call("list_accounts", json!({"include_status": false})).unwrap();
    assert_eq!(listed["accounts"][0]["error"]["code"], -32001, "{listed}");
}

#[test]
fn a_folder_that_an_action_does_not_use_is_named() {
    let home = Home::demo();
    let archive = |id, folder| {
        let arguments = json!({"account_name": "DEMO", "email_ids": [id], "action": "archive", "folder": folder});
        home.call("modify_emails", arguments).unwrap()["warnings"].take()
    };
    assert_mentions(&archive("invoice", "取引先"), "use `move`");
    assert!(archive("thank-you", "Archive").is_null());
}
