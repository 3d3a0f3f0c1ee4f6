//! What a first filling fetches, and which folders it takes.

use jiff::{SignedDuration, Timestamp};

use super::*;

on_each_server!(text_is_copied_but_no_picture_and_nothing_is_marked_read);

fn text_is_copied_but_no_picture_and_nothing_is_marked_read(server: Server) {
    let mut mailbox = Mailbox::on(server);
    let long = |end: &str| format!("{}{end}", "Many words on a line.\n".repeat(3000));
    for number in 0..20 {
        mailbox.imap.add("INBOX", &Mail::new(&format!("Small {number}")));
    }
    for mail in [
        Mail::new("Attached").attach("nails.png", "image/png", "nails"),
        Mail::new("Medium").text(&long("spruce")),
        Mail::new("Large").text(&long("larch")).attach("photo.jpg", "image/jpeg", vec![7; 3_000_000]),
    ] {
        mailbox.imap.add("INBOX", &mail);
    }
    let commands = mailbox.sync();
    assert!(mailbox.proxy.traffic().bytes_to_client < 400_000, "{:?}", mailbox.proxy.traffic());
    assert!(commands.contains("UID FETCH 21:23 (UID FLAGS INTERNALDATE RFC822.SIZE BODYSTRUCTURE)"), "{commands}");
    assert_eq!(commands.matches("BODYSTRUCTURE").count(), 1, "{commands}");
    assert!(mailbox.imap.messages("INBOX").iter().all(|stored| stored.flags.is_empty()));
    assert_eq!(mailbox.agreed().len(), 23);

    let client = serve_mirrored(&mut mailbox.home);
    for (word, subject) in [("spruce", "Medium"), ("larch", "Large")] {
        let found = client.ok("search_emails", json!({"query": word}));
        assert_eq!((subjects(&found), &found["total"]), (vec![subject.into()], &json!(1)));
        let mail = json!({"account_name": "ANN", "email_id": found["emails"][0]["id"]});
        assert_eq!(client.ok("get_email_detail", mail.clone()), mailbox.direct.ok("get_email_detail", mail));
    }
}

#[test]
fn mail_that_is_too_old_is_not_fetched() {
    let mut mailbox = Mailbox::on(Server::Full);
    mailbox.home.set("EMAIL_IMAP_ANN_MIRROR_DAYS", 30);
    mailbox.imap.add("INBOX", &Mail::new("Recent"));
    mailbox.imap.add("INBOX", &Mail::new("Imported").at(Timestamp::now() - SignedDuration::from_hours(24 * 40)));
    mailbox.sync();
    let replies = mailbox.proxy.transcript(ToClient);
    assert!(replies.contains("Recent") && !replies.contains("Imported"), "{replies}");
}

#[test]
fn on_gmail_each_mail_is_found_once_and_labels_are_left_to_the_server() {
    let all_mail = "namespace inbox {\n mailbox \"[Gmail]/All Mail\" {\n auto = create\n special_use = \\All\n }\n}";
    let mut mailbox = Mailbox::with(Server::Offering("ENABLE CONDSTORE X-GM-EXT-1"), all_mail);
    mailbox.proxy.rewrite(ToServer, r#"X-GM-RAW "in:inbox""#, "KEYWORD InInbox");
    let (archived, current) = (Mail::new("Archived"), Mail::new("Current").flag("InInbox"));
    for (folder, mail) in
        [("INBOX", &current), ("[Gmail]/All Mail", &current), ("[Gmail]/All Mail", &archived), ("Sent", &archived)]
    {
        mailbox.imap.add(folder, mail);
    }
    let found = |mailbox: &mut Mailbox| {
        assert!(!mailbox.sync().contains("\"Sent\""));
        let page = serve_mirrored(&mut mailbox.home).ok("search_emails", json!({"query": "hello"}));
        assert_eq!((subjects(&page), &page["total"]), (vec!["Current".into(), "Archived".into()], &json!(2)));
        page["emails"][0]["folder"].clone()
    };
    assert_eq!(found(&mut mailbox), "INBOX");
    mailbox.change("INBOX", &[r"STORE 1 +FLAGS (\Deleted)", "EXPUNGE"]);
    mailbox.change("[Gmail]/All Mail", &["STORE 1 -FLAGS (InInbox)"]);
    assert_eq!(found(&mut mailbox), "[Gmail]/All Mail");
    assert_eq!(subjects(&serve_mirrored(&mut mailbox.home).ok("list_emails", json!({"folder": "sent"}))), ["Archived"]);
}

#[test]
fn exchanges_stubs_are_not_copied() {
    let mut mailbox = Mailbox::on(Server::Offering("IMAP4 IDLE"));
    for name in ["Calendar", "Calendar/Birthdays", "Contacts"] {
        let folder = mailbox.folder(name);
        mailbox.imap.add(&folder, &Mail::new("Stub"));
    }
    let commands = mailbox.sync();
    assert!(commands.contains("\"Sent\"") && !commands.contains("Calendar") && !commands.contains("Contacts"));
}

#[test]
fn a_folder_that_shows_only_its_newest_mail_is_not_mirrored() {
    let mut mailbox = Mailbox::on(Server::Offering("IDLE MESSAGELIMIT=2"));
    for folder in ["Trash", "Trash", "INBOX"] {
        mailbox.imap.add(folder, &Mail::new("Mail"));
    }
    assert!(!mailbox.sync().contains("EXAMINE \"Trash\""));
    mailbox.imap.add("INBOX", &Mail::new("Mail"));
    mailbox.home.run(&["sync"]).failed().says("only the newest mail");
}
