//! Why something that was asked for has no price.

use serde::Serialize;

use crate::strings;

const MAX_ITEM_CHARS: usize = 80;
const MAX_NAMED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    NotFound,
    Ambiguous,
    DoubtfulRow,
    OutOfStock,
    Quantity,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unpriced {
    pub item: String,
    pub reason: Why,
    /// For the owner.
    pub message: String,
}

impl Unpriced {
    pub fn new(item: &str, reason: Why) -> Self {
        let item = strings::one_line(item, MAX_ITEM_CHARS);
        let words = match reason {
            Why::NotFound => "is not in the catalogue",
            Why::Ambiguous => "fits more than one product",
            Why::DoubtfulRow => "has a doubtful row in catalog.csv",
            Why::OutOfStock => "is out of stock",
            Why::Quantity => "has a quantity that is not above 0, or is over max_quantity",
        };
        Self { message: format!("\"{item}\" {words}"), item, reason }
    }

    pub fn doubtful(item: &str, cause: &str) -> Self {
        let plain = Self::new(item, Why::DoubtfulRow);
        Self { message: format!("{} ({cause})", plain.message), ..plain }
    }

    /// None if all was priced.
    pub fn summary(all: &[Self]) -> Option<String> {
        let mut parts: Vec<String> = all.iter().take(MAX_NAMED).map(|it| it.message.clone()).collect();
        parts.extend((all.len() > MAX_NAMED).then(|| format!("{} more are not priced", all.len() - MAX_NAMED)));
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}
