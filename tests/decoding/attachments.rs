use std::process::Command;

use serde_json::{Value, json};

use super::{Inbox, file, multipart, part, text, warns};
use crate::support::{Client, Era};

/// The arguments that get the attachment, from a new mail that has it.
fn delivered(inbox: &Inbox, attachment: String) -> Value {
    let entity = multipart("mixed", &[part("text/plain", "Attached."), attachment]);
    let mail = inbox.deliver(format!("Subject: File\nMIME-Version: 1.0\n{entity}"));
    json!({"account_name": "ANN", "email_id": mail["id"], "attachment_id": "2"})
}

#[test]
fn a_result_stays_under_a_megabyte() {
    let inbox = Inbox::new();
    for (kind, content, is_shown) in [
        ("image/png", vec![7; 600_000], true),
        ("image/png", vec![7; 760_000], false),
        ("text/plain", vec![b'a'; 199_000], true),
        ("text/plain", vec![b'"'; 199_000], false),
    ] {
        let arguments = delivered(&inbox, file(&format!("Content-Type: {kind}; name=file"), &content));
        let call = json!({"name": "get_attachment", "arguments": arguments});
        let result = inbox.client.request("tools/call", call).unwrap();
        let size = result.to_string().len();
        assert!(size < 1_000_000 && (size > content.len()) == is_shown, "{kind}: {size} bytes");
        if !is_shown {
            assert!(std::fs::read(text(&result["structuredContent"], "path")).unwrap() == content);
        }
    }
}

#[test]
fn what_is_damaged_or_removed_in_an_attachment_is_warned_of() {
    let inbox = Inbox::new();
    for (attachment, warning) in [
        ("Content-Type: application/pdf\nContent-Transfer-Encoding: base64\n\nJVBE=!Ri0x".into(), "damaged base64"),
        (file("Content-Type: text/html; name=a.html", "Shown<p hidden>secret</p>"), "Hidden text"),
        (part("message/rfc822", "Subject: Inner\nContent-Transfer-Encoding: base64\n\nSGVqI"), "damaged base64"),
    ] {
        let result = inbox.client.ok("get_attachment", delivered(&inbox, attachment));
        assert!(warns(&result, warning), "{result}");
    }
}

#[test]
fn a_file_that_does_not_fit_on_the_disk_leaves_nothing() {
    let inbox = Inbox::new();
    let arguments = delivered(&inbox, file("Content-Type: application/pdf; name=plan.pdf", vec![7; 3 << 20]));
    let serve = inbox.home.command(&["serve"]);
    // The limit is set only once the plugin is loaded, and stands in for a full disk.
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", "trap '' XFSZ; exec \"$0\" serve"]).arg(serve.get_program()).current_dir(inbox.home.path());
    shell.env_clear().envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let client = Client::connect(shell, Era::Handshake);
    client.ok("list_emails", json!({}));
    let limit = Command::new("prlimit").args(["--fsize=1000000", "--pid", &client.pid().to_string()]).status();
    assert!(limit.unwrap().success());

    let error = client.err("get_attachment", arguments.clone());
    assert!(text(&error, "message").contains("Cannot save"), "{error}");
    assert_eq!(std::fs::read_dir(inbox.home.path().join("files")).unwrap().count(), 0);
    assert!(text(&inbox.client.ok("get_attachment", arguments), "path").ends_with("/plan.pdf"));
}
