//! Word's tables.

use mailbay_sdk::Result;

use super::styles::is_on;
use super::text::Text;
use crate::job::{HIDDEN_TEXT, TRACKED_CHANGES};
use crate::xml::{Element, Xml};

impl Text<'_> {
    pub fn table(&mut self, xml: &mut Xml, table: &Element, mut hidden: bool) -> Result<()> {
        self.flow.end_paragraph();
        while let Some(element) = xml.child(table)? {
            if element.name() == "tblPr" {
                let style = xml.find(&element, "tblStyle")?.and_then(|style| style.get("val"));
                hidden |= self.styles.hides(style.as_deref());
            } else {
                self.element(xml, &element, hidden)?;
            }
        }
        Ok(())
    }

    pub fn row(&mut self, xml: &mut Xml, row: &Element, hidden: bool) -> Result<()> {
        'row: while let Some(element) = xml.child(row)? {
            if element.name() != "trPr" {
                self.element(xml, &element, hidden)?;
                continue;
            }
            while let Some(property) = xml.child(&element)? {
                match property.name() {
                    "gridBefore" => self.flow.skip_columns(property.number("val").unwrap_or(0))?,
                    "del" => {
                        self.flow.job.warn(TRACKED_CHANGES);
                        break 'row;
                    }
                    "hidden" if is_on(&property) => {
                        self.flow.job.warn(HIDDEN_TEXT);
                        break 'row;
                    }
                    _ => {}
                }
            }
        }
        self.flow.end_paragraph();
        Ok(())
    }

    pub fn cell(&mut self, xml: &mut Xml, cell: &Element, hidden: bool) -> Result<()> {
        let mut columns = 1;
        self.flow.start_cell();
        while let Some(element) = xml.child(cell)? {
            if element.name() == "tcPr" {
                columns = xml.find(&element, "gridSpan")?.and_then(|span| span.number("val")).unwrap_or(1);
            } else {
                self.element(xml, &element, hidden)?;
            }
        }
        self.flow.end_cell(columns)
    }
}
