//! Mail that is wrapped in S/MIME or PGP. A signed wrapping is opened, and its signature is not checked.

use super::tree::Node;

const INTEGER: u8 = 0x02;
const OCTETS: u8 = 0x04;
const IDENTIFIER: u8 = 0x06;
const OCTETS_IN_PIECES: u8 = 0x24;
const SEQUENCE: u8 = 0x30;
const SET: u8 = 0x31;
const CONTENT: u8 = 0xa0;
/// In place of a length.
const OPEN: u8 = 0x80;
/// 1.2.840.113549.1.7.2
const SIGNED_DATA: &[u8] = b"\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02";

pub const PGP_START: &str = "-----BEGIN PGP MESSAGE-----";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Seal {
    /// S/MIME that does not say that it is encrypted.
    Signed,
    Encrypted(&'static str),
}

/// What wraps the mail's own text. An attached `invoice.pdf.p7m` is a file like any other.
pub fn seal_of(node: &Node) -> Option<Seal> {
    let has_usual_name = node.filename.as_ref().map(|name| name.eq_ignore_ascii_case("smime.p7m"));
    let is_smime = match node.mime_type() {
        "application/pgp-encrypted" => return Some(Seal::Encrypted("PGP")),
        "application/pkcs7-mime" | "application/x-pkcs7-mime" => {
            node.position.is_empty() || has_usual_name != Some(false)
        }
        "application/octet-stream" => has_usual_name == Some(true),
        _ => false,
    };
    let is_enveloped =
        ["enveloped-data", "authenveloped-data"].iter().any(|kind| node.content_type.is("smime-type", kind));
    is_smime.then_some(if is_enveloped { Seal::Encrypted("S/MIME") } else { Seal::Signed })
}

/// The MIME entity inside a SignedData (RFC 5652, section 5). Mailers that stream it leave its lengths open, as BER
/// allows and DER parsers refuse.
pub fn signed_content(bytes: &[u8]) -> Option<Vec<u8>> {
    let (kind, rest) = element(element(bytes, SEQUENCE)?.0, IDENTIFIER)?;
    if kind != SIGNED_DATA {
        return None;
    }
    let signed = element(element(rest, CONTENT)?.0, SEQUENCE)?.0;
    let after_digests = element(element(signed, INTEGER)?.1, SET)?.1;
    let after_type = element(element(after_digests, SEQUENCE)?.0, IDENTIFIER)?.1;
    let content = element(after_type, CONTENT)?.0;
    let mut pieces = element(content, OCTETS_IN_PIECES).map_or(content, |(pieces, _)| pieces);
    let mut entity = Vec::new();
    // Only two zeros end an open length, so that a wrapping that is cut short is not taken for whole.
    let is_open =
        content.starts_with(&[OCTETS_IN_PIECES, OPEN]) || pieces == content && after_type.starts_with(&[CONTENT, OPEN]);
    while if is_open { !pieces.starts_with(&[0, 0]) } else { !pieces.is_empty() } {
        let (piece, rest) = element(pieces, OCTETS)?;
        entity.extend(piece);
        pieces = rest;
    }
    Some(entity)
}

/// The content of the first element, and what follows it. One of open length takes all that is left.
fn element(bytes: &[u8], tag: u8) -> Option<(&[u8], &[u8])> {
    let (&first, rest) = bytes.strip_prefix(&[tag])?.split_first()?;
    match first {
        ..OPEN => rest.split_at_checked(first.into()),
        OPEN => Some((rest, &[])),
        0x81..=0x84 => {
            let (digits, rest) = rest.split_at_checked(usize::from(first - OPEN))?;
            rest.split_at_checked(digits.iter().fold(0, |length, &digit| (length << 8) | usize::from(digit)))
        }
        _ => None,
    }
}
