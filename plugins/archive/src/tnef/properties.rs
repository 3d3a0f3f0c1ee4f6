//! The MAPI properties of a message or of an attachment (MS-OXTNEF, 2.1.3.4).

use std::collections::BTreeMap;

use encoding_rs::{Encoding, UTF_16LE};

use super::bytes::Bytes;

pub const BODY: u16 = 0x1000;
pub const BODY_RTF: u16 = 0x1009;
pub const BODY_HTML: u16 = 0x1013;
pub const DISPLAY_NAME: u16 = 0x3001;
pub const CONTENT: u16 = 0x3701;
pub const SHORT_NAME: u16 = 0x3704;
pub const LONG_NAME: u16 = 0x3707;
pub const MEDIA_TYPE: u16 = 0x370e;
pub const HTML_CODE_PAGE: u16 = 0x3fde;

const OBJECT: u16 = 0x0d;
const STRING: u16 = 0x1e;
const UNICODE: u16 = 0x1f;
const BINARY: u16 = 0x102;
const MULTIPLE: u16 = 0x1000;
const FIRST_NAMED_ID: u16 = 0x8000;
const GUID_BYTES: u32 = 16;

/// For each id, the type and the bytes of its value.
#[derive(Default)]
pub struct Properties<'a>(BTreeMap<u16, (u16, &'a [u8])>);

impl<'a> Properties<'a> {
    /// Adds a list of properties, as far as it can be read. `None` if that is not to its end.
    pub fn read(&mut self, list: &'a [u8]) -> Option<()> {
        let mut list = Bytes(list);
        for _ in 0..list.u32()? {
            let (flagged_kind, id) = (list.u16()?, list.u16()?);
            if id >= FIRST_NAMED_ID {
                list.take(GUID_BYTES)?;
                let is_named_by_number = list.u32()? == 0;
                if is_named_by_number { list.take(4) } else { list.padded() }?;
            }
            let kind = flagged_kind & !MULTIPLE;
            let size = match kind {
                OBJECT | STRING | UNICODE | BINARY => None,
                0x01..=0x04 | 0x0a | 0x0b => Some(4),
                0x05..=0x07 | 0x14 | 0x40 => Some(8),
                0x48 => Some(GUID_BYTES),
                _ => return None,
            };
            let count = if size.is_none() || kind != flagged_kind { list.u32()? } else { 1 };
            for _ in 0..count {
                let mut value = Bytes(if let Some(size) = size { list.take(size) } else { list.padded() }?);
                if kind == OBJECT {
                    value.take(GUID_BYTES);
                }
                self.0.insert(id, (kind, value.0));
            }
        }
        Some(())
    }

    /// Takes a value from one of TNEF's older attributes, which a property overrules.
    pub fn fall_back_on(&mut self, id: u16, value: &'a [u8]) {
        self.0.entry(id).or_insert((STRING, value));
    }

    pub fn bytes(&self, id: u16) -> Option<&'a [u8]> {
        self.0.get(&id).map(|&(_, value)| value)
    }

    /// `None` for a blank text too.
    pub fn text(&self, id: u16, code_page: &'static Encoding) -> Option<String> {
        let &(kind, value) = self.0.get(&id)?;
        let text = if kind == UNICODE { UTF_16LE } else { code_page }.decode(value).0;
        Some(text.trim_end_matches('\0').to_owned()).filter(|text| !text.trim().is_empty())
    }
}
