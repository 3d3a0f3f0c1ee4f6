//! Unpacks streams within a limit, which hayro does not have.

use hayro_syntax::Filter;
use hayro_syntax::object::Stream;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use crate::omissions::Omission;

/// For the content of one page, and for each part of a font.
pub const MOST_BYTES: usize = 32 << 20;

pub struct Unpacked {
    pub bytes: Vec<u8>,
    pub is_whole: bool,
}

/// A bomb behind one of the rarer filters is left to the host's limit of memory.
pub fn unpack(stream: &Stream, most: usize) -> Result<Unpacked, Omission> {
    let (mut bytes, filters) = (stream.raw_data().into_owned(), stream.filters());
    let (mut inflated, mut is_whole) = (0, true);
    while is_whole && !bytes.is_empty() && filters.get(inflated) == Some(&Filter::FlateDecode) {
        match decompress_to_vec_zlib_with_limit(&bytes, most) {
            Ok(output) => (bytes, inflated) = (output, inflated + 1),
            Err(error) if error.status == TINFLStatus::HasMoreOutput => return Err(Omission::Oversized),
            Err(_) => is_whole = false,
        }
    }
    if inflated < filters.len() || stream.dict().contains_key("DecodeParms") {
        bytes = stream.decoded_data().map_err(|_| Omission::Damaged)?.into_owned();
    }
    if bytes.len() > most { Err(Omission::Oversized) } else { Ok(Unpacked { bytes, is_whole }) }
}
