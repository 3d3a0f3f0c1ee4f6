//! What OpenDocument's styles say about hiding and numbering.

use std::collections::BTreeMap;

use mailbay_sdk::Result;

use crate::job::Job;
use crate::lists::{LEVELS, Level, Levels};
use crate::xml::{Element, Xml};

/// Ends a circle of styles that are each other's parents.
const MAX_ANCESTORS: usize = 64;

#[derive(Default)]
pub struct Styles {
    /// By family and name.
    styles: BTreeMap<(String, String), Style>,
    /// By name. The numbering of headings has the empty one.
    pub lists: BTreeMap<String, Levels>,
}

#[derive(Default)]
struct Style {
    parent: Option<String>,
    hidden: Option<bool>,
    number_format: Option<String>,
}

impl Styles {
    pub fn read(&mut self, xml: &mut Xml, parent: &Element, job: &Job) -> Result<()> {
        while let Some(element) = xml.descendant(parent)? {
            let name = || element.get("name").unwrap_or_default();
            match element.name() {
                "style" => {
                    job.hold(element.size() + 256)?;
                    let (parent, number_format) = (element.get("parent-style-name"), element.get("data-style-name"));
                    let mut style = Style { parent, number_format, hidden: None };
                    while let Some(properties) = xml.child(&element)? {
                        if let Some(display) = properties.get("display") {
                            style.hidden = Some(matches!(display.as_str(), "none" | "false"));
                        }
                    }
                    self.styles.insert((element.get("family").unwrap_or_default(), name()), style);
                }
                // A number format with a section for text, which `;;;` leaves empty.
                "text-style" => {
                    job.hold(element.size() + 256)?;
                    let hidden = Some(xml.find(&element, "text-content")?.is_none());
                    self.styles.insert(("number".into(), name()), Style { hidden, ..Style::default() });
                }
                kind @ ("list-style" | "outline-style") => {
                    job.hold(element.size() + 2 * size_of::<Levels>())?;
                    let name = if kind == "list-style" { name() } else { String::new() };
                    self.lists.insert(name, read_levels(xml, &element, job)?);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether a style hides what has it, if it says.
    pub fn hides(&self, family: &str, name: Option<String>) -> Option<bool> {
        self.ancestors(family, name).find_map(|style| style.hidden)
    }

    pub fn format_hides_text(&self, cell_style: Option<String>) -> bool {
        let format = self.ancestors("table-cell", cell_style).find_map(|style| style.number_format.clone());
        self.hides("number", format) == Some(true)
    }

    fn ancestors(&self, family: &str, name: Option<String>) -> impl Iterator<Item = &Style> {
        let get = move |name: Option<String>| self.styles.get(&(family.to_owned(), name?));
        std::iter::successors(get(name), move |style| get(style.parent.clone())).take(MAX_ANCESTORS)
    }
}

fn read_levels(xml: &mut Xml, list: &Element, job: &Job) -> Result<Levels> {
    let mut levels = Levels::default();
    while let Some(element) = xml.child(list)? {
        job.hold(element.size())?;
        let depth = element.number("level").unwrap_or(1).clamp(1, LEVELS);
        let shown = element.number("display-levels").unwrap_or(1).clamp(1, depth);
        let numbers: Vec<_> = (depth + 1 - shown..=depth).map(|level| format!("%{level}")).collect();
        let [prefix, suffix] = ["num-prefix", "num-suffix"].map(|name| element.get(name).unwrap_or_default());
        let is_bullet = element.name().ends_with("bullet") || element.name().ends_with("image");
        let numerals = if is_bullet { "bullet".into() } else { element.get("num-format").unwrap_or_default() };
        let template = if numerals.is_empty() { String::new() } else { prefix + &numbers.join(".") + &suffix };
        levels[depth - 1] = Level { numerals, template, start: element.number("start-value").unwrap_or(1) };
    }
    Ok(levels)
}
