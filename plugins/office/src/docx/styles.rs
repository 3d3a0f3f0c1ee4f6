//! What Word's styles say about hiding and numbering.

use std::collections::BTreeMap;

use mailbay_sdk::Result;

use crate::job::Job;
use crate::xml::{Element, Xml};

/// Ends a circle of styles that are based on each other.
const MAX_ANCESTORS: usize = 64;

#[derive(Default)]
pub struct Styles {
    by_id: BTreeMap<String, Properties>,
    pub for_paragraphs: Option<String>,
    pub hides_by_default: bool,
}

/// Those of a style, a paragraph or a run.
#[derive(Default)]
pub struct Properties {
    /// For a style, the one that it is based on.
    pub style: Option<String>,
    pub hidden: Option<bool>,
    pub list: Option<u32>,
    pub level: Option<usize>,
    pub is_deleted: bool,
    pub is_changed: bool,
}

pub fn is_on(switch: &Element) -> bool {
    switch.flag("val").unwrap_or(true)
}

impl Properties {
    pub fn read(&mut self, xml: &mut Xml, parent: &Element) -> Result<()> {
        while let Some(element) = xml.child(parent)? {
            self.add(xml, &element)?;
        }
        Ok(())
    }

    pub fn add(&mut self, xml: &mut Xml, element: &Element) -> Result<()> {
        match element.name() {
            "basedOn" | "pStyle" | "rStyle" => self.style = self.style.take().or_else(|| element.get("val")),
            "vanish" => self.hidden = Some(is_on(element)),
            "numId" => self.list = element.number("val"),
            "ilvl" => self.level = element.number("val"),
            "del" | "moveFrom" => (self.is_deleted, self.is_changed) = (true, true),
            "ins" | "moveTo" | "rPrChange" | "pPrChange" => self.is_changed = true,
            "pPr" | "rPr" | "numPr" | "rPrDefault" => self.read(xml, element)?,
            _ => {}
        }
        Ok(())
    }
}

impl Styles {
    pub fn read(xml: &mut Xml, root: &Element, job: &Job) -> Result<Self> {
        let mut styles = Self::default();
        while let Some(element) = xml.child(root)? {
            let mut properties = Properties::default();
            properties.read(xml, &element)?;
            if element.name() == "docDefaults" {
                styles.hides_by_default = properties.hidden == Some(true);
            } else if let Some(id) = element.get("styleId") {
                job.hold_entry(&[&id, properties.style.as_deref().unwrap_or_default()])?;
                if element.is("type", "paragraph") && element.flag("default") == Some(true) {
                    styles.for_paragraphs = Some(id.clone());
                }
                styles.by_id.insert(id, properties);
            }
        }
        Ok(styles)
    }

    /// What a style says, or else the nearest one that it is based on.
    pub fn inherited<T>(&self, id: Option<&str>, property: impl Fn(&Properties) -> Option<T>) -> Option<T> {
        let ancestors = std::iter::successors(self.by_id.get(id?), |style| self.by_id.get(style.style.as_ref()?));
        ancestors.take(MAX_ANCESTORS).find_map(property)
    }

    pub fn hides(&self, id: Option<&str>) -> bool {
        self.inherited(id, |style| style.hidden) == Some(true)
    }
}
