//! Web shops' exports, in which a variant's row leans on its product's.

use std::collections::HashMap;

use jiff::Timestamp;
use jiff::civil::Date;

use crate::business::Business;
use crate::catalog::columns::Columns;
use crate::catalog::table::Row;

const UNPUBLISHED: &str = "it is not published in the web shop";

pub struct Export<'a> {
    columns: &'a Columns,
    today: Date,
    /// The name of each product that has variants, and whether it is published.
    parents: HashMap<String, (String, bool)>,
}

impl<'a> Export<'a> {
    pub fn of(columns: &'a Columns, business: &Business) -> Self {
        Self { columns, today: business.local_date(Timestamp::now()), parents: HashMap::new() }
    }

    /// Makes the row stand on its own, or tells why it is no product.
    pub fn complete(&mut self, row: &mut Row) -> Result<(), String> {
        if let Some(handle) = self.columns.titled("Handle").or_else(|| self.columns.titled("URL handle")) {
            self.shopify(row.cell(handle).to_owned(), row)
        } else if self.columns.titled("Regular price").and(self.columns.titled("Type")).is_some() {
            self.woocommerce(row)
        } else {
            // With sizes in a column of their own, a name may stand only beside the first.
            let has_size = self.columns.dimensions.iter().any(|&at| !row.cell(at).is_empty());
            match (row.cell(self.columns.name), self.parents.get("")) {
                ("", Some((name, _))) if has_size => set(row, Some(self.columns.name), name),
                ("", _) => {}
                (name, _) => drop(self.parents.insert(String::new(), (name.into(), true))),
            }
            Ok(())
        }
    }

    fn shopify(&mut self, handle: String, row: &mut Row) -> Result<(), String> {
        let columns = self.columns;
        let is_published = !["draft", "archived"].contains(&self.cell(row, "Status").as_str());
        let (name, is_published) =
            self.parents.entry(handle).or_insert_with(|| (row.cell(columns.name).into(), is_published)).clone();
        set(row, Some(columns.name), &name);
        for &at in &columns.dimensions {
            if row.cell(at) == "Default Title" {
                set(row, Some(at), "");
            }
        }
        // Stock that is not tracked is exported as 0.
        let tracker = columns.titled("Variant Inventory Tracker").or_else(|| columns.titled("Inventory tracker"));
        if tracker.is_some_and(|at| row.cell(at).is_empty()) {
            set(row, columns.stock, "");
        }
        if is_published { Ok(()) } else { Err(UNPUBLISHED.into()) }
    }

    fn woocommerce(&mut self, row: &mut Row) -> Result<(), String> {
        let (columns, kind) = (self.columns, self.cell(row, "Type"));
        let mut is_published = !["0", "-1", "false"].contains(&self.cell(row, "Published").as_str());
        let mut name = row.cell(columns.name).to_owned();
        if kind.contains("variable") {
            for key in [format!("id:{}", self.cell(row, "ID")), self.cell(row, "SKU")] {
                self.parents.insert(key, (name.clone(), is_published));
            }
            return Err("its variants have the prices".into());
        }
        if kind.contains("variation") {
            let parent = self.parents.get(&self.cell(row, "Parent"));
            is_published &= parent.is_none_or(|(_, is_published)| *is_published);
            if let Some((parent, _)) = parent.filter(|(parent, _)| name.is_empty() || *parent == name) {
                let values = (1..).map_while(|number| columns.titled(&format!("Attribute {number} value(s)")));
                name = values.fold(parent.clone(), |name, at| format!("{name} {}", row.cell(at)));
                set(row, Some(columns.name), &name);
            }
        }
        if self.cell(row, "In stock?") == "0" {
            set(row, columns.stock, "0");
        } else if columns.stock == columns.titled("In stock?") {
            set(row, columns.stock, "");
        }
        let date = |title| self.cell(row, title).get(..10).and_then(|day| day.parse::<Date>().ok());
        let is_early = date("Date sale price starts").is_some_and(|start| self.today < start);
        if is_early || date("Date sale price ends").is_some_and(|end| end < self.today) {
            set(row, columns.sale_price, "");
        }
        if is_published { Ok(()) } else { Err(UNPUBLISHED.into()) }
    }

    fn cell(&self, row: &Row, title: &str) -> String {
        self.columns.titled(title).map_or_else(String::new, |at| row.cell(at).to_lowercase())
    }
}

fn set(row: &mut Row, column: Option<usize>, text: &str) {
    if let Some(cell) = column.and_then(|at| row.cells.get_mut(at)) {
        text.clone_into(cell);
    }
}
