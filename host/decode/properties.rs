//! Seeded property tests for the parsers in this folder. `PROPTEST_CASES` lengthens the run.

use base64::prelude::{BASE64_STANDARD, Engine};
use mail_builder::MessageBuilder;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::parameters::Parameterised;
use super::sealed::signed_content;
use super::{Mail, addresses, charset, flowed, html_to_text, transfer, without_history, without_repeats, words};
use crate::abi::{Body, Content, Encoding, Part};
use crate::text::visible;

const MIME: &str = "\r\n|\r\n\r\n|\n|\n |--b|--b--|--c|From: |To: |Date: |Subject: |References: |Content-Type: |\
    Content-Type: multipart/mixed; boundary=b\n\n--b\n|multipart/alternative; boundary=c|text/html|message/rfc822|\
    Content-Transfer-Encoding: base64\n|Content-Transfer-Encoding: quoted-printable\n|; name*0*=|; name=|; charset=|\
    utf-7|utf-16|iso-2022-jp|=?utf-8?B?|=?x?Q?|?=|=|%|'|\"|\\|<|>|(|)|,|:|;|@|\x1b$B|\x1b(|\x0e|31 Feb 2024 25:61|+9999|å|語";
const HTML: &str = "<div|<p|<a href=\"http://a/\"|<table>|<tr>|<td|<ol start=65535>|<ul>|<li>|<pre>|<blockquote>|<b>|\
    <svg>|<template>|<select>|<img alt=x|<style>|</style>|</div>|</td>|</a>|</b>|</ol>|>|<!--|-->| style=\"|\"| class=a|\
    .a|a > b|:not(|{|}|(|)|;|,|@media |display:none|font:|color:|background:|rgb(|#|clip:rect(|0|1e99px|\\|!important|\n|&|語";
const PEOPLE: &str = "a@b|Ann|<|>|(|)|,|:|;|@|\"|\\| |.|[|]|=?utf-8?Q?a?=";
const REPLY: &str =
    "\n|\n\n|> |>|＞|-- |On 1 May 10:00 |wrote:|skrev |From: |Sent: |Subject: |-----Original Message-----| |語";

/// Text made of a syntax's own tokens, with some noise between them.
fn soup(tokens: &'static str) -> impl Strategy<Value = String> {
    let token = select(tokens.split('|').collect::<Vec<_>>()).prop_map(str::to_owned);
    vec(prop_oneof![5 => token, 1 => ".{0,4}"], 0..60).prop_map(|pieces| pieces.concat())
}

fn built(subject: &str, text: &str, name: &str, file: &[u8]) -> Vec<u8> {
    let message = MessageBuilder::new().from((subject, "a@mail.test")).subject(subject).text_body(text);
    message.attachment("application/pdf", name, file).write_to_vec().unwrap()
}

