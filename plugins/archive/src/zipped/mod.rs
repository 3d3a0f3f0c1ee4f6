//! Hands over the files in a ZIP. What it says of their sizes decides which are tried, and they are held to that.

mod names;

use std::io::{Cursor, Read};

use mailbay_sdk::extractor::{Output, damaged, locked};
use mailbay_sdk::{Error, Result};
use zip::{CompressionMethod, ZipArchive};

/// The directory of a ZIP with more would not fit in memory.
const MAX_LISTED: usize = 200_000;
const MAX_TRIED: usize = 1_000;
const MAX_NAMES_IN_A_WARNING: usize = 20;
const MAX_NAME_CHARS: usize = 200;
const DIRECTORY_RECORD: &[u8] = b"PK\x01\x02";
const CLUTTER: [&[u8]; 3] = [b"__MACOSX", b".DS_Store", b"Thumbs.db"];

type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

struct Entry {
    index: usize,
    name: String,
    size: u64,
    start: u64,
    packed_size: u64,
    fault: Option<Fault>,
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    Locked,
    TooLarge,
    Damaged,
    Method,
}

pub fn read(bytes: &[u8], output: &mut Output) -> Result<()> {
    if bytes.windows(DIRECTORY_RECORD.len()).filter(|&window| window == DIRECTORY_RECORD).count() > MAX_LISTED {
        return Err(Error::unsupported(format!("The ZIP holds over {MAX_LISTED} files, so it is not read.")));
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|_| damaged("it is cut short, or is no archive"))?;
    let mut entries = list(&zip, output)?;
    if entries.is_empty() {
        output.warn("The ZIP holds no files.");
    } else if entries.iter().all(|entry| entry.fault == Some(Fault::Locked)) {
        let mut error = locked();
        error.message += &format!(" It holds {}.", named(&entries, Fault::Locked));
        return Err(error);
    }
    rule_out_overlaps(&mut entries);
    rule_out_the_largest(&mut entries, output.room_for_files());
    entries.sort_by_key(|entry| entry.index);

    for entry in entries.iter_mut().filter(|entry| entry.fault.is_none()) {
        if output.should_stop() {
            break;
        }
        match unpack(&mut zip, entry) {
            Ok(content) => output.add_file(&entry.name, None, content.as_slice()).map_err(damaged)?,
            Err(fault) => entry.fault = Some(fault),
        }
    }
    for (fault, cause) in [
        (Fault::Locked, "are locked with a password"),
        (Fault::TooLarge, "would unpack to more than the limit of size"),
        (Fault::Damaged, "are damaged"),
        (Fault::Method, "are packed by a method other than Deflate"),
    ] {
        let names = named(&entries, fault);
        if !names.is_empty() {
            output.warn(format!("Files that {cause} are not read: {names}."));
        }
    }
    Ok(())
}

fn list(zip: &Zip, output: &mut Output) -> Result<Vec<Entry>> {
    if zip.has_duplicate_names() {
        output.warn("Of files that have the same name, only one is read.");
    }
    let is_clutter = |name: &[u8]| name.split(|&byte| byte == b'/').any(|step| CLUTTER.contains(&step));
    let decode = names::decoder(zip.file_names_raw());
    let mut entries = Vec::new();
    for index in 0..zip.len() {
        let file = zip.by_index_data(index).map_err(damaged)?;
        // Decoded first, since a Japanese letter may end in the byte of a backslash.
        let name = decode(file.name_raw()).replace('\\', "/");
        if name.ends_with('/') || is_clutter(name.as_bytes()) {
            continue;
        }
        if entries.len() == MAX_TRIED {
            output.warn(format!("The ZIP lists {} files, and only the first ones are read.", zip.len()));
            break;
        }
        let fault = match file.compression() {
            _ if file.encrypted() => Some(Fault::Locked),
            CompressionMethod::Stored | CompressionMethod::Deflated | CompressionMethod::Deflate64 => None,
            _ => Some(Fault::Method),
        };
        let (size, start, packed_size) = (file.size(), file.header_start(), file.compressed_size());
        entries.push(Entry { index, name, size, start, packed_size, fault });
    }
    Ok(entries)
}

/// Entries that share their bytes let a small ZIP unpack to any size.
fn rule_out_overlaps(entries: &mut [Entry]) {
    entries.sort_by_key(|entry| entry.start);
    let mut next_start = u64::MAX;
    for entry in entries.iter_mut().rev() {
        if entry.start.saturating_add(entry.packed_size) >= next_start {
            entry.fault.get_or_insert(Fault::Damaged);
        }
        next_start = entry.start;
    }
}

/// The smallest get their room first, so that a huge file costs only itself.
fn rule_out_the_largest(entries: &mut [Entry], mut room: u64) {
    entries.sort_by_key(|entry| entry.size);
    for entry in entries.iter_mut().filter(|entry| entry.fault.is_none()) {
        match room.checked_sub(entry.size) {
            Some(left) => room = left,
            None => entry.fault = Some(Fault::TooLarge),
        }
    }
}

fn unpack(zip: &mut Zip, entry: &Entry) -> std::result::Result<Vec<u8>, Fault> {
    let file = zip.by_index(entry.index).map_err(|_| Fault::Damaged)?;
    let mut content = Vec::new();
    match file.take(entry.size + 1).read_to_end(&mut content) {
        Ok(size) if size as u64 == entry.size => Ok(content),
        _ => Err(Fault::Damaged),
    }
}

fn named(entries: &[Entry], fault: Fault) -> String {
    let mut faulty = entries.iter().filter(|entry| entry.fault == Some(fault));
    let quote = |entry: &Entry| format!("\"{}\"", entry.name.chars().take(MAX_NAME_CHARS).collect::<String>());
    let names = faulty.by_ref().take(MAX_NAMES_IN_A_WARNING).map(quote).collect::<Vec<_>>().join(", ");
    match faulty.count() {
        0 => names,
        more => format!("{names} and {more} more"),
    }
}
