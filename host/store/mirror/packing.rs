//! How values are laid down in a mirror's columns.

use std::cell::RefCell;

use rusqlite::types::Type;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};

use super::Outcome;

const LEVEL: i32 = 1;
/// No provider can hand over more.
const MAX_BYTES: u64 = 128 << 20;

thread_local! {
    // Making these takes longer than using them on one mail.
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// Compressed, with a checksum.
pub fn pack(value: &impl Serialize) -> Outcome<Vec<u8>> {
    let bytes = postcard::to_allocvec(value).map_err(unwritable)?;
    let compress = |compressor: &mut Compressor| {
        compressor.set_compression_level(LEVEL)?;
        compressor.include_checksum(true)?;
        compressor.compress(&bytes)
    };
    COMPRESSOR.with_borrow_mut(compress).map_err(unwritable)
}

pub fn unpack<T: DeserializeOwned>(packed: &[u8]) -> Outcome<T> {
    let size = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten().filter(|size| *size <= MAX_BYTES);
    let size = size.ok_or_else(|| damage("a mail's size is unreadable"))? as usize;
    let bytes = DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(packed, size)).map_err(damage)?;
    postcard::from_bytes(&bytes).map_err(damage)
}

pub fn to_json(value: &impl Serialize) -> Outcome<String> {
    serde_json::to_string(value).map_err(unwritable)
}

pub fn json<T: DeserializeOwned>(row: &rusqlite::Row, column: &str) -> Outcome<T> {
    serde_json::from_slice(row.get_ref(column)?.as_bytes().map_err(damage)?).map_err(damage)
}

pub fn damage(cause: impl ToString) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, Type::Blob, cause.to_string().into())
}

fn unwritable(cause: impl ToString) -> rusqlite::Error {
    rusqlite::Error::ToSqlConversionFailure(cause.to_string().into())
}
