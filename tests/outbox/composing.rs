use base64::prelude::*;
use mail_parser::MimeHeaders;
use serde_json::json;

use super::{ANN, BOB, Office};
use crate::support::*;

fn addresses(header: Option<&mail_parser::Address>) -> Vec<String> {
    header.into_iter().flat_map(|list| list.iter()).map(|one| one.address().unwrap().into()).collect()
}

#[test]
fn a_japanese_reply_arrives_whole_and_in_its_thread() {
    let mut office = Office::sending();
    office.home.set("EMAIL_IMAP_ANN_SENDER_NAME", "Ann Åberg, 営業");
    let original =
        Mail::new("見積のお願い").from("form@mail.test").header("Reply-To", BOB).header("References", "<a@x> <b@x>");
    let (text, bytes) =
        ("ご連絡ありがとうございます。\n.\n..\nFrom here on", (0..=255).cycle().take(5000).collect::<Vec<u8>>());
    let files =
        [("お見積書（最終版・十二月二十五日付）のとても長い名前.pdf", &bytes[..]), ("rader.csv", b"a\nb\r\n.\r")];
    let attachments =
        files.map(|(name, content)| json!({"filename": name, "content_base64": BASE64_STANDARD.encode(content)}));
    let reply = json!({"to": null, "subject": null, "text": text, "reply_to_id": office.receive(&original), "attachments": attachments});
    let sent = office.send(reply).unwrap();

    let inbox = office.inbox(BOB);
    let mail = inbox[0].parsed();
    assert_eq!(mail.subject(), Some("Re: 見積のお願い"));
    assert_eq!(mail.from().unwrap().first().unwrap().name(), Some("Ann Åberg, 営業"));
    assert_eq!(mail.body_text(0).unwrap().replace("\r\n", "\n"), text);
    let attached: Vec<_> = mail.attachments().map(|file| (file.attachment_name().unwrap(), file.contents())).collect();
    assert_eq!(attached, files);
    assert_eq!(mail.in_reply_to().as_text(), Some(&*original.message_id));
    assert_eq!(mail.references().as_text_list().unwrap(), ["a@x", "b@x", &original.message_id]);
    assert_eq!(sent["messageId"], format!("<{}>", mail.message_id().unwrap()));
    assert!(mail.date().unwrap().year > 2000 && inbox[0].raw.is_ascii());
    assert_eq!(office.dovecot.relay().envelopes()[0].to, [BOB]);
    assert_eq!(office.dovecot.login(ANN).subjects("Sent"), ["Re: 見積のお願い"]);
}

#[test]
fn reply_to_all_leaves_us_out_and_blind_copies_are_in_the_envelope_only() {
    let office = Office::sending();
    let original = Mail::new("RE: Plan").from(BOB).to("ANN@mail.test").header("Cc", "Cy <cy@mail.test>, bob@mail.test");
    let id = office.receive(&original);
    office
        .send(json!({"to": null, "subject": null, "reply_to_id": id, "reply_all": true, "bcc": "di@mail.test"}))
        .unwrap();

    assert_eq!(office.dovecot.relay().envelopes()[0].to, [BOB, "cy@mail.test", "di@mail.test"]);
    let inbox = office.inbox(BOB);
    let mail = inbox[0].parsed();
    assert_eq!((addresses(mail.to()), addresses(mail.cc())), (vec![BOB.into()], vec!["cy@mail.test".into()]));
    assert_eq!(mail.subject(), Some("RE: Plan"));
    assert!(!String::from_utf8_lossy(&inbox[0].raw).contains("di@mail.test"));
}

#[test]
fn html_gets_a_text_part_too() {
    let office = Office::sending();
    office.send(json!({"text": null, "html": "<p>Hej <b>då</b></p>"})).unwrap();
    let inbox = office.inbox(BOB);
    let mail = inbox[0].parsed();
    assert_eq!(mail.body_html(0).unwrap(), "<p>Hej <b>då</b></p>");
    assert!(!mail.text_part(0).unwrap().is_text_html() && mail.body_text(0).unwrap().contains("då"));
}

#[test]
fn a_forward_carries_the_text_and_the_attachments() {
    let office = Office::sending();
    let drawing = vec![7; 300_000];
    let id =
        office.receive(&Mail::new("Ritning").text("Se bilaga.").attach("図面.dwg", "image/vnd.dwg", drawing.clone()));
    office.send(json!({"subject": null, "text": "FYI", "forward_id": id})).unwrap();

    let inbox = office.inbox(BOB);
    let mail = inbox[0].parsed();
    let (text, file) = (mail.body_text(0).unwrap(), mail.attachment(0).unwrap());
    assert!(text.starts_with("FYI") && text.contains("Subject: Ritning") && text.contains("Se bilaga."), "{text}");
    assert_eq!(
        (mail.subject(), file.attachment_name(), file.contents()),
        (Some("Fwd: Ritning"), Some("図面.dwg"), &drawing[..])
    );
}

