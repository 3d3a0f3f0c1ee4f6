//! Writes ZIP files, also such as no program would.

/// A ZIP that says of its files whatever a test wants.
#[derive(Default)]
pub struct Zip {
    bytes: Vec<u8>,
    directory: Vec<u8>,
    count: u64,
}

impl Zip {
    pub fn add(&mut self, name: &str, content: &str) {
        let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
        let crc = !content.bytes().fold(u32::MAX, |crc, byte| (0..8).fold(crc ^ u32::from(byte), shift));
        self.add_packed(&[name], 0, content.as_bytes(), [crc, content.len() as u32]);
    }

    /// The names share one Deflate stream: an "a", and a million times "repeat that 258 times".
    pub fn add_bomb(&mut self, names: &[&str], claimed_size: u32) {
        let bytes = |bits: String| -> Vec<u8> {
            let byte = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| (byte << 1) | (bit & 1));
            bits.as_bytes().chunks(8).map(byte).collect()
        };
        let (start, repeat) = ("11010010001", "1100010100000");
        let stream = [bytes(format!("{start}{repeat}")), bytes(repeat.repeat(8)).repeat(1 << 17), vec![0]].concat();
        self.add_packed(names, 8, &stream, [0, claimed_size]);
    }

    fn add_packed(&mut self, names: &[&str], method: u8, packed: &[u8], [crc, size]: [u32; 2]) {
        let header = |name: &str| {
            let numbers = [crc, packed.len() as u32, size, name.len() as u32].map(u32::to_le_bytes).concat();
            [&[20, 0, 0, 0, method, 0, 0, 0, 33, 0][..], &numbers].concat()
        };
        let start = (self.bytes.len() as u32).to_le_bytes();
        for name in names {
            self.directory
                .extend([&b"PK\x01\x02\x14\0"[..], &header(name), &[0; 10], &start, name.as_bytes()].concat());
            self.count += 1;
        }
        self.bytes.extend([&b"PK\x03\x04"[..], &header(names[0]), names[0].as_bytes(), packed].concat());
    }

    /// Ends as ZIP64, which has room for any count.
    pub fn finish(self) -> Vec<u8> {
        let (start, size) = (self.bytes.len() as u64, self.directory.len() as u64);
        let totals = [self.count, self.count, size, start].map(u64::to_le_bytes).concat();
        let end = [&b"PK\x06\x06"[..], &44u64.to_le_bytes(), &[45, 0, 45, 0], &[0; 8], &totals].concat();
        let locator = [&b"PK\x06\x07\0\0\0\0"[..], &(start + size).to_le_bytes(), &[1, 0, 0, 0]].concat();
        let old_end = [&b"PK\x05\x06\0\0\0\0"[..], &[255; 12], &[0, 0]].concat();
        [self.bytes, self.directory, end, locator, old_end].concat()
    }
}
