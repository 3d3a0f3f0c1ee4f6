//! The cells of one sheet in a binary workbook.

use mailbay_sdk::Result;

use super::record::{Records, cut_short};
use super::{BOF, EOF};
use crate::job::COMMENTS;
use crate::sheet::{Area, DRAWINGS, Formats, Sheet, Strings};

const FORMULA: u16 = 0x0006;
const NOTE: u16 = 0x001C;
const OBJ: u16 = 0x005D;
const COL_INFO: u16 = 0x007D;
const MUL_RK: u16 = 0x00BD;
const MERGE_CELLS: u16 = 0x00E5;
const LABEL_SST: u16 = 0x00FD;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const BOOL_ERR: u16 = 0x0205;
const STRING: u16 = 0x0207;
const ROW: u16 = 0x0208;
const RK: u16 = 0x027E;

pub fn read(mut records: Records, sheet: &mut Sheet, formats: &Formats, shared: &Strings) -> Result<()> {
    if records.advance()? != BOF {
        return Err(cut_short());
    }
    // A formula whose text is in a later record.
    let mut formula = None;
    for count in 0_usize.. {
        if count % 64 == 0 && sheet.job.should_stop() {
            break;
        }
        match records.advance()? {
            EOF => break,
            // A chart, with cells of its own.
            BOF => while records.advance()? != EOF {},
            ROW => {
                let (row, _, flags) = (records.u16()?, records.bytes::<10>()?, records.u8()?);
                if flags & 0x20 != 0 {
                    sheet.hide_row(row.into())?;
                }
            }
            COL_INFO => {
                let [first, last, width, _style] = four_numbers(&mut records)?;
                if records.u8()? & 1 != 0 || width == 0 {
                    sheet.hide_columns(first..=last);
                }
            }
            MERGE_CELLS => {
                for _ in 0..records.u16()? {
                    let [top, bottom, left, right] = four_numbers(&mut records)?;
                    sheet.merge(Area { first: (top, left), last: (bottom, right) })?;
                }
            }
            MUL_RK => {
                let (row, first) = (records.u16()?.into(), u32::from(records.u16()?));
                for column in first..first + records.left() as u32 / 6 {
                    sheet.add(row, column, formats.number(records.u16()?.into(), packed_number(records.u32()?)))?;
                }
            }
            kind @ (NUMBER | RK | LABEL | LABEL_SST | BOOL_ERR | FORMULA) => {
                let (row, column, style) = (records.u16()?.into(), records.u16()?.into(), records.u16()?.into());
                let text = match kind {
                    NUMBER => formats.number(style, f64::from_le_bytes(records.bytes()?)),
                    RK => formats.number(style, packed_number(records.u32()?)),
                    LABEL => formats.text(style, &records.string()?),
                    LABEL_SST => formats.text(style, shared.get(records.u32()? as usize)?),
                    BOOL_ERR => formats.text(style, truth_or_error(records.u8()?, records.u8()? != 0)),
                    _ => match records.bytes::<8>()? {
                        [0, .., 0xFF, 0xFF] => {
                            formula = Some((row, column, style));
                            continue;
                        }
                        [kind @ (1 | 2), _, value, .., 0xFF, 0xFF] => {
                            formats.text(style, truth_or_error(value, kind == 2))
                        }
                        [.., 0xFF, 0xFF] => continue,
                        number => formats.number(style, f64::from_le_bytes(number)),
                    },
                };
                sheet.add(row, column, text)?;
            }
            STRING => {
                if let Some((row, column, style)) = formula.take() {
                    sheet.add(row, column, formats.text(style, &records.string()?))?;
                }
            }
            NOTE => sheet.job.warn(COMMENTS),
            OBJ => match records.bytes()? {
                [_, _, _, _, 5 | 6] => sheet.job.warn(DRAWINGS),
                [_, _, _, _, 8] => sheet.job.note_picture(),
                _ => {}
            },
            _ => {}
        }
    }
    Ok(())
}

fn four_numbers(records: &mut Records) -> Result<[u32; 4]> {
    Ok([records.u16()?, records.u16()?, records.u16()?, records.u16()?].map(u32::from))
}

/// An integer or the top of a float, and whether it counts hundredths.
fn packed_number(bits: u32) -> f64 {
    let number = if bits & 2 == 0 { f64::from_bits(u64::from(bits & !3) << 32) } else { (bits as i32 >> 2).into() };
    if bits & 1 == 0 { number } else { number / 100.0 }
}

fn truth_or_error(value: u8, is_error: bool) -> &'static str {
    match (is_error, value) {
        (false, 0) => "FALSE",
        (false, _) => "TRUE",
        (true, 0x00) => "#NULL!",
        (true, 0x07) => "#DIV/0!",
        (true, 0x0F) => "#VALUE!",
        (true, 0x17) => "#REF!",
        (true, 0x1D) => "#NAME?",
        (true, 0x24) => "#NUM!",
        (true, _) => "#N/A",
    }
}
