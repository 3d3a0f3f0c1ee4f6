//! Splits a raw message into the parts that a provider could have given instead.
//!
//! mail-parser's own tree would not do: it has no limit on depth, opens attached messages, and converts the
//! charset of attached text files.

use super::fields::{Fields, name_and_value};
use super::tree::{MAX_DEPTH, MAX_PARTS};
use crate::abi::{Body, Encoding, Part};

/// Goes one step past each limit, so that the tree notices and warns just as it does for a provider's parts.
pub fn into_parts(raw: &[u8]) -> Vec<Part> {
    let mut parts = Vec::new();
    add(raw, 0, &mut parts);
    parts
}

fn add(entity: &[u8], depth: u32, parts: &mut Vec<Part>) {
    if parts.len() > MAX_PARTS {
        return;
    }
    let (headers, content) = headers_and_content(entity);
    let content_type = Fields::parse(headers).parameterised("content-type");
    let children = match content_type.get("boundary") {
        Some(boundary) if content_type.value.starts_with("multipart/") && depth <= MAX_DEPTH => {
            between_boundaries(content, boundary.trim_end().as_bytes())
        }
        _ => Vec::new(),
    };
    let body = children.is_empty().then(|| Body { bytes: content.to_vec(), encoding: Encoding::Wire });
    parts.push(Part {
        id: parts.len().to_string(),
        depth,
        headers: headers.to_vec(),
        size: content.len() as u64,
        body,
    });
    for child in children {
        add(child, depth + 1, parts);
    }
}

fn headers_and_content(entity: &[u8]) -> (&[u8], &[u8]) {
    let mut has_header = false;
    for (start, line) in lines(entity) {
        if matches!(line, b"\n" | b"\r\n") {
            if has_header || start == 0 {
                return (&entity[..start], &entity[start + line.len()..]);
            }
            break;
        }
        has_header = has_header || name_and_value(line).is_some();
    }
    if has_header { (entity, &[]) } else { (&[], entity) }
}

/// The last part may lack its closing boundary, as when only the start of a message was fetched.
fn between_boundaries<'a>(content: &'a [u8], boundary: &[u8]) -> Vec<&'a [u8]> {
    let mut children = Vec::new();
    let mut open = None;
    for (start, line) in lines(content) {
        let Some(rest) = line.strip_prefix(b"--").and_then(|rest| rest.strip_prefix(boundary)) else { continue };
        let rest = rest.trim_ascii_end();
        if !matches!(rest, b"" | b"--") {
            continue;
        }
        children.extend(open.map(|from| without_line_break(&content[from..start])));
        if rest == b"--" || children.len() > MAX_PARTS {
            return children;
        }
        open = Some(start + line.len());
    }
    children.extend(open.map(|from| &content[from..]));
    children
}

/// The line break before a boundary belongs to the boundary.
fn without_line_break(bytes: &[u8]) -> &[u8] {
    bytes.strip_suffix(b"\r\n").or_else(|| bytes.strip_suffix(b"\n")).unwrap_or(bytes)
}

/// Each line with its line break, and where it starts.
fn lines(bytes: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', bytes).map(|at| at + 1).chain([bytes.len()]).map(move |end| {
        let line = (start, &bytes[start..end]);
        start = end;
        line
    })
}
