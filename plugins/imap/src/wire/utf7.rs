//! Folder names travel in modified UTF-7 (RFC 3501, section 5.1.3).

use base64::Engine;
use base64::alphabet::IMAP_MUTF7;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};

/// The readable name, or none if this is not modified UTF-7.
pub fn decode(name: &str) -> Option<String> {
    let mut pieces = name.split('&');
    let mut readable = pieces.next()?.to_owned();
    for piece in pieces {
        let (encoded, plain) = piece.split_once('-')?;
        let bytes = GeneralPurpose::new(&IMAP_MUTF7, NO_PAD).decode(encoded).ok()?;
        let (pairs, []) = bytes.as_chunks() else { return None };
        let units: Vec<u16> = pairs.iter().copied().map(u16::from_be_bytes).collect();
        readable += &if encoded.is_empty() { "&".into() } else { String::from_utf16(&units).ok()? };
        readable += plain;
    }
    Some(readable)
}

pub fn encode(name: &str) -> String {
    let is_plain = |letter: &char| (' '..='~').contains(letter);
    let letters: Vec<char> = name.chars().collect();
    let run = |run: &[char]| {
        let text = String::from_iter(run);
        if run.iter().all(is_plain) {
            return text.replace('&', "&-");
        }
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        format!("&{}-", GeneralPurpose::new(&IMAP_MUTF7, NO_PAD).encode(bytes))
    };
    letters.chunk_by(|one, next| is_plain(one) == is_plain(next)).map(run).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    #[test]
    fn the_example_of_the_rfc_is_read() {
        assert_eq!(decode("~peter/mail/&U,BTFw-/&ZeVnLIqe- &- co").unwrap(), "~peter/mail/台北/日本語 & co");
        assert_eq!(decode("R&D"), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn names_round_trip_property(name in ".+") {
            prop_assert_eq!(decode(&encode(&name)), Some(name.clone()));
            let bytes: Vec<u8> = name.encode_utf16().flat_map(u16::to_be_bytes).collect();
            let encoded = GeneralPurpose::new(&IMAP_MUTF7, NO_PAD).encode(bytes);
            prop_assert_eq!(decode(&format!("a&{encoded}-b")), Some(format!("a{name}b")));
        }

        #[test]
        fn no_name_panics_property(name in damaged(&["~peter/&U,BTFw-/&ZeVnLIqe-&-"])) {
            decode(&String::from_utf8_lossy(&name));
        }
    }
}
