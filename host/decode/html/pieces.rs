//! html2text takes kilobytes of memory for each paragraph, so a long outline is given to it in pieces.

/// Wider than any text, so that no line is wrapped.
const WIDTH: usize = 1 << 30;
const TAGS_IN_PIECE: usize = 4096;

/// `outline` has only the tags that `render` writes, and each but `<br>` is closed.
pub fn to_text(outline: &str) -> String {
    let (mut text, mut piece, mut tags) = (String::new(), String::new(), 0);
    // Each open tag, with the number of its next item.
    let mut open: Vec<(&str, usize)> = Vec::new();
    let mut previous = "";
    for chunk in outline.split_inclusive('>') {
        let Some((words, tag)) = chunk.strip_suffix('>').and_then(|chunk| chunk.split_once('<')) else {
            piece.push_str(chunk);
            continue;
        };
        piece.push_str(words);
        let (name, start) = tag.split_once(" start=").unwrap_or((tag, "1"));
        tags += 1;
        // Only where a line ends anyway.
        if tags > TAGS_IN_PIECE && !name.starts_with('/') {
            text += convert(&piece).trim_end();
            let follows_gap = words.trim().is_empty() && matches!(previous, "/p" | "/blockquote" | "br");
            text += if name == "p" || follows_gap { "\n\n" } else { "\n" };
            let reopened = open.iter().enumerate().map(|(index, (tag, number))| {
                let is_between_items = index + 1 == open.len();
                format!("<{tag} start={}>", number.saturating_sub(usize::from(!is_between_items)))
            });
            (piece, tags) = (reopened.collect(), 0);
        }
        if tags > 0 || name != "br" {
            piece.extend(["<", tag, ">"]);
        }
        if name.starts_with('/') {
            open.pop();
        } else if name != "br" {
            if let Some((_, next_item)) = open.last_mut() {
                *next_item += 1;
            }
            open.push((name, start.parse().unwrap_or(1)));
        }
        previous = name;
    }
    text + &convert(&piece)
}

fn convert(html: &str) -> String {
    let config = html2text::config::plain_no_decorate().allow_width_overflow();
    // It fails only on a read error or too narrow a page, and neither can happen here.
    config.string_from_read(html.as_bytes(), WIDTH).unwrap_or_default()
}
