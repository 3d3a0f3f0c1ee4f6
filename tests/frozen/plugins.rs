//! Components that were compiled against release 1. Between them they use every interface of its WIT.

use serde_json::json;

use super::fixture;
use crate::sandbox::{act, act_with};
use crate::support::*;

#[test]
fn a_released_provider_and_workflow_still_work() {
    let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    dovecot.add_account(&mut home, "ANN", "ann@mail.test");
    dovecot
        .login("ann@mail.test")
        .add("INBOX", &Mail::new("Hej").attach("big.bin", "application/zip", vec![1; 500_000]));
    for (file, name) in [("provider-1.wasm", "imap"), ("workflow-1.wasm", "rogue")] {
        home.install_plugin(&fixture(file), file);
        home.run(&["plugin", "allow", name, "--yes"]).ok();
    }
    home.set("SEND_REAL_EMAILS", true).run(&["doctor"]).ok().says("plugin imap: replaced").says("plugin rogue: active");
    let client = home.serve();

    let id = act_with(&client, "ids", "", json!({"account_name": "ANN"})).unwrap()[0].take();
    let about = |field: &str| json!({"account_name": "ANN", field: id});
    assert_eq!(act(&client, "mail", "list_emails").unwrap()["emails"][0]["id"], id);
    assert_eq!(client.ok("get_email_detail", about("email_id"))["hasAttachments"], true);
    assert_eq!(act_with(&client, "send", "key", about("reply_to_id")).unwrap()["status"], "sent");
    assert_eq!(column(&client.ok("get_thread", about("email_id"))["emails"], "subject"), ["Hej", "Re: Hej"]);
    let draft = client.ok("save_draft", about("reply_to_id"));
    client.ok("modify_emails", json!({"account_name": "ANN", "email_ids": [draft["id"]], "action": "trash"}));
    assert_eq!(dovecot.login("ann@mail.test").subjects("Trash"), ["Re: Hej"]);
    assert_eq!(act(&client, "count", "visits").unwrap(), json!([1, ["visits"]]));
}
