//! OpenDocument's paragraphs, lists and tables, in a text or in a sheet's cell.

use std::collections::BTreeMap;
use std::mem;

use mailbay_sdk::Result;

use super::styles::Styles;
use crate::flow::Flow;
use crate::job::{COMMENTS, HIDDEN_TEXT, Job, OBJECTS, TRACKED_CHANGES};
use crate::lists::Counters;
use crate::xml::{Element, Node, Xml};

const MAX_SPACES: usize = 16;

pub struct Text<'a, 's> {
    flow: Flow<'a>,
    styles: &'s Styles,
    notes: Vec<String>,
    /// The style and the depth of the open list.
    list: Option<(String, usize)>,
    /// By the list's style.
    counters: BTreeMap<String, Counters>,
    /// White space in the XML counts as one space, and as none at a paragraph's start.
    is_after_space: bool,
    /// A field has hidden the rest of the paragraph.
    is_paragraph_hidden: bool,
}

impl<'a, 's> Text<'a, 's> {
    pub fn new(job: &'a Job<'a>, styles: &'s Styles) -> Self {
        Self {
            flow: Flow::new(job),
            styles,
            notes: Vec::new(),
            list: None,
            counters: BTreeMap::new(),
            is_after_space: true,
            is_paragraph_hidden: false,
        }
    }

    pub fn document(&mut self, xml: &mut Xml, body: &Element) -> Result<()> {
        self.blocks(xml, body)?;
        self.flow.job.set_heading("Notes");
        for (index, note) in self.notes.iter().enumerate() {
            self.flow.job.write_line(&format!("[{}] {note}", index + 1));
        }
        Ok(())
    }

    /// The text of a paragraph or a note, which is not written.
    pub fn as_line(&mut self, xml: &mut Xml, element: &Element) -> Result<String> {
        let inner = Flow::single_line(self.flow.job);
        let outer = mem::replace(&mut self.flow, inner);
        self.element(xml, element, None)?;
        Ok(mem::replace(&mut self.flow, outer).into_line())
    }

    pub fn blocks(&mut self, xml: &mut Xml, parent: &Element) -> Result<()> {
        while let Some(element) = xml.child(parent)? {
            self.element(xml, &element, None)?;
        }
        Ok(())
    }

    fn inline(&mut self, xml: &mut Xml, parent: &Element, hidden: bool) -> Result<()> {
        while let Some(node) = xml.node(parent)? {
            match node {
                Node::Element(element) => self.element(xml, &element, Some(hidden))?,
                Node::Text(_) if hidden || self.is_paragraph_hidden => self.flow.job.warn(HIDDEN_TEXT),
                Node::Text(text) => {
                    let collapse = |c: char| {
                        let was_after_space = mem::replace(&mut self.is_after_space, c.is_ascii_whitespace());
                        if self.is_after_space { (!was_after_space).then_some(' ') } else { Some(c) }
                    };
                    let text: String = text.chars().filter_map(collapse).collect();
                    self.flow.push(&text);
                }
            }
        }
        Ok(())
    }

