//! Ten Gmail accounts and an IMAP account as one inbox.

use serde_json::json;

use super::all_pages;
use crate::support::{Dovecot, Emulator, FakeGmail, Home, Mail, column};

fn addresses() -> Vec<String> {
    (0..10).map(|number| format!("user{number}@gmail.test")).collect()
}

#[test]
fn on_the_fake() {
    let gmail = FakeGmail::start();
    check(|home, name, user| gmail.user(user).add_account(home, name), |user, mail| gmail.user(user).add(mail));
}

#[test]
fn on_the_emulator() {
    let emulator = Emulator::start(&addresses().iter().map(String::as_str).collect::<Vec<_>>());
    check(|home, name, user| emulator.add_account(home, name, user), |user, mail| emulator.add(user, mail));
}

fn check(add_account: impl Fn(&mut Home, &str, &str), add: impl Fn(&str, &Mail) -> String) {
    let (dovecot, mut home, users) = (Dovecot::start(), Home::new(), addresses());
    dovecot.add_account(&mut home, "WORK", "ann@mail.test");
    users.iter().enumerate().for_each(|(number, user)| add_account(&mut home, &format!("G{number}"), user));
    let mut imap = dovecot.login("ann@mail.test");
    let mut newest_first = Vec::new();
    for number in 0..33 {
        let is_quote = number % 3 == 0;
        let subject = format!("{} {number}", if is_quote { "見積書の件" } else { "Hello" });
        let mail = Mail::new(&subject).text(if is_quote { "お見積書を送ります。" } else { "Hi." });
        let mail = if number < 11 { mail.seen() } else { mail };
        match users.get(number % 11) {
            Some(user) => drop(add(user, &mail)),
            None => drop(imap.add("INBOX", &mail)),
        }
        newest_first.insert(0, subject);
    }

    let client = home.serve();
    assert_eq!(all_pages(&client, "list_emails", json!({"limit": 7})), newest_first);
    assert_eq!(all_pages(&client, "list_emails", json!({"unread_only": true})), newest_first[..22]);
    assert_eq!(all_pages(&client, "search_emails", json!({"subject": "Hello 32", "from": "Bob Berg"})), ["Hello 32"]);
    newest_first.retain(|subject| subject.starts_with("見積書"));
    assert_eq!(all_pages(&client, "search_emails", json!({"query": "見積書", "limit": 4})), newest_first);
    let unread = client.ok("get_unread_count", json!({}));
    assert_eq!((unread["total"].as_u64(), column(&unread["accounts"], "accountName").len()), (Some(22), 11));

    let accounts = client.ok("list_accounts", json!({}));
    assert_eq!(column(&accounts["accounts"], "status"), ["connected"; 11]);
    assert_eq!(column(&accounts["accounts"], "address")[..10], users);
    let found = client.ok("search_emails", json!({"query": "見積書", "account_name": "G0", "has_attachment": false}));
    let mail = json!({"account_name": "G0", "email_id": found["emails"][0]["id"]});
    assert_eq!(client.ok("get_email_detail", mail.clone())["body"], "お見積書を送ります。");
    assert_eq!(client.ok("get_thread", mail)["emails"][0]["body"], "お見積書を送ります。");
    assert_eq!(client.ok("list_folders", json!({"account_name": "G0"}))["folders"][0]["total"], 3);
}
