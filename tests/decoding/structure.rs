use serde_json::json;

use super::{Inbox, file, multipart, part, text, warns};
use crate::support::column;

#[test]
fn text_after_an_inline_picture_is_kept() {
    let picture = file("Content-Type: image/jpeg\nContent-Disposition: inline; filename=photo.jpg", "jpeg");
    let parts = [part("text/plain", "Before"), picture, part("text/plain", "After")];
    let mail = Inbox::new().read_both_ways(multipart("mixed", &parts));
    assert_eq!(mail["body"], "Before\n\nAfter");
    assert_eq!(column(&mail["attachments"], "filename"), ["photo.jpg"]);
    assert_eq!(mail["hasAttachments"], true);
}

#[test]
fn an_embedded_picture_is_listed_but_is_no_attachment() {
    let logo = file("Content-Type: image/png; name=logo.png\nContent-ID: <logo>", "png");
    let mail = Inbox::new().read_both_ways(multipart("related", &[part("text/html", "Hi <img src=cid:logo>"), logo]));
    assert_eq!(column(&mail["attachments"], "filename"), ["logo.png"]);
    assert_eq!(mail["hasAttachments"], false);
}

#[test]
fn file_names_are_decoded_in_every_form() {
    let inbox = Inbox::new();
    for (parameters, name) in [
        ("filename*=iso-8859-1'sv'r%E4kning.pdf", "räkning.pdf"),
        ("filename*0*=utf-8''%E8%AB%8B%E6;\n filename*1*=%B1%82; filename*2=\".pdf\"", "請求.pdf"),
        ("filename*0*=ISO-2022-JP''%1B%24B%40A;\n filename*1*=5a%1B%28B.pdf", "請求.pdf"),
        ("filename=\"=?utf-8?B?6KuL?=\n =?utf-8?B?5rGC?=.pdf\"", "請求.pdf"),
        ("filename=\"räkning; \\\"mars\\\".pdf\"", "räkning; \"mars\".pdf"),
    ] {
        let mail = inbox.read_both_ways(file(&format!("Content-Disposition: attachment; {parameters}"), "pdf"));
        assert_eq!(column(&mail["attachments"], "filename"), [name]);
    }
}

#[test]
fn a_text_file_is_shown_decoded_and_saved_byte_for_byte() {
    let inbox = Inbox::new();
    let bytes = b"vara;pris\r\ntr\xe4;89\r\n";
    let mail = inbox.read_both_ways(file("Content-Type: text/csv; charset=iso-8859-1; name=pris.csv", bytes));
    let id = &mail["attachments"][0]["attachmentId"];
    assert!(inbox.ask("get_attachment", &mail, json!({"attachment_id": id})).to_string().contains("trä;89"));
    let saved = inbox.ask("get_attachment", &mail, json!({"attachment_id": id, "save": true}));
    assert_eq!(std::fs::read(text(&saved, "path")).unwrap(), bytes);
}

#[test]
fn an_attached_message_is_one_readable_file() {
    let inbox = Inbox::new();
    let inner = multipart("related", &[part("text/plain", "Inner text"), file("Content-Type: a/b; name=c", "d")]);
    let attached = part("message/rfc822; name=old.eml", &format!("Subject: =?utf-8?Q?Tr=C3=A4?=\n{inner}"));
    let mail = inbox.read_both_ways(multipart("mixed", &[part("text/plain", "See this"), attached]));
    assert_eq!(mail["body"], "See this");
    assert_eq!(column(&mail["attachments"], "filename"), ["old.eml"]);
    let shown = inbox.ask("get_attachment", &mail, json!({"attachment_id": mail["attachments"][0]["attachmentId"]}));
    assert!(["Subject: Trä", "Inner text"].iter().all(|words| shown.to_string().contains(words)), "{shown}");
}

#[test]
fn a_delivery_report_shows_its_status() {
    let parts = [
        part("text/plain", "It failed."),
        part("message/delivery-status", "Status: 5.1.1"),
        part("message/rfc822", "Subject: Returned\n\nOld text"),
    ];
    let inbox = Inbox::new();
    let mail = inbox.read_both_ways(multipart("report; report-type=delivery-status", &parts));
    assert_eq!(mail["body"], "It failed.\n\nStatus: 5.1.1");
    assert_eq!(mail["hasAttachments"], false);
    let returned = json!({"attachment_id": mail["attachments"][0]["attachmentId"], "save": true});
    assert!(text(&inbox.ask("get_attachment", &mail, returned), "path").ends_with("/attachment.eml"));
}

#[test]
fn a_message_with_a_wrong_boundary_still_shows_its_text() {
    let mail = Inbox::new().read(part("multipart/mixed; boundary=a", "--b\n\nThe words\n--b--\n"));
    assert!(text(&mail, "body").contains("The words") && warns(&mail, "damaged"), "{mail}");
}

#[test]
fn an_unreadable_message_is_listed_with_a_warning() {
    let inbox = Inbox::new();
    inbox.deliver("Subject: Before\n\nHello");
    let broken = inbox.deliver(b"\x89\xff\xfe\x01 no mail \x02\x03");
    inbox.deliver("Subject: After\n\nHello");
    let page = inbox.client.ok("list_emails", json!({}));
    assert_eq!(column(&page["emails"], "subject"), ["After", "", "Before"]);
    assert!(page.to_string().contains("unreadable"), "{page}");
    assert!(warns(&inbox.ask("get_email_detail", &broken, json!({})), "unreadable"));
}

#[test]
fn text_that_cannot_be_decoded_is_warned_of() {
    let inbox = Inbox::new();
    let encoded = |encoding: &str, content: &str| format!("Content-Transfer-Encoding: {encoding}\n\n{content}");
    for (entity, warning) in [
        (encoded("base64", "SGVq=!\nIGTDpQ=="), "damaged base64"),
        (encoded("base64", "SGVqIGTpQ=="), "damaged base64"),
        (encoded("base64", "SGVqI"), "damaged base64"),
        (encoded("x-uuencode", "begin 644 text"), "unknown transfer encoding"),
        (file("Content-Type: text/plain; charset=utf-8", b"tr\xe4 och spik"), "could not be decoded"),
        (multipart("alternative", &[part("text/enriched", "<bold>Hej</bold>")]), "among the attachments"),
    ] {
        let mail = inbox.read_both_ways(&entity);
        assert!(warns(&mail, warning), "{entity}: {mail}");
    }
    let in_blocks = inbox.read_both_ways(encoded("base64", "SGU=\naiBk\nw6U=\n"));
    assert!(in_blocks["body"] == "Hej då" && in_blocks["warnings"].is_null(), "{in_blocks}");

    for (raw, warning) in [
        ("Subject: Hi\nThe blank line is missing\n\nHello", "no headers"),
        ("Subject: =?utf-8?B?SG=!Vq?=\n\nHello", "damaged base64"),
        ("Subject: Hi\nDate: last Tuesday\n\nHello", "Date header"),
    ] {
        assert!(warns(&inbox.read(raw), warning), "{raw}");
    }
}
