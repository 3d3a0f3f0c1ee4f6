//! The workflow in Python, built by its Makefile.

use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Home, Output, column};

/// One test, since each process takes a while to load an 18 MB component.
#[test]
fn the_python_workflow_lists_the_demo_mail_that_awaits_an_answer() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    Output::of(Command::new("make").current_dir(root.join("plugins/awaiting")), b"").ok();
    let home = Home::demo();
    home.install_plugin(&root.join("target/python/awaiting.wasm"), "awaiting.wasm");
    home.run(&["plugin", "allow", "awaiting", "--yes"]).ok().says("read mail");
    let client = home.serve();

    let waiting = client.ok("list_awaiting_answer", json!({}));

    let ids = column(&waiting["emails"], "id");
    assert_eq!((ids[0], &waiting["emails"][0]["daysWaiting"]), ("invoice", &json!(4)));
    assert_eq!(ids.last(), Some(&"price-question"));
    for answered_or_automatic in ["order", "newsletter", "out-of-office"] {
        assert!(!ids.contains(&answered_or_automatic), "{ids:?}");
    }
    let theirs = client.ok("list_awaiting_answer", json!({"waiting_for": "them", "days": 7}));
    assert_eq!(theirs["emails"], json!([]));
    assert_eq!(client.err("list_awaiting_answer", json!({"days": 0}))["code"], -32602);
    let unknown = client.err("list_awaiting_answer", json!({"account_name": "NOBODY"}));
    assert!(unknown["message"].as_str().unwrap().contains("no account named"), "{unknown}");
}
