//! Lists, counts and folders.

use serde_json::json;

use super::{ANN, Account, Server, all_pages, hours_ago, subjects};
use crate::support::{Home, Mail, column};

on_both_servers!(
    ten_accounts_merge_by_arrival_while_mail_comes_in,
    mail_of_one_second_is_paged_in_a_fixed_order,
    a_large_folder_is_paged_through_years,
    a_repeated_list_follows_every_change,
    unread_counts_are_never_stale,
    folders_are_named_readably_and_by_role,
);

fn ten_accounts_merge_by_arrival_while_mail_comes_in(server: Server) {
    let (dovecot, mut home) = (server.options().start(), Home::new());
    let mut mailboxes = Vec::new();
    for number in 0..10 {
        let user = format!("user{number}@mail.test");
        dovecot.add_account(&mut home, &format!("A{number}"), &user);
        mailboxes.push(dovecot.login(&user));
    }
    // The oldest is stored last, so UIDs run against arrival. Every Date header claims to be new.
    let expected: Vec<String> = (1..=80).map(|age| format!("{age} days old")).collect();
    for (index, subject) in expected.iter().enumerate() {
        let mail = Mail::new(subject).arrived(hours_ago(24 * (index as i64 + 1)));
        mailboxes[index * index % 7 + index % 4].add("INBOX", &mail);
    }
    let client = home.serve();

    let mut arrived = 0;
    let listed = all_pages(&client, "list_emails", json!({"limit": 9}), || {
        mailboxes[arrived].add("INBOX", &Mail::new("New").at(hours_ago(0)));
        arrived += 1;
    });
    assert_eq!(listed, expected);

    assert_eq!(subjects(&client.ok("list_emails", json!({"limit": arrived}))), vec!["New"; arrived]);
    let counts = client.ok("get_unread_count", json!({}));
    assert_eq!((counts["accounts"].as_array().unwrap().len(), &counts["total"]), (10, &json!(80 + arrived)));
}

fn mail_of_one_second_is_paged_in_a_fixed_order(server: Server) {
    let mut account = Account::on(server);
    let (moment, mut expected) = (hours_ago(1), Vec::new());
    for number in 0..45 {
        expected.insert(0, format!("Burst {number}"));
        account.imap.add("INBOX", &Mail::new(&expected[0]).at(moment));
    }
    let pages = |tool, arguments| all_pages(&account.client, tool, arguments, || ());
    assert_eq!(pages("list_emails", json!({"limit": 20})), expected);
    assert_eq!(pages("list_emails", json!({"limit": 15, "unread_only": true})), expected);
    assert_eq!(pages("search_emails", json!({"query": "burst", "limit": 7})), expected);

    // The message that the cursor points to may be gone.
    let first = account.ok("list_emails", json!({"limit": 5}));
    account.imap.command("SELECT INBOX");
    account.imap.command("UID STORE 41 +FLAGS (\\Deleted)");
    account.imap.command("EXPUNGE");
    assert_eq!(account.list(json!({"limit": 5, "cursor": first["nextCursor"]})), expected[5..10]);
}

fn a_large_folder_is_paged_through_years(server: Server) {
    let mut account = Account::on(server);
    let hours = |rank: i64| rank * rank / 3 + rank;
    for rank in (0..600).map(|step| step * 7 % 600) {
        account.imap.add("INBOX", &Mail::new(&rank.to_string()).at(hours_ago(hours(rank))));
    }
    let expected: Vec<String> = (0..600).map(|rank| rank.to_string()).collect();
    assert_eq!(account.list(json!({})), expected[..20]);
    let traffic = account.proxy.traffic();
    assert!(traffic.bytes_to_client < 32_000, "{traffic:?}");
    assert_eq!(all_pages(&account.client, "list_emails", json!({"limit": 100}), || ()), expected);
}

fn a_repeated_list_follows_every_change(server: Server) {
    let mut account = Account::on(server);
    assert!(account.list(json!({})).is_empty());
    account.receive(&["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"]);
    let newest = |account: &Account| account.list(json!({"limit": 3})).concat();
    assert_eq!(newest(&account), "jih");

    account.receive(&["k"]);
    account.imap.add("INBOX", &Mail::new("imported").at("2019-05-01T00:00:00Z"));
    assert_eq!(newest(&account), "kji");

    account.imap.command("SELECT INBOX");
    account.imap.command("UID STORE 11 +FLAGS (\\Seen)");
    let page = account.ok("list_emails", json!({"limit": 2}));
    assert_eq!((&page["emails"][0]["isUnread"], &page["emails"][1]["isUnread"]), (&json!(false), &json!(true)));
    assert_eq!(account.list(json!({"limit": 2, "unread_only": true})), ["j", "i"]);

    for (command, expected) in [
        ("UID STORE 10 +FLAGS (\\Deleted)", "kih"),
        ("UID STORE 10 -FLAGS (\\Deleted)", "kji"),
        ("UID STORE 4:11 +FLAGS (\\Deleted)", "cba"),
        ("EXPUNGE", "cba"),
    ] {
        account.imap.command(command);
        assert_eq!(newest(&account), expected, "after {command}");
    }

    account.receive(&["flood"; 70]);
    account.receive(&["x", "y", "z"]);
    assert_eq!(newest(&account), "zyx");
}

fn unread_counts_are_never_stale(server: Server) {
    let mut account = Account::on(server);
    account.imap.add("INBOX", &Mail::new("Read").seen());
    for expected in 1..=4 {
        account.list(json!({}));
        account.receive(&["Unread"]);
        assert_eq!(account.ok("get_unread_count", json!({}))["total"], expected);
        let folders = account.ok("list_folders", json!({}));
        assert_eq!(
            (&folders["folders"][0]["total"], &folders["folders"][0]["unread"]),
            (&json!(expected + 1), &json!(expected))
        );
    }
}

fn folders_are_named_readably_and_by_role(server: Server) {
    let mut account = Account::on(server);
    account.receive(&["In the inbox"]);
    assert_eq!(account.list(json!({"folder": "inbox"})), ["In the inbox"]);
    for name in ["請求書", "R&D \"Åre\"", "Sent"] {
        let path = account.folder(name);
        account.imap.add(&path, &Mail::new(name));
        for given in [&path, name, &name.to_lowercase()] {
            let page = account.ok("list_emails", json!({"folder": given}));
            assert_eq!((subjects(&page), column(&page["emails"], "folder")), (vec![name.into()], vec![&path[..]]));
            assert_eq!(account.ok("get_unread_count", json!({"folder": given}))["total"], 1);
        }
    }

    let folders = account.ok("list_folders", json!({}));
    let sent = folders["folders"].as_array().unwrap().iter().find(|folder| folder["role"] == "sent").unwrap();
    assert_eq!((&sent["name"], &sent["total"]), (&json!(server.path("Sent")), &json!(1)));

    account.dovecot.login(ANN).command(&format!("DELETE {}", crate::support::imap::quoted(&server.path("請求書"))));
    for missing in ["請求書", "Nowhere"] {
        assert_eq!(account.err("list_emails", json!({"folder": missing}))["code"], -32602);
    }
}
