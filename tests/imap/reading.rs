//! Summaries, messages, attachments and threads.

use serde_json::json;

use super::{Account, Server, assert_mentions, hours_ago, subjects};
use crate::support::{Mail, column};

on_both_servers!(
    summaries_are_decoded,
    messages_of_every_size_are_read_and_stay_unread,
    large_mail_keeps_its_odd_labels,
    a_thread_spans_folders_and_subjects,
    an_id_means_one_message_for_good,
);

fn summaries_are_decoded(server: Server) {
    let mut account = Account::on(server);
    let mails = [
        Mail::new("ご注文").from("山田 太郎 <taro@shop.test>").text("ありがとうございます。"),
        Mail::new("News").html("<style>p{color:red}</style><p>Spring <b>sale</b></p>"),
        Mail::new("Offert")
            .text("Här är den.")
            .html("<p>Här är den.</p>")
            .attach("å.pdf", "application/pdf", "%PDF")
            .seen(),
    ];
    for mail in &mails {
        account.imap.add("INBOX", mail);
    }
    let emails = account.ok("list_emails", json!({}))["emails"].take();
    assert_eq!(column(&emails, "subject"), ["Offert", "News", "ご注文"]);
    assert_eq!(column(&emails, "snippet"), ["Här är den.", "Spring sale", "ありがとうございます。"]);
    assert_eq!(
        (&emails[2]["from"], &emails[2]["to"]),
        (&json!("山田 太郎 <taro@shop.test>"), &json!(["ann@mail.test"]))
    );
    let flags = |index: usize| (emails[index]["isUnread"] == true, emails[index]["hasAttachments"] == true);
    assert_eq!([flags(0), flags(1)], [(false, true), (true, false)]);
}

fn messages_of_every_size_are_read_and_stay_unread(server: Server) {
    let mut account = Account::on(server);
    for size in [100, 100_000, 1_000_000] {
        let file: Vec<u8> = (0..size).map(|index| (index * 31 % 251) as u8).collect();
        let mail = Mail::new("File").text("図面です。").html("<p>図面です。</p>");
        account.imap.add("INBOX", &mail.attach("図面.bin", "application/octet-stream", file.clone()));

        let id = account.id_of("INBOX", "File");
        let detail = account.ok("get_email_detail", json!({"email_id": id, "include_attachments": true}));
        assert_eq!(detail["body"].as_str().unwrap().trim(), "図面です。");
        assert_eq!(column(&detail["attachments"], "filename"), ["図面.bin"]);
        let attachment = &detail["attachments"][0];
        assert!(attachment["size"].as_u64().unwrap().abs_diff(size) <= size / 100, "{attachment}");

        let saved = account
            .ok("get_attachment", json!({"email_id": id, "attachment_id": attachment["attachmentId"], "save": true}));
        assert!(std::fs::read(saved["path"].as_str().unwrap()).unwrap() == file);
        account.ok("get_thread", json!({"email_id": id}));
    }
    assert!(account.imap.messages("INBOX").iter().all(|message| message.flags.is_empty()));
    assert!(!account.commands().contains(" SELECT ") && !account.commands().contains("BODY["));
}

/// Given as parts, a message depends on the server's description, which names a charset where the
/// sender named none, and holds a file name in whatever bytes it came.
fn large_mail_keeps_its_odd_labels(server: Server) {
    let mut account = Account::on(server);
    let text = "いつもお世話になっております。見積書を添付いたします。";
    let head = format!(
        "Subject: Odd\r\nX-Filler: {}\r\nMIME-Version: 1.0\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\
         Content-Type: text/plain\r\n\r\n{text}\r\n--b\r\nContent-Type: application/pdf; name=\"お見積もりの書類です.pdf\"\r\n\r\n",
        "filler\r\n ".repeat(5000) + "end"
    );
    let raw = [&encoding_rs::SHIFT_JIS.encode(&head).0[..], &b"0123456789\r\n".repeat(30_000), b"--b--\r\n"].concat();
    account.imap.append("INBOX", &raw, "", hours_ago(1));

    let detail =
        account.ok("get_email_detail", json!({"email_id": account.id_of("INBOX", "Odd"), "include_attachments": true}));
    assert_eq!((&detail["subject"], detail["body"].as_str().unwrap().trim()), (&json!("Odd"), text));
    assert_eq!(column(&detail["attachments"], "filename"), ["お見積もりの書類です.pdf"]);
    assert_eq!(account.ok("list_emails", json!({}))["emails"][0]["snippet"], text);
}

fn a_thread_spans_folders_and_subjects(server: Server) {
    let mut account = Account::on(server);
    let (sent, filed, moment) = (account.folder("Sent"), account.folder("Filed"), hours_ago(3));
    let question = Mail::new("納期").text("one").at(moment);
    let answer = Mail::new("Re: 納期").text("two").at(moment).replying_to(&question);
    let only_parent =
        |subject, parent: &Mail| Mail::new(subject).header("In-Reply-To", &format!("<{}>", parent.message_id));
    let turn = only_parent("Another matter", &answer).text("three").at(hours_ago(2));
    let last = only_parent("Yet another", &turn).text("four").at(hours_ago(1));
    let stranger = Mail::new("Re: 納期").text("unrelated");
    for (folder, mail) in [
        (&*filed, &question),
        (&sent, &answer),
        ("INBOX", &answer),
        ("INBOX", &turn),
        (&sent, &last),
        ("INBOX", &stranger),
    ] {
        account.imap.add(folder, mail);
    }
    for (folder, subject) in [("Filed", "納期"), ("sent", "Yet another")] {
        let thread = account.ok("get_thread", json!({"email_id": account.id_of(folder, subject)}));
        let bodies: Vec<&str> = column(&thread["emails"], "body").into_iter().map(str::trim).collect();
        assert_eq!(bodies, ["one", "two", "three", "four"], "from {subject}");
    }

    account.imap.append("INBOX", b"Subject: Nameless\r\n\r\nNo id.\r\n", "", hours_ago(0));
    assert_eq!(
        subjects(&account.ok("get_thread", json!({"email_id": account.id_of("INBOX", "Nameless")}))),
        ["Nameless"]
    );
}

fn an_id_means_one_message_for_good(server: Server) {
    let mut account = Account::on(server);
    let folder = account.folder("Orders");
    account.imap.add(&folder, &Mail::new("First"));
    let id = account.id_of("Orders", "First");
    let read = |name| json!({"account_name": name, "email_id": id});
    assert_eq!(account.home.call("get_email_detail", read("ANN")).unwrap()["subject"], "First");

    let mut other = account.dovecot.login("bob@mail.test");
    other.create(&folder);
    other.add(&folder, &Mail::new("Bob's"));
    account.dovecot.add_account(&mut account.home, "BOB", "bob@mail.test");
    assert_eq!(account.home.call("get_email_detail", read("BOB")).unwrap_err()["code"], -32602);

    // A new folder of the same name gives the same UID to another message.
    account.imap.command(&format!("DELETE {folder}"));
    account.imap.create(&folder);
    assert_eq!(account.imap.add(&folder, &Mail::new("Second")), 1);
    let error = account.client.err("get_email_detail", read("ANN"));
    assert_eq!(error["code"], -32602);
    assert_mentions(&error, "no message");
    assert_eq!(account.list(json!({"folder": "Orders"})), ["Second"]);
}
