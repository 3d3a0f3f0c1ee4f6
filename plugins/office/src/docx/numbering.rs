//! Word's lists. Those with the same definition count on from each other, unless they restart.

use std::collections::BTreeMap;

use mailbay_sdk::Result;

use crate::job::Job;
use crate::lists::{Counters, LEVELS, Level, Levels};
use crate::xml::{Element, Xml};

#[derive(Default)]
pub struct Numbering {
    definitions: BTreeMap<u32, (Levels, Counters)>,
    lists: BTreeMap<u32, List>,
}

#[derive(Default)]
struct List {
    definition: u32,
    /// For the first item of each level.
    restarts: [Option<u32>; LEVELS],
}

impl Numbering {
    pub fn read(xml: &mut Xml, root: &Element, job: &Job) -> Result<Self> {
        let mut numbering = Self::default();
        while let Some(entry) = xml.child(root)? {
            let (mut levels, mut list, mut depth) = (Levels::default(), List::default(), 0);
            while let Some(element) = xml.descendant(&entry)? {
                let value = || element.get("val").unwrap_or_default();
                match element.name() {
                    "lvl" | "lvlOverride" => {
                        depth = element.number("ilvl").unwrap_or(0).min(LEVELS - 1);
                        levels[depth] = Level { numerals: "decimal".into(), ..Level::default() };
                    }
                    "start" => levels[depth].start = element.number("val").unwrap_or(1),
                    "numFmt" => levels[depth].numerals = value(),
                    "lvlText" => levels[depth].template = value(),
                    "abstractNumId" => list.definition = element.number("val").unwrap_or(0),
                    "startOverride" => list.restarts[depth] = element.number("val"),
                    _ => continue,
                }
                job.hold_entry(&[&value()])?;
            }
            job.hold(2 * size_of::<Levels>())?;
            if let Some(id) = entry.number("abstractNumId") {
                numbering.definitions.insert(id, (levels, Counters::default()));
            } else if let Some(id) = entry.number("numId") {
                numbering.lists.insert(id, list);
            }
        }
        Ok(numbering)
    }

    pub fn next_label(&mut self, list: u32, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(&list)?;
        let (levels, counters) = self.definitions.get_mut(&list.definition)?;
        Some(counters.next(levels, depth, list.restarts.get_mut(depth)?.take()))
    }
}
