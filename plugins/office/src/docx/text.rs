//! The paragraphs in one of a Word document's parts.

use std::collections::BTreeMap;
use std::mem;

use mailbay_sdk::Result;

use super::numbering::Numbering;
use super::styles::{Properties, Styles, is_on};
use crate::flow::Flow;
use crate::job::{COMMENTS, HIDDEN_TEXT, Job, OBJECTS, TRACKED_CHANGES};
use crate::xml::{Element, Xml};

pub struct Text<'a> {
    pub flow: Flow<'a>,
    pub styles: Styles,
    numbering: Numbering,
    /// The number of each note that visible text refers to, by whether it is an endnote and by its id.
    notes: BTreeMap<(bool, i64), usize>,
    /// For each open field, whether its code has not ended yet. A field inside such a code is not shown.
    fields: Vec<bool>,
    /// References to headers and footers.
    pub margins: Vec<Element>,
    pub has_title_page: bool,
}

impl<'a> Text<'a> {
    pub fn new(job: &'a Job<'a>, styles: Styles, numbering: Numbering) -> Self {
        let (flow, notes) = (Flow::new(job), BTreeMap::new());
        Self { flow, styles, numbering, notes, fields: Vec::new(), margins: Vec::new(), has_title_page: false }
    }

    pub fn story(&mut self, xml: &mut Xml, root: &Element) -> Result<()> {
        let outcome = self.children(xml, root, self.styles.hides_by_default);
        self.flow.end_paragraph();
        self.fields.clear();
        outcome
    }

    pub fn notes(&mut self, xml: &mut Xml, root: &Element) -> Result<()> {
        while let Some(note) = xml.child(root)? {
            if let Some(&number) = note_key(&note).and_then(|key| self.notes.get(&key)) {
                let job = self.flow.job;
                let outer = mem::replace(&mut self.flow, Flow::single_line(job));
                self.story(xml, &note)?;
                job.write_line(&format!("[{number}] {}", mem::replace(&mut self.flow, outer).into_line()));
            }
        }
        Ok(())
    }

    /// `hidden` is what the styles around say, which a run can overrule.
    fn children(&mut self, xml: &mut Xml, parent: &Element, hidden: bool) -> Result<()> {
        while let Some(element) = xml.child(parent)? {
            self.element(xml, &element, hidden)?;
        }
        Ok(())
    }

    pub fn element(&mut self, xml: &mut Xml, element: &Element, hidden: bool) -> Result<()> {
        let job = self.flow.job;
        match element.name() {
            "p" => self.paragraph(xml, element, hidden)?,
            "r" => self.run(xml, element, hidden)?,
            "tbl" => self.table(xml, element, hidden)?,
            "tr" => self.row(xml, element, hidden)?,
            "tc" => self.cell(xml, element, hidden)?,
            "t" => {
                let text = xml.text(element)?;
                self.push(&text.replace('\n', " "));
            }
            "tab" | "ptab" => self.push("\t"),
            "br" | "cr" => self.push("\n"),
            "noBreakHyphen" => self.push("-"),
            "fldChar" => match element.get("fldCharType").as_deref() {
                Some("begin") => self.fields.push(true),
                Some("separate") => {
                    self.fields.pop();
                    self.fields.push(self.fields.last() == Some(&true));
                }
                _ => drop(self.fields.pop()),
            },
            "footnoteReference" | "endnoteReference" => {
                if let Some(key) = note_key(element) {
                    job.hold_entry(&[])?;
                    let next = self.notes.len() + 1;
                    let number = *self.notes.entry(key).or_insert(next);
                    self.push(&format!("[{number}]"));
                }
            }
            "txbxContent" => {
                let anchor = self.flow.start_box();
                self.children(xml, element, hidden)?;
                self.flow.end_box(anchor);
            }
            "anchor" | "inline" | "wsp" => {
                while let Some(child) = xml.child(element)? {
                    if matches!(child.name(), "docPr" | "cNvPr") && child.flag("hidden") == Some(true) {
                        job.warn(HIDDEN_TEXT);
                        break;
                    }
                    self.element(xml, &child, hidden)?;
                }
            }
            "shape" | "rect" if is_hidden_shape(element) => job.warn(HIDDEN_TEXT),
            "AlternateContent" => {
                let before = self.flow.progress();
                while self.flow.progress() == before
                    && let Some(choice) = xml.child(element)?
                {
                    self.children(xml, &choice, hidden)?;
                }
            }
            "del" | "moveFrom" => job.warn(TRACKED_CHANGES),
            "ins" | "moveTo" => {
                job.warn(TRACKED_CHANGES);
                self.children(xml, element, hidden)?;
            }
            "headerReference" | "footerReference" => {
                job.hold(element.size() + 256)?;
                self.margins.push(element.clone());
            }
            "titlePg" => self.has_title_page |= is_on(element),
            "commentReference" => job.warn(COMMENTS),
            "chart" | "relIds" | "OLEObject" | "altChunk" => job.warn(OBJECTS),
            "blip" | "imagedata" => job.note_picture(),
            // `rt` is the reading that stands above a word.
            "rt" | "sdtPr" | "sectPrChange" => {}
            _ => self.children(xml, element, hidden)?,
        }
        Ok(())
    }

