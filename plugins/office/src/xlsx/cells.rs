//! The cells of one sheet in an XLSX file.

use mailbay_sdk::Result;
use ssfmt::DateSystem;
use ssfmt::date_serial::date_to_serial;

use super::strings;
use crate::sheet::{Area, Formats, NO_STORED_VALUE, Sheet, Strings};
use crate::xml::{Element, Xml};

pub fn read(xml: &mut Xml, root: &Element, sheet: &mut Sheet, formats: &Formats, shared: &Strings) -> Result<()> {
    // Rows and cells need not say where they are.
    let (mut row, mut next_column) = (0_u32, 0);
    while let Some(element) = xml.descendant(root)? {
        let is_hidden = |size| element.flag("hidden") == Some(true) || element.number(size) == Some(0.0);
        match element.name() {
            "col" if is_hidden("width") => {
                let [first, last] = ["min", "max"].map(|end| element.number(end).unwrap_or(1_u32).saturating_sub(1));
                sheet.hide_columns(first..=last);
            }
            "row" => {
                (row, next_column) = (element.number("r").unwrap_or(row.saturating_add(1)), 0);
                if is_hidden("ht") {
                    sheet.hide_row(row)?;
                }
            }
            "c" => {
                let column = element.get("r").and_then(|name| place(&name)).map_or(next_column, |place| place.1);
                next_column = column.saturating_add(1);
                let text = read_cell(xml, &element, sheet, formats, shared)?;
                sheet.add(row, column, text)?;
            }
            "mergeCell" => {
                if let Some((first, last)) = element.get("ref").unwrap_or_default().split_once(':')
                    && let (Some(first), Some(last)) = (place(first), place(last))
                {
                    sheet.merge(Area { first, last })?;
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn read_cell(
    xml: &mut Xml,
    cell: &Element,
    sheet: &Sheet,
    formats: &Formats,
    shared: &Strings,
) -> Result<Option<String>> {
    let (mut value, mut has_formula) = (None, false);
    while let Some(element) = xml.child(cell)? {
        match element.name() {
            "v" => value = Some(strings::unescape(&xml.text(&element)?)),
            "is" => value = Some(strings::read(xml, &element)?),
            "f" => has_formula = true,
            _ => {}
        }
    }
    let kind = cell.get("t").unwrap_or_default();
    let Some(value) = value.filter(|value| !value.is_empty() || kind == "str") else {
        if has_formula {
            sheet.job.warn(NO_STORED_VALUE);
        }
        return Ok(Some(String::new()));
    };
    let style = cell.number("s").unwrap_or(0);
    let number = match kind.as_str() {
        "s" => return Ok(formats.text(style, shared.get(value.trim().parse().unwrap_or(usize::MAX))?)),
        "b" => return Ok(formats.text(style, if matches!(value.trim(), "0" | "false") { "FALSE" } else { "TRUE" })),
        "d" => serial(value.trim(), formats.dates),
        "n" | "" => value.trim().parse().ok(),
        _ => None,
    };
    Ok(number.map_or_else(|| formats.text(style, &value), |number| formats.number(style, number)))
}

/// The row, from 1, and the column, from 0, of a name such as `B7`.
fn place(name: &str) -> Option<(u32, u32)> {
    let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_uppercase())?);
    let column = letters.bytes().try_fold(0_u32, |sum, letter| sum.checked_mul(26)?.checked_add((letter - 64).into()));
    Some((digits.parse().ok()?, column?.checked_sub(1)?))
}

/// Strict OOXML stores dates and times as in ISO 8601.
fn serial(text: &str, dates: DateSystem) -> Option<f64> {
    let (date, time) = text.split_once('T').unwrap_or(if text.contains(':') { ("", text) } else { (text, "") });
    let mut serial = 0.0;
    if !date.is_empty() {
        let parts: Vec<u32> = date.splitn(3, '-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [year @ 1900..=9999, month @ 1..=12, day @ 1..=31] = parts[..] else { return None };
        serial = date_to_serial(year as i32, month, day, dates);
    }
    for (part, in_a_day) in time.trim_end_matches('Z').split_terminator(':').zip([24.0, 1440.0, 86_400.0]) {
        serial += part.parse::<f64>().ok()? / in_a_day;
    }
    Some(serial)
}
