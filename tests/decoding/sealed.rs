use serde_json::json;

use super::{Inbox, file, multipart, part, warns};
use crate::support::column;

const SIGNED: &str = "Content-Type: application/pkcs7-mime; smime-type=signed-data; name=smime.p7m";

fn closed(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[tag, 0x84][..], &(content.len() as u32).to_be_bytes(), content].concat()
}

fn open(tag: u8, content: &[u8]) -> Vec<u8> {
    [&[tag, 0x80], content, &[0, 0]].concat()
}

/// A SignedData with no signers, whose content is in pieces of `piece_bytes`.
fn signed(entity: &str, wrap: fn(u8, &[u8]) -> Vec<u8>, piece_bytes: usize) -> Vec<u8> {
    let kind = |last| [0x06, 9, 0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 1, 7, last];
    let pieces: Vec<_> = entity.as_bytes().chunks(piece_bytes).map(|piece| closed(0x04, piece)).collect();
    let octets = if pieces.len() == 1 { pieces.concat() } else { wrap(0x24, &pieces.concat()) };
    let content = wrap(0x30, &[&kind(1)[..], &wrap(0xa0, &octets)].concat());
    let data = wrap(0x30, &[&[0x02, 1, 1, 0x31, 0][..], &content, &[0x31, 0]].concat());
    wrap(0x30, &[&kind(2)[..], &wrap(0xa0, &data)].concat())
}

#[test]
fn text_in_a_signed_wrapping_is_read() {
    let inbox = Inbox::new();
    let entity = part("text/html; charset=utf-8", "<p>40 brädor</p>");
    for wrapping in [signed(&entity, closed, 1000), signed(&entity, closed, 9), signed(&entity, open, 9)] {
        let wrapped = file(SIGNED, wrapping);
        for mail in
            [inbox.read(format!("Subject: Order\nMIME-Version: 1.0\n{wrapped}")), inbox.read_both_ways(&wrapped)]
        {
            assert!(mail["body"] == "40 brädor" && mail["warnings"].is_null(), "{mail}");
            assert_eq!(column(&mail["attachments"], "filename"), ["smime.p7m"]);
        }
    }
    let with_file = multipart("mixed", &[entity, file("Content-Type: application/pdf; name=a.pdf", "pdf")]);
    let mail = inbox.read_both_ways(file(SIGNED, signed(&with_file, open, 50)));
    assert!(mail["body"] == "40 brädor" && warns(&mail, "not listed"), "{mail}");
}

#[test]
fn text_that_is_encrypted_or_cannot_be_unwrapped_is_warned_of() {
    let inbox = Inbox::new();
    let armour = "-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----";
    let pgp = [part("application/pgp-encrypted", "Version: 1"), part("application/octet-stream", armour)];
    for (entity, warning) in [
        (file("Content-Type: application/x-pkcs7-mime; smime-type=enveloped-data", "?"), "encrypted with S/MIME"),
        (file(SIGNED, &signed("\nSome words", open, 3)[..60]), "wrapped in S/MIME"),
        (multipart("encrypted; protocol=\"application/pgp-encrypted\"", &pgp), "encrypted with PGP"),
        (part("text/plain", armour), "encrypted with PGP"),
    ] {
        let mail = inbox.read_both_ways(entity);
        assert!(warns(&mail, warning) && warns(&inbox.ask("get_thread", &mail, json!({})), warning), "{mail}");
    }
    let signed_file = file("Content-Type: application/pkcs7-mime; name=invoice.pdf.p7m", signed("%PDF", closed, 9));
    let mail = inbox.read_both_ways(multipart("mixed", &[part("text/plain", "Attached."), signed_file]));
    assert!(mail["body"] == "Attached." && mail["warnings"].is_null(), "{mail}");
}
