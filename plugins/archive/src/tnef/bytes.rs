//! Reads little-endian fields. Each method gives `None` where the input ends too soon.

pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: u32) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(count).ok()?)
    }

    pub fn u16(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes(self.take(2)?.try_into().ok()?))
    }

    pub fn u32(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.take(4)?.try_into().ok()?))
    }

    /// A length, that many bytes, and padding up to a multiple of four.
    pub fn padded(&mut self) -> Option<&'a [u8]> {
        let length = self.u32()?;
        let value = self.take(length)?;
        // Some writers leave out the last value's padding.
        self.take(length.wrapping_neg() % 4);
        Some(value)
    }
}
