//! Every result is one that a client takes.

use serde_json::json;

use super::Mailbox;
use crate::support::*;

#[test]
fn a_result_over_1_mb_is_an_error_that_says_how_to_ask_for_less() {
    let mailbox = Mailbox::with(&Mail::new("Long").text(&"Many words, and more words.\n".repeat(22_000)));
    let (client, id) = (mailbox.home.serve(), mailbox.newest_id());
    let read = |count: u32| json!({"account_name": "ANN", "email_id": id, "max_chars": count});

    // The text alone would fit, but it is given twice.
    assert_mentions(&client.call("get_email_detail", read(600_000)).err().unwrap()["data"]["suggestion"], "max_chars");
    assert_eq!(client.ok("get_email_detail", read(400_000))["nextOffset"], 400_000);
    assert_eq!(mailbox.home.call("get_email_detail", read(600_000)).unwrap()["nextOffset"], 600_000);

    let arguments = json!({"account_name": "ANN", "email_ids": "x".repeat(2_000_000), "action": "flag"});
    assert!(client.err("modify_emails", arguments).to_string().len() < 1_000_000);
}

#[test]
fn a_picture_comes_without_structured_content() {
    let mailbox = Mailbox::with(&Mail::new("Logo").attach("logo.png", "image/png", b"\x89PNG\r\n\x1a\n".to_vec()));
    let arguments = json!({"account_name": "ANN", "email_id": mailbox.newest_id(), "attachment_id": "2"});
    let call = json!({"name": "get_attachment", "arguments": arguments});
    let result = mailbox.home.serve().request("tools/call", call).unwrap();
    assert_eq!((column(&result["content"], "type"), result.get("structuredContent")), (vec!["text", "image"], None));
    assert_mentions(&result["content"][0]["text"], "logo.png");
}
