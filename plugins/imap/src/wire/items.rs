//! The pieces of a response, however the server spaces and quotes them.

use imap_proto::core;

/// How deeply the lists of one item may nest. imap-proto recurses on them.
const MAX_NESTING: usize = 64;

/// Takes the next keyword or number, which is empty at the end of the line.
pub fn word<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let input = rest.trim_ascii_start();
    let end = input.iter().position(|byte| byte.is_ascii_whitespace() || b"([".contains(byte));
    let (word, after) = input.split_at(end.unwrap_or(input.len()));
    *rest = after;
    word
}

/// Takes the next atom, string or list. An item that nests too deeply is given as empty.
pub fn item<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let start = input.trim_ascii_start();
    let (mut depth, mut deepest, mut rest) = (0, 0, start);
    loop {
        let (&byte, after) = rest.split_first()?;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' | b')' | b']' if depth == 0 => break,
            b'"' | b'{' => {
                rest = core::string(rest).ok()?.0;
                continue;
            }
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
        rest = after;
    }
    let item = start.get(..start.len() - rest.len()).filter(|item| !item.is_empty())?;
    *input = rest;
    Some(if deepest > MAX_NESTING { &[] } else { item })
}

/// Yahoo sends small parts as quoted strings, so every string may be escaped.
pub fn string(item: &[u8]) -> Option<Vec<u8>> {
    let content = core::string(item).ok().filter(|(rest, _)| rest.is_empty())?.1;
    Some(if item.starts_with(b"\"") { unescape(content) } else { content.to_vec() })
}

pub fn number(item: &[u8]) -> Option<u32> {
    str::from_utf8(item).ok()?.trim_matches('"').parse().ok()
}

/// The words of a flat list, in upper case.
pub fn words(list: &[u8]) -> Vec<String> {
    let words = list.split(|byte| byte.is_ascii_whitespace() || b"()\"".contains(byte));
    let upper = |word| String::from_utf8_lossy(&unescape(word)).to_ascii_uppercase();
    words.filter(|word| !word.is_empty()).map(upper).collect()
}

/// The list without the spaces that the grammar has no place for.
pub fn tidy(mut list: &[u8]) -> Option<Vec<u8>> {
    let mut tidied = Vec::new();
    while let Some((&byte, after)) = list.split_first() {
        let rest = match byte {
            b'"' | b'{' => core::string(list).ok()?.0,
            b' ' | b'\t' => after.trim_ascii_start(),
            _ => after,
        };
        if !byte.is_ascii_whitespace() {
            tidied.extend(list.get(..list.len() - rest.len())?);
        } else if !tidied.ends_with(b"(") && !rest.starts_with(b")") {
            tidied.push(b' ');
        }
        list = rest;
    }
    Some(tidied)
}

/// The content of a quoted string, which imap-proto leaves escaped.
pub fn unescape(quoted: &[u8]) -> Vec<u8> {
    let mut bytes = quoted.iter().copied().peekable();
    let next = || match bytes.next()? {
        b'\\' => bytes.next_if(|byte| matches!(byte, b'"' | b'\\')).or(Some(b'\\')),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}