    fn push(&mut self, text: &str) {
        if self.fields.last() != Some(&true) {
            self.flow.push(text);
        }
    }

    fn paragraph(&mut self, xml: &mut Xml, paragraph: &Element, outer_hidden: bool) -> Result<()> {
        let mut own = Properties::default();
        let mut next = xml.child(paragraph)?;
        if let Some(properties) = next.take_if(|first| first.name() == "pPr") {
            while let Some(element) = xml.child(&properties)? {
                match element.name() {
                    "sectPr" => self.children(xml, &element, false)?,
                    // These are for the paragraph's mark, whose style is not the paragraph's.
                    "rPr" => {
                        let style = own.style.take();
                        own.read(xml, &element)?;
                        own.style = style;
                    }
                    _ => own.add(xml, &element)?,
                }
            }
            next = xml.child(paragraph)?;
        }
        if own.is_changed {
            self.flow.job.warn(TRACKED_CHANGES);
        }
        let style = own.style.as_deref().or(self.styles.for_paragraphs.as_deref());
        let hidden = outer_hidden || self.styles.hides(style);
        if !own.is_deleted
            && let Some(list) = own.list.or_else(|| self.styles.inherited(style, |style| style.list))
        {
            let depth = own.level.or_else(|| self.styles.inherited(style, |style| style.level));
            self.flow.set_label(self.numbering.next_label(list, depth.unwrap_or(0)).unwrap_or_default())?;
        }
        while let Some(element) = next {
            self.element(xml, &element, hidden)?;
            next = xml.child(paragraph)?;
        }
        // Without its mark, a paragraph runs on into the next.
        if !own.is_deleted {
            self.flow.end_paragraph();
        }
        Ok(())
    }

    fn run(&mut self, xml: &mut Xml, run: &Element, mut hidden: bool) -> Result<()> {
        while let Some(element) = xml.child(run)? {
            match element.name() {
                "rPr" => {
                    let mut own = Properties::default();
                    own.read(xml, &element)?;
                    hidden = own.hidden.unwrap_or_else(|| hidden || self.styles.hides(own.style.as_deref()));
                }
                "t" | "drawing" | "pict" | "AlternateContent" | "ruby" | "footnoteReference" | "endnoteReference"
                    if hidden =>
                {
                    self.flow.job.warn(HIDDEN_TEXT);
                }
                name if hidden && !matches!(name, "fldChar" | "commentReference") => {}
                _ => self.element(xml, &element, hidden)?,
            }
        }
        Ok(())
    }
}

fn note_key(element: &Element) -> Option<(bool, i64)> {
    Some((element.name().starts_with("endnote"), element.number("id")?))
}

fn is_hidden_shape(shape: &Element) -> bool {
    shape.get("style").is_some_and(|style| style.replace(' ', "").contains("visibility:hidden"))
}
