//! Characters that a person cannot see, but that a model would read or a terminal obey.

use super::note;

/// Drops control, direction, zero-width and tag characters. Keeps line feeds, tabs, and the single joiners and
/// variation selectors that emoji and some scripts need.
pub fn visible(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut previous = ' ';
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let keep = match character {
            '\n' | '\t' => true,
            _ if is_joiner(character) => can_join(previous),
            _ if is_selector(character) => {
                let is_keycap = characters.peek() == Some(&'\u{20e3}');
                !is_selector(previous) && (can_join(previous) || is_keycap && character == '\u{fe0f}')
            }
            _ => !is_invisible(character),
        };
        if keep {
            kept.push(character);
            previous = character;
        }
    }
    kept
}

/// [`visible`], with a warning if more than carriage returns went.
pub fn visible_or_warn(text: &str, warnings: &mut Vec<String>) -> String {
    let kept = visible(text);
    if kept.len() + text.matches('\r').count() < text.len() {
        note(warnings, "Invisible control characters were removed.");
    }
    kept
}

/// A header's value, which must not pass for several lines.
pub fn one_line(text: &str) -> String {
    visible(text).replace(['\n', '\t', '\u{2028}', '\u{2029}'], " ").trim().to_owned()
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{fff9}'..='\u{fffb}'
            | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}')
}

fn is_joiner(character: char) -> bool {
    matches!(character, '\u{200c}' | '\u{200d}')
}

fn is_selector(character: char) -> bool {
    matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn can_join(character: char) -> bool {
    !character.is_ascii() && !character.is_whitespace() && !is_joiner(character)
}