    /// `hidden` is `None` outside a paragraph.
    fn element(&mut self, xml: &mut Xml, element: &Element, hidden: Option<bool>) -> Result<()> {
        let job = self.flow.job;
        let is_hidden = hidden == Some(true);
        match element.name() {
            "p" | "h" => self.paragraph(xml, element)?,
            "span" => {
                let own = self.styles.hides("text", element.get("style-name"));
                self.inline(xml, element, own.unwrap_or(is_hidden))?;
            }
            "s" | "tab" | "line-break" if is_hidden => {}
            "s" => self.push(&" ".repeat(element.number("c").unwrap_or(1).min(MAX_SPACES)))?,
            "tab" => self.push("\t")?,
            "line-break" => self.push("\n")?,
            "note" | "frame" | "custom-shape" | "g" if is_hidden => job.warn(HIDDEN_TEXT),
            "note" => {
                if let Some(body) = xml.find(element, "note-body")? {
                    job.hold_entry(&[])?;
                    let note = self.as_line(xml, &body)?;
                    self.notes.push(note);
                    self.push(&format!("[{}]", self.notes.len()))?;
                }
            }
            "frame" | "custom-shape" | "g" | "rect" | "ellipse" | "line" | "connector" => {
                let (anchor, list, is_after_space) = (self.flow.start_box(), self.list.take(), self.is_after_space);
                self.blocks(xml, element)?;
                self.flow.end_box(anchor);
                (self.list, self.is_after_space) = (list, is_after_space);
            }
            "list" => self.list(xml, element)?,
            "table-row" => {
                self.blocks(xml, element)?;
                self.flow.end_paragraph();
            }
            "table-cell" | "covered-table-cell" => {
                self.flow.start_cell();
                if element.name() == "table-cell" {
                    self.blocks(xml, element)?;
                }
                self.flow.end_cell(element.number("number-columns-repeated").unwrap_or(1))?;
            }
            "section" if element.is("display", "none") || element.flag("is-hidden") == Some(true) => {
                job.warn(HIDDEN_TEXT);
            }
            "hidden-text" if element.flag("is-hidden") == Some(true) => job.warn(HIDDEN_TEXT),
            "hidden-paragraph" => self.is_paragraph_hidden |= element.flag("is-hidden") == Some(true),
            // Deleted text is kept here, and not in its paragraph.
            "tracked-changes" => {
                if xml.child(element)?.is_some() {
                    job.warn(TRACKED_CHANGES);
                }
            }
            "annotation" => job.warn(COMMENTS),
            "object" | "object-ole" => job.warn(OBJECTS),
            "image" => job.note_picture(),
            "ruby-text" | "script" | "number" | "forms" => {}
            _ if hidden.is_some() => self.inline(xml, element, is_hidden)?,
            _ => self.blocks(xml, element)?,
        }
        Ok(())
    }

    fn push(&mut self, text: &str) -> Result<()> {
        self.is_after_space = false;
        self.flow.push(text);
        self.flow.job.hold(text.len())
    }

    fn paragraph(&mut self, xml: &mut Xml, paragraph: &Element) -> Result<()> {
        if paragraph.name() == "h" && self.list.is_none() && paragraph.flag("is-list-header") != Some(true) {
            let depth = paragraph.number("outline-level").unwrap_or(1_usize).saturating_sub(1);
            self.label("", depth, paragraph.number("start-value"))?;
        }
        self.is_after_space = true;
        let outer = self.is_paragraph_hidden;
        self.inline(xml, paragraph, self.styles.hides("paragraph", paragraph.get("style-name")) == Some(true))?;
        self.is_paragraph_hidden = outer;
        self.flow.end_paragraph();
        Ok(())
    }

    fn list(&mut self, xml: &mut Xml, list: &Element) -> Result<()> {
        let outer = self.list.take();
        let (style, depth) = match &outer {
            Some((style, depth)) => (style.clone(), depth + 1),
            None => (list.get("style-name").unwrap_or_else(|| "-".into()), 0),
        };
        self.flow.job.hold(style.len())?;
        if depth == 0 && list.flag("continue-numbering") != Some(true) && list.get("continue-list").is_none() {
            self.counters.remove(&style);
        }
        self.list = Some((style.clone(), depth));
        while let Some(item) = xml.child(list)? {
            let mut is_first = item.name() == "list-item";
            while let Some(element) = xml.child(&item)? {
                // An item that only holds a deeper list is not counted.
                if matches!(element.name(), "p" | "h") && mem::take(&mut is_first) {
                    self.label(&style, depth, item.number("start-value"))?;
                }
                self.element(xml, &element, None)?;
            }
        }
        self.list = outer;
        Ok(())
    }

    fn label(&mut self, style: &str, depth: usize, restart: Option<u32>) -> Result<()> {
        self.flow.set_label(match self.styles.lists.get(style) {
            Some(levels) => self.counters.entry(style.into()).or_default().next(levels, depth, restart),
            None if style.is_empty() => String::new(),
            None => "-".into(),
        })
    }
}
