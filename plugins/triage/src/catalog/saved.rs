//! Keeps a large catalogue's index in the store, so that a new process need not read every row.

use mailbay_sdk::{Result, store};

use super::index::Index;

/// Below what one entry may hold.
const PIECE_BYTES: usize = 1_000_000;

/// None unless every piece has this stamp, since another process may be writing.
pub fn load(stamp: u64) -> Option<Index> {
    let mut bytes = Vec::new();
    for number in 0.. {
        let entry = store::get(&key(number)).ok()??;
        let piece = entry.strip_suffix(&stamp.to_le_bytes())?;
        bytes.extend_from_slice(piece);
        if piece.len() < PIECE_BYTES {
            break;
        }
    }
    Some(Index(bytes))
}

pub fn save(stamp: u64, Index(bytes): &Index) -> Result<()> {
    // The last piece is short, if need be empty.
    let mut count = bytes.len() / PIECE_BYTES + 1;
    for (number, piece) in bytes.chunks(PIECE_BYTES).chain([&[][..]]).take(count).enumerate() {
        store::set(&key(number), &[piece, &stamp.to_le_bytes()].concat(), None)?;
    }
    while store::get(&key(count))?.is_some() {
        store::delete(&key(count))?;
        count += 1;
    }
    Ok(())
}

fn key(number: usize) -> String {
    format!("catalog-index/{number}")
}
