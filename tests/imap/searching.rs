//! Words, phrases and filters.

use serde_json::json;

use super::{Account, Server, all_pages, hours_ago};
use crate::support::Mail;

on_both_servers!(
    every_word_must_occur_in_any_script_and_case,
    each_filter_narrows,
    days_are_the_users_not_the_servers,
    all_folders_but_junk_and_trash_are_searched,
    hostile_text_stays_text,
);

fn every_word_must_occur_in_any_script_and_case(server: Server) {
    let mut account = Account::on(server);
    for (subject, text) in [
        ("見積のお願い", "杉板の納期を教えてください。"),
        ("見積書", "ありがとうございます。"),
        ("Beställning", "Vi behöver två reglar på lördag."),
        ("Fråga", "Har ni reglar? Två räcker."),
    ] {
        account.imap.add("INBOX", &Mail::new(subject).text(text));
    }
    let legacy = b"Subject: Legacy\r\nContent-Type: text/plain; charset=ISO-2022-JP\r\n\r\n\x1b$BG<4|\x1b(B\r\n";
    account.imap.append("INBOX", legacy, "", hours_ago(100));

    for (query, expected) in [
        ("納期 見積", &["見積のお願い"][..]),
        ("納期", &["見積のお願い", "Legacy"]),
        ("TVÅ reglar", &["Fråga", "Beställning"]),
        ("LÖRDAG beställning", &["Beställning"]),
        ("\"två reglar\"", &["Beställning"]),
        ("berg fråga", &["Fråga"]),
        ("reglar 見積", &[]),
        // Only the transport headers hold this word.
        ("charset", &[]),
    ] {
        assert_eq!(account.search(json!({"query": query})), expected, "{query}");
    }
}

fn each_filter_narrows(server: Server) {
    let mut account = Account::on(server);
    let mails = [
        Mail::new("Ancient").at(hours_ago(24 * 400)).attach("plan.pdf", "application/pdf", "%PDF"),
        Mail::new("Months").at(hours_ago(24 * 100)).from("Åsa Öberg <asa@shop.test>").seen(),
        Mail::new("Weeks").at(hours_ago(24 * 20)).to("sales@mail.test").seen(),
        Mail::new("Days").at(hours_ago(24 * 3)).attach("list.txt", "text/plain", "nails").seen(),
        Mail::new("Now").at(hours_ago(0)).text("Weeks ago."),
    ];
    for mail in &mails {
        account.imap.add("INBOX", mail);
    }
    for (arguments, expected) in [
        (json!({"from": "öberg"}), &["Months"][..]),
        (json!({"from": "asa@shop.test"}), &["Months"]),
        (json!({"to": "sales@"}), &["Weeks"]),
        (json!({"subject": "weeks"}), &["Weeks"]),
        (json!({"unread_only": true}), &["Now", "Ancient"]),
        (json!({"has_attachment": true}), &["Days", "Ancient"]),
        (json!({"has_attachment": false, "from": "bob"}), &["Now", "Weeks"]),
        (json!({"date_range": "today"}), &["Now"]),
        (json!({"date_range": "last_week"}), &["Now", "Days"]),
        (json!({"date_range": "last_month"}), &["Now", "Days", "Weeks"]),
        (json!({"date_range": "last_year", "query": "hello"}), &["Days", "Weeks", "Months"]),
    ] {
        let mut paged = arguments.clone();
        paged["limit"] = json!(1);
        assert_eq!(all_pages(&account.client, "search_emails", paged, || ()), expected, "{arguments}");
        assert_eq!(account.search(arguments), expected);
    }
}

fn days_are_the_users_not_the_servers(server: Server) {
    let mut account = Account::with(server, server.options(), &[("TZ", "JST-9")]);
    let times = ["2026-03-09T23:59:59", "2026-03-10T00:00:00", "2026-03-10T23:59:59", "2026-03-11T00:00:00"];
    for time in times {
        account.imap.add("INBOX", &Mail::new(time).at(format!("{time}+09:00")));
    }
    assert_eq!(account.search(json!({"since": "2026-03-10", "before": "2026-03-11"})), [times[2], times[1]]);
    assert_eq!(account.search(json!({"since": "2026-03-11"})), [times[3]]);
}

fn all_folders_but_junk_and_trash_are_searched(server: Server) {
    let mut account = Account::on(server);
    let moment = hours_ago(5);
    for name in ["Sent", "Junk", "Trash", "Trash/Old", "顧客", "Trashcans"] {
        let path = account.folder(name);
        account.imap.add(&path, &Mail::new(name).text("spruce").at(moment));
    }
    account.imap.add("INBOX", &Mail::new("Inbox").text("spruce"));

    let mut found = account.search(json!({"query": "spruce"}));
    assert_eq!(all_pages(&account.client, "search_emails", json!({"query": "spruce", "limit": 1}), || ()), found);
    assert_eq!(found.pop().unwrap(), "Inbox");
    found.sort();
    assert_eq!(found, ["Sent", "Trashcans", "顧客"]);
    assert_eq!(account.search(json!({"query": "spruce", "folder": "junk"})), ["Junk"]);
}

fn hostile_text_stays_text(server: Server) {
    let mut account = Account::on(server);
    let odd = r#"say "hi" \ (now) {5}"#;
    account.receive(&["Ordinary", odd]);
    assert_eq!(account.search(json!({"subject": odd})), [odd]);

    let id = account.id_of("INBOX", odd);
    for hostile in
        ["x\"\r\nz CREATE INBOX.Owned\r\n", "å\r\nz CREATE INBOX.Owned\r\n", "x\" OR ALL \"", "{3}\r\n", "x\\"]
    {
        for field in ["query", "from", "to", "subject"] {
            assert_eq!(account.search(json!({field: hostile, "folder": "INBOX"})), [""; 0], "{field}: {hostile:?}");
        }
        assert_eq!(account.err("list_emails", json!({"folder": hostile}))["code"], -32602);
        assert_eq!(account.err("get_email_detail", json!({"email_id": format!("{id}{hostile}")}))["code"], -32602);
        assert_eq!(account.err("get_attachment", json!({"email_id": id, "attachment_id": hostile}))["code"], -32602);
    }
    assert!(!account.commands().contains("\nz CREATE"));
    assert!(account.imap.command("LIST \"\" *Owned").is_empty());
    assert_eq!(account.proxy.traffic().connections, 1);
}
