//! OpenDocument's texts and spreadsheets.

mod sheets;
mod styles;
mod text;

use mailbay_sdk::extractor::locked;
use mailbay_sdk::{Error, Result};

use crate::package::Package;
use styles::Styles;
use text::Text;

const MANIFEST: &str = "META-INF/manifest.xml";

pub fn is_its_package(package: &Package) -> bool {
    // Since ODF 1.4, all parts can be encrypted as one.
    package.has("content.xml") || package.has("encrypted-package")
}

pub fn read(package: &Package) -> Result<()> {
    let job = package.job;
    if package.has(MANIFEST) && package.parse(MANIFEST, |xml, root| xml.find(root, "encryption-data"))?.is_some() {
        return Err(locked());
    }
    let mut styles = Styles::default();
    if package.has("styles.xml") {
        package.parse("styles.xml", |xml, root| styles.read(xml, root, job))?;
    }
    package.parse("content.xml", |xml, root| {
        while let Some(part) = xml.child(root)? {
            if part.name() != "body" {
                styles.read(xml, &part, job)?;
                continue;
            }
            let Some(body) = xml.child(&part)? else { break };
            match body.name() {
                "spreadsheet" => sheets::read(xml, &body, &styles, job)?,
                "text" => {
                    let mut text = Text::new(job, &styles);
                    text.document(xml, &body)?;
                    if package.has("styles.xml") {
                        read_margins(package, &mut text, "header", "Header")?;
                        read_margins(package, &mut text, "footer", "Footer")?;
                    }
                }
                _ => return Err(Error::unsupported("Of OpenDocument files, only texts and spreadsheets are read.")),
            }
        }
        Ok(())
    })
}

/// `kind` also covers those for first and left pages, such as `header-first`.
fn read_margins(package: &Package, text: &mut Text, kind: &str, heading: &str) -> Result<()> {
    package.job.set_heading(heading);
    package.parse("styles.xml", |xml, root| {
        while let Some(page) = xml.find(root, "master-page")? {
            while let Some(margin) = xml.child(&page)? {
                if margin.name().starts_with(kind) && margin.flag("display") != Some(false) {
                    text.blocks(xml, &margin)?;
                }
            }
        }
        Ok(())
    })
}
