//! Finds the products of an attached order, a row at a time, so that one row's size never goes with another's name.

use super::Catalog;
use super::search::Found;

impl Catalog {
    /// Adds to `found`. Gives the first row that looks like an item, but names no product.
    pub fn search_order<'a, 'b>(&'a self, order: &'b str, found: &mut Found<'a>) -> Option<&'b str> {
        let rows: Vec<_> = order.lines().map(|row| (row, self.search_row(row))).collect();
        let is_item = |at: usize| rows.get(at).is_some_and(|(_, own)| !own.products.is_empty());
        let looks_like_one = |row: &str| row.contains(char::is_alphabetic) && row.contains(char::is_numeric);
        let mut unknown_row = None;
        for (at, (row, own)) in rows.iter().enumerate() {
            if !is_item(at) && looks_like_one(row) && (is_item(at.wrapping_sub(1)) || is_item(at + 1)) {
                unknown_row.get_or_insert(*row);
            }
            add_new(&mut found.products, &own.products);
            add_new(&mut found.unknown_sizes, &own.unknown_sizes);
        }
        unknown_row
    }

    /// In a CSV file, the comma of "45x145,8" is no decimal comma.
    fn search_row(&self, row: &str) -> Found<'_> {
        if !row.contains(char::is_alphanumeric) {
            return Found::default();
        }
        let found = self.search(row);
        if found.unknown_sizes.is_empty() {
            return found;
        }
        let as_cells = row.rsplit_once(',').map(|(start, last)| self.search(&format!("{start};{last}")));
        let mut others = as_cells.into_iter().chain([self.search(&row.replace(',', ";"))]);
        others.find(|other| other.unknown_sizes.is_empty()).unwrap_or(found)
    }
}

fn add_new<T: Clone + PartialEq>(known: &mut Vec<T>, more: &[T]) {
    for item in more {
        if !known.contains(item) {
            known.push(item.clone());
        }
    }
}