fn read_everything(content: Content) {
    let mail = Mail::parse(content);
    let body = mail.body().plain;
    assert!(!body.contains(|character: char| character.is_control() && !"\n\t".contains(character)));
    assert!(mail.snippet(None).chars().count() <= 160);
    assert!(mail.headers().values().chain([&mail.envelope().subject]).all(|value| !value.contains('\n')));
    for attachment in mail.attachments() {
        mail.attached_file(&attachment.id).inspect(|file| drop(file.text(&mut Vec::new())));
        assert_ne!(
            mail.attachment_bytes(&attachment.id).is_some(),
            mail.missing_attachment_part(&attachment.id).is_some()
        );
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded())]

    #[test]
    fn any_raw_message_is_read_property(text in soup(MIME), noise in vec(any::<u8>(), 0..40)) {
        read_everything(Content::Raw([text.as_bytes(), &noise].concat()));
    }

    #[test]
    fn any_header_is_read_property(value in soup(MIME)) {
        let headers = ["From", "Date", "References", "Subject"].map(|name| format!("{name}: {}\n", value.replace('\n', "")));
        read_everything(Content::Raw(headers.concat().into()));
    }

    #[test]
    fn any_parts_are_read_property(parts in vec((0..4u32, soup(MIME), proptest::option::of(soup(MIME))), 0..6)) {
        let part = |(depth, headers, body): (u32, String, Option<String>)| {
            let body = body.map(|text| Body { bytes: text.into(), encoding: Encoding::Wire });
            Part { id: "1".into(), depth, headers: headers.into(), size: 0, body }
        };
        read_everything(Content::Parts(parts.into_iter().map(part).collect()));
    }

    #[test]
    fn a_damaged_message_is_read_property(damage in vec((any::<Index>(), any::<u8>()), 0..8), cut in any::<Index>()) {
        let mut raw = built("Räkning för 三月", "Hej på dig", "請求書.pdf", &[7; 90]);
        for (place, byte) in damage {
            *place.get_mut(&mut raw) = byte;
        }
        raw.truncate(cut.index(raw.len()));
        read_everything(Content::Raw(raw));
    }

    #[test]
    fn a_built_message_round_trips_property(
        subject in "[a-zåあ-ん]{1,40}( [a-zå語]{1,9}){0,5}",
        text in "[a-zåあ=][a-zåあ= \n.-]{0,200}[a-z]",
        name in "[a-zåあ-ん]{1,60}",
        file in vec(any::<u8>(), 0..200),
    ) {
        let mail = Mail::parse(Content::Raw(built(&subject, &text, &name, &file)));
        prop_assert_eq!(&mail.envelope().subject, &subject);
        prop_assert_eq!(mail.envelope().from[0].name.as_ref(), Some(&subject));
        prop_assert_eq!(mail.body().plain, text);
        prop_assert_eq!(&mail.attachments()[0].filename, &name);
        prop_assert_eq!(mail.attachment_bytes("2"), Some(file));
    }

    #[test]
    fn text_cut_anywhere_into_words_or_sections_round_trips_property(
        text in "[a-zあ-ん①漢]{1,30}",
        label in select(&["utf-8", "shift_jis", "euc-jp", "iso-2022-jp"][..]),
        size in 1..9usize,
    ) {
        let bytes = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(&text).0;
        prop_assert_eq!(&charset::decode(&bytes, Some(label)), &text);

        let word = |piece| format!("=?{label}?B?{}?=", BASE64_STANDARD.encode(piece));
        prop_assert_eq!(&words::decode(&bytes.chunks(size).map(word).collect::<Vec<_>>().join(" ")), &text);

        let mut header = format!("attachment; name*0*={label}''");
        for (index, piece) in bytes.chunks(size).enumerate() {
            header += &format!("; name*{}*=", index + 1);
            header.extend(piece.iter().map(|byte| format!("%{byte:02X}")));
        }
        prop_assert_eq!(Parameterised::parse(&header).get("name"), Some(text.clone()));
    }

    #[test]
    fn cut_base64_gives_the_start_of_its_data_property(data in vec(any::<u8>(), 1..60), cut in any::<Index>()) {
        let encoded = BASE64_STANDARD.encode(&data);
        prop_assert!(data.starts_with(&transfer::base64(&encoded.as_bytes()[..cut.index(encoded.len())])));
    }

    #[test]
    fn base64_that_lost_a_character_is_noticed_property(data in vec(any::<u8>(), 1..60), lost in any::<Index>()) {
        let mut encoded = BASE64_STANDARD.encode(&data).into_bytes();
        prop_assert!(!transfer::is_damaged(&encoded));
        encoded.remove(lost.index(encoded.len()));
        prop_assert!(transfer::is_damaged(&encoded));
    }

    #[test]
    fn a_printed_address_is_read_back_property(
        people in vec((proptest::option::of("[aå][a ,;:@<>()\"\\\\.]{0,6}[a)]"), "[a. ,@<>(\"\\\\]{1,6}"), 1..4),
    ) {
        let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        let written = |(name, local): &(Option<String>, String)| match name {
            Some(name) => format!("{} <{}@b.test>", quoted(name), quoted(local)),
            None => format!("{}@b.test", quoted(local)),
        };
        let read = addresses::parse(&people.iter().map(written).collect::<Vec<_>>().join(", "));
        prop_assert_eq!(read.len(), people.len());
        let printed = read.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let again = addresses::parse(&printed);
        prop_assert!(again.iter().map(|one| &one.address).eq(read.iter().map(|one| &one.address)), "{printed}");
    }

    #[test]
    fn no_address_vanishes_from_a_header_property(before in soup(PEOPLE), after in soup(PEOPLE)) {
        let read = addresses::parse(&format!("{before} kim@c.test {after}"));
        prop_assert!(read.iter().any(|one| one.to_string().contains("kim@c.test")), "{read:?}");
    }

    #[test]
    fn a_signed_wrapping_that_is_cut_is_not_taken_for_whole_property(text in "[a-z]{1,90}", cut in any::<Index>()) {
        let start = b"\x30\x80\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02\xa0\x80\x30\x80\x02\x01\x01\x31\x00\x30\x80\x06\x00\xa0\x80";
        let whole = [&start[..], &[0x04, text.len() as u8], text.as_bytes(), &[0, 0]].concat();
        prop_assert_eq!(signed_content(&whole), Some(text.into_bytes()));
        prop_assert_eq!(signed_content(&whole[..cut.index(whole.len())]), None);
    }

    #[test]
    fn a_lone_mail_keeps_all_that_it_quotes_property(before in soup(REPLY), after in soup(REPLY)) {
        let text = format!("{before}\n\n{}\n> Twelve boards\n{after}", "\n".repeat(8));
        prop_assert!(without_repeats(&[("Re: Order", &text)], 1000)[0].contains("Twelve boards"));
    }

    #[test]
    fn flowed_text_round_trips_property(lines in vec("[a-z語]{1,9}", 1..9)) {
        prop_assert_eq!(flowed::unwrap(&lines.join(" \n"), false), lines.join(" ") + "\n");
        prop_assert_eq!(flowed::unwrap(&lines.join(" \n"), true), lines.concat() + "\n");
    }

    #[test]
    fn html_shows_what_is_shown_and_not_what_is_hidden_property(rest in soup(HTML)) {
        let text = html_to_text(&format!("<p style='display:none!important'>secret</p><p>shown</p>{rest}"));
        prop_assert!(!text.contains("secret"));
        prop_assert!(text.contains("shown") || rest.contains("<style>"), "{text}");
    }

    #[test]
    fn cutting_quotes_invents_nothing_property(text in soup(REPLY)) {
        flowed::unwrap(&text, true);
        let own = without_history("", &text);
        prop_assert!(own.lines().all(|line| text.contains(line)));
        prop_assert_eq!(own.is_empty(), text.trim().is_empty());
    }

    #[test]
    fn visible_text_stays_as_it_is_property(text in soup("\u{200d}|\u{200c}|\u{fe0f}|\u{202e}|\u{e0041}|\x1b|👩|a| ")) {
        let once = visible(&text);
        prop_assert!(!once.contains(['\u{202e}', '\u{e0041}', '\x1b']), "a control is left");
        prop_assert_eq!(visible(&once), once);
    }
}
