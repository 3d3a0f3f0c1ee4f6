//! Outlook's `winmail.dat` (MS-OXTNEF): a row of attributes, first the message's and then each attachment's.

mod bytes;
mod properties;
mod rtf;

use bytes::Bytes;
use encoding_rs::{Encoding, WINDOWS_1252};
use mailbay_sdk::Result;
use mailbay_sdk::extractor::{Output, damaged};
use properties::*;

const SIGNATURE: [u8; 4] = [0x78, 0x9f, 0x3e, 0x22];
const HEADER_BYTES: u32 = 6;
/// An attribute with no data. Anything shorter at the end is padding, such as a line break.
const MIN_ATTRIBUTE_BYTES: usize = 11;
const MAX_ATTACHMENTS: usize = 1_000;

const PLAIN_BODY: u16 = 0x800c;
const ATTACHMENT_DATA: u16 = 0x800f;
const ATTACHMENT_TITLE: u16 = 0x8010;
const ATTACHMENT_START: u16 = 0x9002;
const MESSAGE_PROPERTIES: u16 = 0x9003;
const ATTACHMENT_PROPERTIES: u16 = 0x9005;
const CODE_PAGE: u16 = 0x9007;

struct Message<'a> {
    code_page: &'static Encoding,
    own: Properties<'a>,
    attachments: Vec<Properties<'a>>,
}

pub fn is_tnef(bytes: &[u8]) -> bool {
    bytes.starts_with(&SIGNATURE)
}

pub fn read(bytes: &[u8], output: &mut Output) -> Result<()> {
    let mut message = Message { code_page: WINDOWS_1252, own: Properties::default(), attachments: Vec::new() };
    let whole = message.parse(Bytes(bytes), output).ok_or_else(|| damaged("it is cut short"));
    for (number, attachment) in (1..).zip(&message.attachments) {
        if output.should_stop() {
            break;
        }
        hand_over(attachment, number, message.code_page, output)?;
    }
    if !message.write_body(output)? && message.attachments.is_empty() {
        output.warn("The file holds only Outlook's own data, with no text or attachments.");
    }
    whole
}

impl<'a> Message<'a> {
    /// Keeps what comes before a cut, and then gives `None`.
    fn parse(&mut self, mut rest: Bytes<'a>, output: &mut Output) -> Option<()> {
        rest.take(HEADER_BYTES)?;
        while rest.0.len() >= MIN_ATTRIBUTE_BYTES || !rest.0.iter().all(|byte| b"\0\r\n".contains(byte)) {
            let (_level, id, _kind, length) = (rest.take(1)?, rest.u16()?, rest.u16()?, rest.u32()?);
            let (data, checksum) = (rest.take(length)?, rest.u16()?);
            let is_intact = data.iter().fold(0, |sum: u16, &byte| sum.wrapping_add(byte.into())) == checksum;
            if id == ATTACHMENT_START && self.attachments.len() == MAX_ATTACHMENTS {
                output.warn("There are more files inside than the limit, so only the first ones are read.");
                break;
            }
            if self.take_in(id, data, is_intact).is_none() {
                output.warn("A part of the file is damaged, so a name or some content may be wrong.");
            }
        }
        Some(())
    }

    /// Gives `None` if the attribute matters and is damaged.
    fn take_in(&mut self, id: u16, data: &'a [u8], is_intact: bool) -> Option<()> {
        match id {
            CODE_PAGE => self.code_page = encoding(data).unwrap_or(WINDOWS_1252),
            PLAIN_BODY => self.own.fall_back_on(BODY, data),
            MESSAGE_PROPERTIES => self.own.read(data)?,
            ATTACHMENT_START => self.attachments.push(Properties::default()),
            ATTACHMENT_TITLE => self.attachments.last_mut()?.fall_back_on(SHORT_NAME, data),
            ATTACHMENT_DATA => self.attachments.last_mut()?.fall_back_on(CONTENT, data),
            ATTACHMENT_PROPERTIES => self.attachments.last_mut()?.read(data)?,
            _ => return Some(()),
        }
        is_intact.then_some(())
    }

    /// Says whether there is one. HTML goes to the host, which knows what a person would see of it.
    fn write_body(&self, output: &mut Output) -> Result<bool> {
        let html_code_page = self.own.bytes(HTML_CODE_PAGE).and_then(encoding).unwrap_or(self.code_page);
        if let Some(text) = self.own.text(BODY, self.code_page) {
            output.write_line(text.replace("\r\n", "\n").trim());
        } else if let Some(html) = self.own.text(BODY_HTML, html_code_page) {
            // The byte order mark overrules any charset that the HTML names.
            output.add_file("body.html", Some("text/html"), format!("\u{feff}{html}").as_bytes()).map_err(damaged)?;
        } else if let Some(packed) = self.own.bytes(BODY_RTF) {
            return Ok(rtf::read(packed, output));
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

fn hand_over(attachment: &Properties, number: u32, code_page: &'static Encoding, output: &mut Output) -> Result<()> {
    let name = [LONG_NAME, SHORT_NAME, DISPLAY_NAME].into_iter().find_map(|id| attachment.text(id, code_page));
    let name = name.unwrap_or_else(|| format!("attachment-{number}"));
    let Some(content) = attachment.bytes(CONTENT) else {
        output.warn(format!("The content of {name:?} is not in the file."));
        return Ok(());
    };
    // An attached mail is a TNEF stream of its own.
    let media_type =
        if is_tnef(content) { Some("application/ms-tnef".into()) } else { attachment.text(MEDIA_TYPE, code_page) };
    output.add_file(&name, media_type.map(|kind| kind.to_lowercase()).as_deref(), content).map_err(damaged)
}

fn encoding(code_page: &[u8]) -> Option<&'static Encoding> {
    codepage::to_encoding_no_replacement(Bytes(code_page).u16()?)
}
