//! Excel's workbooks: their sheets, and the strings and formats that those share.

mod cells;
mod strings;

use mailbay_sdk::Result;
use ssfmt::DateSystem;

use crate::job::{COMMENTS, Job};
use crate::package::Package;
use crate::sheet::{DRAWINGS, Formats, HIDDEN_SHEETS, Sheet, Strings};
use crate::xml::{Element, Xml};

pub fn read(package: &Package, main: &str) -> Result<()> {
    let job = package.job;
    let relations = package.relations(main)?;
    let optional = |kind| relations.first(kind).filter(|part| package.has(part));
    let (mut formats, mut shared) = (Formats::default(), Strings::default());
    if let Some(part) = optional("styles") {
        package.parse(part, |xml, root| read_formats(xml, root, &mut formats, job))?;
    }
    if let Some(part) = optional("sharedStrings") {
        package.parse(part, |xml, root| {
            while let Some(item) = xml.child(root)? {
                job.hold(size_of::<usize>())?;
                shared.push(&strings::read(xml, &item)?);
            }
            Ok(())
        })?;
    }
    package.parse(main, |xml, root| {
        while let Some(element) = xml.descendant(root)? {
            match element.name() {
                "workbookPr" if element.flag("date1904") == Some(true) => formats.dates = DateSystem::Date1904,
                "sheet" if element.get("state").is_some_and(|state| state != "visible") => job.warn(HIDDEN_SHEETS),
                "sheet" if !job.should_stop() => {
                    let part = relations.target(&element)?;
                    Sheet::write(job, &strings::unescape(&element.get("name").unwrap_or_default()), |sheet| {
                        package.parse(part, |xml, root| cells::read(xml, root, sheet, &formats, &shared))
                    })?;
                    warn_of_extras(package, part)?;
                }
                _ => {}
            }
        }
        Ok(())
    })
}

fn read_formats(xml: &mut Xml, root: &Element, formats: &mut Formats, job: &Job) -> Result<()> {
    while let Some(list) = xml.child(root)? {
        while let Some(entry) = xml.child(&list)? {
            let id = entry.number("numFmtId").unwrap_or(0);
            match list.name() {
                "numFmts" => formats.define(id, &entry.get("formatCode").unwrap_or_default(), job)?,
                "cellXfs" => formats.add_style(id, job)?,
                _ => {}
            }
        }
    }
    Ok(())
}

fn warn_of_extras(package: &Package, sheet: &str) -> Result<()> {
    let relations = package.relations(sheet)?;
    if relations.first("comments").is_some() {
        package.job.warn(COMMENTS);
    }
    // Google Sheets gives every sheet a drawing, mostly an empty one.
    let Some(drawing) = relations.first("drawing").filter(|part| package.has(part)) else { return Ok(()) };
    package.parse(drawing, |xml, root| {
        while let Some(element) = xml.descendant(root)? {
            match element.name() {
                "t" | "chart" => package.job.warn(DRAWINGS),
                "blip" => package.job.note_picture(),
                _ => {}
            }
        }
        Ok(())
    })
}
