//! OpenDocument's sheets, whose cells hold their text as it is shown.

use mailbay_sdk::Result;

use super::styles::Styles;
use super::text::Text;
use crate::job::{COMMENTS, Job, TRACKED_CHANGES};
use crate::sheet::{COLUMNS, DRAWINGS, HIDDEN_SHEETS, NO_STORED_VALUE, Sheet};
use crate::xml::{Element, Xml};

const MAX_REPEATS: u32 = 1_000;
const REPEATS: &str = "A row or a cell is repeated more than the limit of 1,000 times, and the rest are left out.";

pub fn read<'a>(xml: &mut Xml, body: &Element, styles: &Styles, job: &'a Job<'a>) -> Result<()> {
    while let Some(element) = xml.child(body)? {
        match element.name() {
            "table" if styles.hides("table", element.get("style-name")) == Some(true) => job.warn(HIDDEN_SHEETS),
            "table" => Sheet::write(job, &element.get("name").unwrap_or_default(), |sheet| {
                let text = Text::new(job, styles);
                Table { sheet, styles, text, rows: 0, columns: Vec::new() }.read(xml, &element)
            })?,
            "tracked-changes" if xml.child(&element)?.is_some() => job.warn(TRACKED_CHANGES),
            _ => {}
        }
    }
    Ok(())
}

struct Table<'a, 's> {
    sheet: &'s mut Sheet<'a>,
    styles: &'s Styles,
    text: Text<'a, 's>,
    rows: u32,
    /// Whether each column's own format hides text.
    columns: Vec<bool>,
}

impl Table<'_, '_> {
    fn read(&mut self, xml: &mut Xml, parent: &Element) -> Result<()> {
        while let Some(element) = xml.child(parent)? {
            match element.name() {
                "table-column" => {
                    let first = self.columns.len() as u32;
                    let end = first.saturating_add(repeats(&element, "number-columns-repeated")).min(COLUMNS);
                    let hides_text = self.styles.format_hides_text(element.get("default-cell-style-name"));
                    self.columns.resize(end as usize, hides_text);
                    if is_hidden(&element) {
                        self.sheet.hide_columns(first..=end - 1);
                    }
                }
                "table-row" => self.row(xml, &element)?,
                "shapes" => self.drawing(xml, &element)?,
                _ => self.read(xml, &element)?,
            }
        }
        Ok(())
    }

    fn row(&mut self, xml: &mut Xml, row: &Element) -> Result<()> {
        let job = self.sheet.job;
        let (mut cells, mut column) = (Vec::new(), 0_u32);
        while let Some(cell) = xml.child(row)? {
            let count = repeats(&cell, "number-columns-repeated");
            let text = self.cell(xml, &cell, column)?;
            if text.as_deref() != Some("") && cells.len() < COLUMNS as usize {
                cells.push((column..column.saturating_add(limited(count, job)), text));
            }
            column = column.saturating_add(count);
        }
        if cells.is_empty() {
            return Ok(());
        }
        for _ in 0..limited(repeats(row, "number-rows-repeated"), job) {
            self.rows += 1;
            if is_hidden(row) {
                self.sheet.hide_row(self.rows)?;
            }
            if job.should_stop() {
                break;
            }
            for (columns, text) in &cells {
                for column in columns.clone().take_while(|&column| column <= COLUMNS.max(columns.start)) {
                    self.sheet.add(self.rows, column, text.clone())?;
                }
            }
        }
        Ok(())
    }

    /// `None` if its format or a merged cell hides it.
    fn cell(&mut self, xml: &mut Xml, cell: &Element, column: u32) -> Result<Option<String>> {
        let mut shown: Option<String> = None;
        while let Some(element) = xml.child(cell)? {
            match element.name() {
                "p" | "h" => {
                    let line = self.text.as_line(xml, &element)?;
                    let shown = shown.get_or_insert_default();
                    shown.extend([if shown.is_empty() { "" } else { " " }, &line]);
                }
                "annotation" => self.sheet.job.warn(COMMENTS),
                _ => self.drawing(xml, &element)?,
            }
        }
        let stored =
            || ["string-value", "date-value", "time-value", "boolean-value", "value"].map(|name| cell.get(name));
        let stored = || stored().into_iter().flatten().next();
        let text = match shown {
            Some(text) if text.is_empty() && cell.number("value").is_some_and(|value: f64| value != 0.0) => {
                return Ok(None);
            }
            Some(text) => text,
            // Some libraries write only the value.
            None => stored().unwrap_or_else(|| {
                if cell.get("formula").is_some() {
                    self.sheet.job.warn(NO_STORED_VALUE);
                }
                String::new()
            }),
        };
        let format_hides = || match cell.get("style-name") {
            None => self.columns.get(column as usize) == Some(&true),
            style => self.styles.format_hides_text(style),
        };
        let is_hidden = !text.is_empty()
            && (cell.name() == "covered-table-cell" || cell.is("value-type", "string") && format_hides());
        Ok((!is_hidden).then_some(text))
    }

    fn drawing(&self, xml: &mut Xml, drawing: &Element) -> Result<()> {
        while let Some(element) = xml.descendant(drawing)? {
            match element.name() {
                "image" => self.sheet.job.note_picture(),
                "object" | "span" => self.sheet.job.warn(DRAWINGS),
                "p" if xml.node(&element)?.is_some() => self.sheet.job.warn(DRAWINGS),
                _ => {}
            }
        }
        Ok(())
    }
}

fn repeats(element: &Element, name: &str) -> u32 {
    element.number(name).unwrap_or(1_u64).clamp(1, u32::MAX.into()) as u32
}

fn limited(count: u32, job: &Job) -> u32 {
    if count > MAX_REPEATS {
        job.warn(REPEATS);
    }
    count.min(MAX_REPEATS)
}

fn is_hidden(element: &Element) -> bool {
    element.get("visibility").is_some_and(|visibility| visibility != "visible")
}
