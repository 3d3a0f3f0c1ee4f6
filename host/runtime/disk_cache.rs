//! The files in `cache/`. Each ends in a checksum, so that a damaged one counts as missing.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use crate::digest::fingerprint;
use crate::error::Result;
use crate::os::write_private;

const CHECKSUM_BYTES: usize = 64;
const MAX_FOLDER_BYTES: u64 = 512 << 20;

/// Exactly what was written under this name, or nothing.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    let mut content = fs::read(path).ok()?;
    let stored = content.split_off(content.len().saturating_sub(CHECKSUM_BYTES));
    if stored != checksum(path, &content).as_bytes() {
        tracing::warn!("{} is damaged, so it is made again.", path.display());
        return None;
    }
    Some(content)
}

pub fn write(path: &Path, mut content: Vec<u8>) -> Result<()> {
    let checksum = checksum(path, &content);
    content.reserve_exact(CHECKSUM_BYTES);
    content.extend(checksum.as_bytes());
    write_private(path, &content)?;
    path.parent().into_iter().for_each(remove_oldest);
    Ok(())
}

fn checksum(path: &Path, content: &[u8]) -> String {
    fingerprint([path.file_name().unwrap_or_default().as_encoded_bytes(), content])
}

/// Every version of every plugin leaves a file. One that is still needed is simply made again.
fn remove_oldest(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?))).collect();
    files.sort_by_key(|(_, file)| Reverse(file.modified().ok()));
    let mut newer_bytes = 0;
    for (path, file) in files {
        if newer_bytes > MAX_FOLDER_BYTES {
            drop(fs::remove_file(path));
        }
        newer_bytes += file.len();
    }
}