#[test]
fn an_attached_mail_is_never_an_encoded_message_part() {
    let office = Office::sending();
    let eight_bit = "Subject: Trä\n\nHej\n";
    office.home.write("files/plain.eml", "Subject: Inner\r\n\r\nHej\r\n");
    office.home.write("files/other.eml", eight_bit);
    office.send(json!({"attachments": [{"path": "plain.eml"}, {"path": "other.eml"}]})).unwrap();

    let inbox = office.inbox(BOB);
    let mail = inbox[0].parsed();
    let [plain, other] = [0, 1].map(|index| mail.attachment(index).unwrap());
    assert_eq!((plain.content_transfer_encoding(), plain.message().unwrap().subject()), (Some("7bit"), Some("Inner")));
    assert!(other.is_content_type("application", "octet-stream") && other.contents() == eight_bit.as_bytes());
}

#[test]
fn a_draft_is_replaced_then_sent_once_and_gone() {
    let office = Office::sending();
    office.home.write("files/order.txt", "45x145");
    let save = |changes| office.home.call("save_draft", changes).unwrap()["id"].clone();
    let first = save(super::letter(json!({"bcc": "cy@mail.test", "attachments": [{"path": "order.txt"}]})));
    let second = save(json!({"account_name": "ANN", "draft_id": first, "text": "Bättre text"}));
    assert_eq!((office.dovecot.login(ANN).subjects("Drafts").len(), office.delivered()), (1, 0));

    for _ in 0..2 {
        let sent = office.home.call("send_email", json!({"account_name": "ANN", "draft_id": second})).unwrap();
        assert_eq!((&sent["status"], sent.get("warnings")), (&json!("sent"), None));
    }
    assert_eq!(
        office.dovecot.relay().envelopes().iter().map(|mail| &mail.to).collect::<Vec<_>>(),
        [&[BOB, "cy@mail.test"]]
    );
    let inbox = office.inbox(BOB);
    let mail = inbox[0].parsed();
    assert_eq!(
        (mail.body_text(0).unwrap().trim(), mail.attachment(0).unwrap().contents()),
        ("Bättre text", &b"45x145"[..])
    );
    assert!(mail.bcc().is_none() && office.dovecot.login(ANN).subjects("Drafts").is_empty());

    let not_a_draft = office.receive(&Mail::new("Keep me"));
    assert_mentions(&office.send(json!({"draft_id": not_a_draft})).unwrap_err(), "no draft");
}

#[test]
fn a_draft_from_another_program_keeps_its_reply_to() {
    let office = Office::holding();
    let mut imap = office.dovecot.login(ANN);
    imap.create("Drafts");
    imap.add("Drafts", &Mail::new("Offert").to(BOB).header("Reply-To", "sales@mail.test").flag("\\Draft"));
    let draft = office.home.call("list_emails", json!({"folder": "drafts"})).unwrap()["emails"][0]["id"].clone();
    let held = office.home.call("send_email", json!({"account_name": "ANN", "draft_id": draft})).unwrap();
    office.outbox("show", &held, &[]).ok().says("Reply-To: sales@mail.test");
    office.outbox("approve", &held, &["--yes"]).ok();
    assert_eq!(office.inbox(BOB)[0].parsed().header_raw("Reply-To").unwrap().trim(), "<sales@mail.test>");
}

#[test]
fn smtp_works_over_tls_and_starttls_with_a_password_or_a_token() {
    let google = FakeGmail::start();
    let dovecot = Dovecot::with().submission().xoauth2(&format!("{}/introspect", google.url())).start();
    for (security, with_token) in
        [(Security::Tls, false), (Security::StartTls, false), (Security::Tls, true), (Security::StartTls, true)]
    {
        let mut home = Home::new();
        dovecot.add_account_over(&mut home, "ANN", ANN, security);
        let smtp = dovecot.proxy_smtp(&mut home, "ANN", security);
        if with_token {
            google.user(ANN).add_oauth(home.unset("EMAIL_IMAP_ANN_PASS"), "IMAP", "ANN");
        }
        let sent = home.set("SEND_REAL_EMAILS", true).call("send_email", super::letter(json!({}))).unwrap();
        assert_eq!(sent["status"], "sent");
        assert!(!smtp.transcript(Direction::ToServer).contains("AUTH "));
    }
    assert_eq!(dovecot.login(BOB).messages("INBOX").len(), 4);
}
