//! The text of a shared or inline string.

use mailbay_sdk::Result;

use crate::xml::{Element, Xml};

/// Leaves out `rPh`, the reading of Japanese words.
pub fn read(xml: &mut Xml, item: &Element) -> Result<String> {
    let mut text = String::new();
    while let Some(element) = xml.child(item)? {
        match element.name() {
            "t" => text.push_str(&unescape(&xml.text(&element)?)),
            "r" => text.push_str(&read(xml, &element)?),
            _ => {}
        }
    }
    Ok(text)
}

/// Excel writes a character that XML cannot hold as `_x000D_`.
pub fn unescape(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((before, after)) = text.split_once("_x") {
        plain.push_str(before);
        let digits = after.get(..5).and_then(|escape| escape.strip_suffix('_'));
        match digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
            Some(character) => {
                plain.push(character);
                text = &after[5..];
            }
            None => {
                plain.push_str("_x");
                text = after;
            }
        }
    }
    plain + text
}
