//! `format=flowed` (RFC 3676): a line that ends in a space goes on in the next one.

/// With `delete_space`, that space was added by the mailer, as it must be in Japanese.
pub fn unwrap(text: &str, delete_space: bool) -> String {
    let mut result = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let unquoted = line.trim_start_matches('>');
        let depth = line.len() - unquoted.len();
        let content = unquoted.strip_prefix(' ').unwrap_or(unquoted);
        if open_depth != Some(depth) || content == "-- " || content.is_empty() {
            if open_depth.is_some() {
                result.push('\n');
            }
            if depth > 0 {
                result.extend([&line[..depth], " "]);
            }
        }
        open_depth = (content.ends_with(' ') && content != "-- ").then_some(depth);
        match open_depth {
            Some(_) if delete_space => result.push_str(content.strip_suffix(' ').unwrap_or(content)),
            Some(_) => result.push_str(content),
            None => result.extend([content, "\n"]),
        }
    }
    result
}
