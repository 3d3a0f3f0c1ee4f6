//! Characters that a person cannot see, but that a model would read or a terminal obey.

use icu_properties::props::{BinaryProperty, DefaultIgnorableCodePoint, JoinControl, VariationSelector};

/// Drops control, direction, zero-width and tag characters. Keeps line feeds, tabs, and the single joiners and
/// variation selectors that emoji and some scripts need.
pub fn visible(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut previous = ' ';
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let keep = match character {
            '\n' | '\t' | ' '..='~' => true,
            _ if JoinControl::for_char(character) => can_join(previous),
            _ if VariationSelector::for_char(character) => {
                let is_keycap = characters.peek() == Some(&'\u{20e3}');
                !VariationSelector::for_char(previous) && (can_join(previous) || is_keycap && character == '\u{fe0f}')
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

/// A header's value, which must not pass for several lines.
pub fn one_line(text: &str) -> String {
    visible(text).replace(['\n', '\t', '\u{2028}', '\u{2029}'], " ").trim().to_owned()
}

fn is_invisible(character: char) -> bool {
    let is_annotation_mark = matches!(character, '\u{fff9}'..='\u{fffb}');
    character.is_control() || DefaultIgnorableCodePoint::for_char(character) || is_annotation_mark
}

fn can_join(character: char) -> bool {
    !character.is_ascii() && !character.is_whitespace() && !JoinControl::for_char(character)
}
