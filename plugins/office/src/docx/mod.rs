//! Word's documents: the body, then its notes, headers and footers.

mod numbering;
mod styles;
mod tables;
mod text;

use std::collections::BTreeSet;

use mailbay_sdk::Result;

use crate::package::Package;
use numbering::Numbering;
use styles::Styles;
use text::Text;

pub fn read(package: &Package, main: &str) -> Result<()> {
    let job = package.job;
    let relations = package.relations(main)?;
    let optional = |kind| relations.first(kind).filter(|part| package.has(part));
    let styles = optional("styles").map(|part| package.parse(part, |xml, root| Styles::read(xml, root, job)));
    let styles = styles.transpose()?.unwrap_or_default();
    let numbering = optional("numbering").map(|part| package.parse(part, |xml, root| Numbering::read(xml, root, job)));
    let mut text = Text::new(job, styles, numbering.transpose()?.unwrap_or_default());
    package.parse(main, |xml, root| text.story(xml, root))?;

    job.set_heading("Notes");
    for kind in ["footnotes", "endnotes"] {
        if let Some(part) = optional(kind) {
            package.parse(part, |xml, root| text.notes(xml, root))?;
        }
    }

    let mut has_even_pages = false;
    if let Some(part) = optional("settings") {
        let setting = package.parse(part, |xml, root| xml.find(root, "evenAndOddHeaders"))?;
        has_even_pages = setting.is_some_and(|setting| styles::is_on(&setting));
    }
    let margins = std::mem::take(&mut text.margins);
    let mut seen = BTreeSet::new();
    for (kind, heading) in [("headerReference", "Header"), ("footerReference", "Footer")] {
        job.set_heading(heading);
        for margin in margins.iter().filter(|margin| margin.name() == kind) {
            let is_shown = match margin.get("type").as_deref() {
                Some("first") => text.has_title_page,
                Some("even") => has_even_pages,
                _ => true,
            };
            let part = relations.target(margin)?;
            if is_shown && seen.insert(part) && !job.should_stop() {
                package.parse(part, |xml, root| text.story(xml, root))?;
            }
        }
    }
    Ok(())
}
