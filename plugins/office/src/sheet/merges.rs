//! Finds the cells that lie behind a merged cell, in one sweep down the sheet.

use std::collections::BTreeMap;

/// Its corners, as row and column.
#[derive(Clone, Copy)]
pub struct Area {
    pub first: (u32, u32),
    pub last: (u32, u32),
}

pub struct Merges<'m> {
    ahead: &'m [Area],
    /// By first column.
    reached: BTreeMap<u32, Area>,
}

impl<'m> Merges<'m> {
    pub fn new(areas: &'m mut [Area]) -> Self {
        areas.sort_unstable_by_key(|area| area.first);
        Self { ahead: areas, reached: BTreeMap::new() }
    }

    /// Rows must be asked for in order.
    pub fn covers(&mut self, row: u32, column: u32) -> bool {
        while let [area, rest @ ..] = self.ahead
            && area.first.0 <= row
        {
            self.reached.insert(area.first.1, *area);
            self.ahead = rest;
        }
        while let Some((&key, area)) = self.reached.range(..=column).next_back() {
            if row <= area.last.0 {
                return column <= area.last.1 && (row, column) != area.first;
            }
            self.reached.remove(&key);
        }
        false
    }
}
