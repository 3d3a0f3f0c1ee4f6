//! `agent try`.

use crate::support::*;

#[test]
fn a_mail_is_tried_with_the_shops_own_files_and_no_account_and_leaves_nothing() {
    let mut home = Home::new();
    home.run_with_stdin(&["agent", "try"], "Hello").failed().says("agent init");
    home.run(&["agent", "init"]).ok();
    home.write("config/triage/catalog.csv", "name,price,unit\nBirch dowel,77,each\n");
    home.set("SEND_REAL_EMAILS", true);
    let question = "Hello,\n\nWhat is the price of a birch dowel?\n";
    let from = "From: Ada <ada@example.org>\nDate: Mon, 1 Jan 2001 10:00:00 +0000\n";
    home.write("old.eml", format!("{from}Subject: Price\n\n{question}"));

    for tried in [home.run_with_stdin(&["agent", "try"], question), home.run(&["agent", "try", "old.eml"])] {
        tried.ok().says("Sorted as: sales").says("This reply would be sent").says("Birch dowel: 77");
    }
    let threat = "Subject: Broken\n\nThe boards were cracked. My lawyer will contact you.";
    let tried = home.run_with_stdin(&["agent", "try", "--json"], threat).ok().json();

    assert!(tried["highPriority"] == true && tried["tellsManager"] == true, "{tried}");
    assert_eq!(home.run(&["outbox", "list", "--json"]).ok().json()["items"], serde_json::json!([]));
    assert_eq!(home.run(&["agent", "history", "ada@example.org"]).ok().json()["entries"], serde_json::json!([]));
    assert!(!home.path().join("demo").exists());
    home.run_with_stdin(&["agent", "try"], " \n").failed().says("no mail to try");
}
