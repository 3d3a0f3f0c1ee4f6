//! Finds the products of an attached order, a row at a time, so that one row's size never goes with another's name.

use super::search::Found;
use super::{Catalog, Unpriced, Why};

impl Catalog {
    /// Adds to `found`, also each row that looks like an item but names no product.
    pub fn search_order(&self, order: &str, found: &mut Found) {
        let rows: Vec<_> = order.lines().map(|row| (row, self.search_row(row))).collect();
        let is_known =
            |own: &Found| !own.products.is_empty() || own.unpriced.iter().any(|it| it.reason != Why::NotFound);
        let items: Vec<bool> = rows.iter().map(|(_, own)| is_known(own)).collect();
        let is_item = |at: usize| items.get(at) == Some(&true);
        let looks_like_one = |row: &str| row.contains(char::is_alphabetic) && row.contains(char::is_numeric);
        for (at, (row, mut own)) in rows.into_iter().enumerate() {
            if !is_item(at) {
                let is_unknown = looks_like_one(row) && (is_item(at.wrapping_sub(1)) || is_item(at + 1));
                own.unpriced = Vec::from_iter(is_unknown.then(|| Unpriced::new(row, Why::NotFound)));
            }
            found.add(own);
        }
    }

    /// In a CSV file, the comma of "45x145,8" is no decimal comma.
    fn search_row(&self, row: &str) -> Found {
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
