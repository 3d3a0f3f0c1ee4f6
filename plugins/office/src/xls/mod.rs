//! Excel's binary workbooks, from Excel 97 on. `calamine` tells neither their number formats nor their hidden rows.

mod cells;
mod record;

use std::io::Read;

use mailbay_sdk::extractor::{damaged, locked};
use mailbay_sdk::{Error, Result};
use ssfmt::DateSystem;

use crate::job::Job;
use crate::sheet::{DRAWINGS, Formats, HIDDEN_SHEETS, Sheet, Strings};
use record::Records;

const BOF: u16 = 0x0809;
const EOF: u16 = 0x000A;
const FILE_PASS: u16 = 0x002F;
const DATE_1904: u16 = 0x0022;
const FORMAT: u16 = 0x041E;
const XF: u16 = 0x00E0;
const BOUND_SHEET: u16 = 0x0085;
const SST: u16 = 0x00FC;
const BIFF8: u16 = 0x0600;

pub fn read<'a>(workbook: impl Read, file_size: usize, job: &'a Job<'a>) -> Result<()> {
    let mut stream = Vec::with_capacity(file_size);
    workbook.take(file_size as u64).read_to_end(&mut stream).map_err(damaged)?;
    let mut records = Records::at(&stream, 0)?;
    if records.advance()? != BOF || records.u16()? != BIFF8 {
        return Err(Error::unsupported("The file is from a version of Excel before 97, which cannot be read."));
    }
    let (mut formats, mut shared, mut sheets) = (Formats::default(), Strings::default(), Vec::new());
    loop {
        match records.advance()? {
            EOF => break,
            FILE_PASS => return Err(locked()),
            DATE_1904 if records.u16()? == 1 => formats.dates = DateSystem::Date1904,
            FORMAT => formats.define(records.u16()?.into(), &records.string()?, job)?,
            XF => {
                let _font = records.u16()?;
                formats.add_style(records.u16()?.into(), job)?;
            }
            BOUND_SHEET => {
                let (offset, [state, kind, length]) = (records.u32()?, records.bytes()?);
                let name = records.characters(length.into())?;
                job.hold_entry(&[&name])?;
                match (state & 3, kind) {
                    (0, 0) => sheets.push((name, offset as usize)),
                    (0, _) => job.warn(DRAWINGS),
                    _ => job.warn(HIDDEN_SHEETS),
                }
            }
            SST => {
                let (_uses, count) = (records.u32()?, records.u32()?);
                for _ in 0..count {
                    if !records.has_more() {
                        break;
                    }
                    let text = records.string()?;
                    job.hold(text.len() + size_of::<usize>())?;
                    shared.push(&text);
                }
            }
            _ => {}
        }
    }
    for (name, offset) in sheets {
        if job.should_stop() {
            break;
        }
        Sheet::write(job, &name, |sheet| cells::read(Records::at(&stream, offset)?, sheet, &formats, &shared))?;
    }
    Ok(())
}
