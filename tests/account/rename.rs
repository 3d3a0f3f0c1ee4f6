//! `mailbay account rename`

use serde_json::json;

use super::{env_file, words};
use crate::support::{Dovecot, FakeGmail, Home, column};

/// Moves the accounts out of the environment, which no command can change.
fn move_accounts_to_file(home: &mut Home) -> String {
    let mut file = String::from("# Mine\r\n");
    for (name, value) in home.settings().clone().into_iter().filter(|(name, _)| name.starts_with("EMAIL_")) {
        home.unset(&name);
        file += &format!("export {name}='{value}' # kept\r\n");
    }
    home.write(".env", &file);
    file
}

#[test]
fn only_the_names_change_and_held_mail_follows() {
    let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    dovecot.add_account(&mut home, "WORK", "ann@mail.test");
    dovecot.add_account(&mut home, "WORK_OLD", "old@mail.test");
    home.run(&words("account rename work shop")).failed().says("set in the environment");
    let before = move_accounts_to_file(&mut home);
    let mail = json!({"account_name": "WORK", "to": "bob@mail.test", "subject": "Hi", "text": "Hello"});
    let held = home.call("send_email", mail).unwrap();
    for (names, cause) in [("work work_old", "already"), ("work all", "cannot name"), ("nobody x", "no account")] {
        home.run(&words(&format!("account rename {names}"))).failed().says(cause);
    }
    assert_eq!(env_file(&home), before);

    home.set("MAILBAY_PLUGIN_DIGEST_ACCOUNTS", "home,work");
    home.run(&words("account rename work shop")).ok().says("WORK to SHOP").says("MAILBAY_PLUGIN_DIGEST_ACCOUNTS");

    assert_eq!(env_file(&home), before.replace("_WORK_", "_SHOP_").replace("_SHOP_OLD_", "_WORK_OLD_"));
    home.run(&["outbox", "approve", held["outboxId"].as_str().unwrap(), "--yes"]).ok();
    assert_eq!(dovecot.relay().envelopes()[0].from, "ann@mail.test");
}

#[test]
fn a_rotated_sign_in_goes_on_under_the_new_name() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    gmail.rotate_refresh_tokens();
    gmail.user("ann@gmail.test").add_account(&mut home, "ANN");
    move_accounts_to_file(&mut home);
    let client = home.serve();
    client.ok("get_unread_count", json!({}));
    home.run(&words("account rename ann private")).ok();
    assert_eq!(column(&client.ok("get_unread_count", json!({}))["accounts"], "accountName"), ["PRIVATE"]);
}
