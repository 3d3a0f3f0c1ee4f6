//! The records of a binary workbook, as [MS-XLS] describes them.

use mailbay_sdk::extractor::damaged;
use mailbay_sdk::{Error, Result};

const CONTINUE: u16 = 0x003C;

/// Reads records in turn, each together with those that continue it.
pub struct Records<'s> {
    stream: &'s [u8],
    /// What is left of the current record.
    data: &'s [u8],
}

pub fn cut_short() -> Error {
    damaged("it is cut short")
}

impl<'s> Records<'s> {
    pub fn at(stream: &'s [u8], offset: usize) -> Result<Self> {
        Ok(Self { stream: stream.get(offset..).ok_or_else(cut_short)?, data: &[] })
    }

    /// Goes to the next record, and gives its type.
    pub fn advance(&mut self) -> Result<u16> {
        let (&[a, b, c, d], rest) = self.stream.split_first_chunk().ok_or_else(cut_short)?;
        (self.data, self.stream) = rest.split_at_checked(u16::from_le_bytes([c, d]).into()).ok_or_else(cut_short)?;
        Ok(u16::from_le_bytes([a, b]))
    }

    pub fn left(&self) -> usize {
        self.data.len()
    }

    pub fn has_more(&self) -> bool {
        !self.data.is_empty() || self.stream.starts_with(&CONTINUE.to_le_bytes())
    }

    pub fn u8(&mut self) -> Result<u8> {
        while self.data.is_empty() {
            if self.advance()? != CONTINUE {
                return Err(cut_short());
            }
        }
        self.data.split_off_first().copied().ok_or_else(cut_short)
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.u8()?;
        }
        Ok(bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.bytes().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    pub fn string(&mut self) -> Result<String> {
        let length = self.u16()?;
        self.characters(length)
    }

    /// A string after its length. Its fonts and its Japanese reading are passed over.
    pub fn characters(&mut self, length: u16) -> Result<String> {
        if length == 0 && self.data.is_empty() {
            return Ok(String::new());
        }
        let mut flags = self.u8()?;
        let font_bytes = if flags & 8 == 0 { 0 } else { 4 * u64::from(self.u16()?) };
        let reading_bytes = if flags & 4 == 0 { 0 } else { u64::from(self.u32()?) };
        let mut units = Vec::with_capacity(length.into());
        for _ in 0..length {
            // Each record says anew how wide its characters are.
            if self.data.is_empty() {
                flags = self.u8()?;
            }
            units.push(if flags & 1 == 0 { self.u8()?.into() } else { self.u16()? });
        }
        for _ in 0..font_bytes + reading_bytes {
            self.u8()?;
        }
        Ok(String::from_utf16_lossy(&units))
    }
}
