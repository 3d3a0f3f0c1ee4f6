//! PowerPoint's slides, in the order of the show, each with its notes.

use mailbay_sdk::Result;

use crate::flow::Flow;
use crate::job::{COMMENTS, HIDDEN_SLIDES, HIDDEN_TEXT, OBJECTS};
use crate::package::Package;
use crate::xml::{Element, Xml};

pub fn read(package: &Package, main: &str) -> Result<()> {
    let relations = package.relations(main)?;
    package.parse(main, |xml, root| {
        let Some(list) = xml.find(root, "sldIdLst")? else { return Ok(()) };
        let mut number = 0;
        while let Some(slide) = xml.child(&list)?
            && !package.job.should_stop()
        {
            number += 1;
            read_slide(package, relations.target(&slide)?, number)?;
        }
        Ok(())
    })
}

fn read_slide(package: &Package, part: &str, number: usize) -> Result<()> {
    let job = package.job;
    job.set_heading(&format!("Slide {number}"));
    let is_shown = package.parse(part, |xml, root| {
        if root.flag("show") == Some(false) {
            return Ok(false);
        }
        Shapes { flow: Flow::new(job), is_notes: false }.children(xml, root).map(|()| true)
    })?;
    if !is_shown {
        job.warn(HIDDEN_SLIDES);
        return Ok(());
    }
    let relations = package.relations(part)?;
    if relations.first("comments").is_some() {
        job.warn(COMMENTS);
    }
    if let Some(notes) = relations.first("notesSlide") {
        job.set_heading(&format!("Notes for slide {number}"));
        package.parse(notes, |xml, root| Shapes { flow: Flow::new(job), is_notes: true }.children(xml, root))?;
    }
    Ok(())
}

struct Shapes<'a> {
    flow: Flow<'a>,
    is_notes: bool,
}

impl Shapes<'_> {
    fn children(&mut self, xml: &mut Xml, parent: &Element) -> Result<()> {
        while let Some(element) = xml.child(parent)? {
            match element.name() {
                "nvSpPr" | "nvGrpSpPr" | "nvGraphicFramePr" | "nvCxnSpPr" => {
                    if !self.is_shown(xml, &element)? {
                        break;
                    }
                }
                "t" => self.flow.push(&xml.text(&element)?),
                "br" => self.flow.push("\n"),
                "p" | "tr" => {
                    self.children(xml, &element)?;
                    self.flow.end_paragraph();
                }
                "tc" => {
                    self.flow.start_cell();
                    if element.flag("hMerge") != Some(true) && element.flag("vMerge") != Some(true) {
                        self.children(xml, &element)?;
                    }
                    self.flow.end_cell(1)?;
                }
                "AlternateContent" => {
                    let before = self.flow.progress();
                    while self.flow.progress() == before
                        && let Some(choice) = xml.child(&element)?
                    {
                        self.children(xml, &choice)?;
                    }
                }
                "chart" | "relIds" | "oleObj" => self.flow.job.warn(OBJECTS),
                "blip" => self.flow.job.note_picture(),
                _ => self.children(xml, &element)?,
            }
        }
        Ok(())
    }

    fn is_shown(&self, xml: &mut Xml, properties: &Element) -> Result<bool> {
        while let Some(element) = xml.descendant(properties)? {
            match element.name() {
                "cNvPr" if element.flag("hidden") == Some(true) => {
                    self.flow.job.warn(HIDDEN_TEXT);
                    return Ok(false);
                }
                // A page of notes also has the slide's picture, its number and the date.
                "ph" if self.is_notes => return Ok(element.get("type").is_none_or(|kind| kind == "body")),
                _ => {}
            }
        }
        Ok(true)
    }
}
