//! Whether the products in a reply are all that a request asks about.

use serde_json::Value;

use super::cues::{Plain, WORDS};
use super::{Asked, Kind, Request, clauses};
use crate::catalog::Catalog;

/// The products that a reply gives a price for, as its facts list them.
pub struct Priced<'a> {
    pub catalog: &'a Catalog,
    pub products: &'a [Value],
}

impl Priced<'_> {
    pub fn covers(&self, request: &Request, asked: &Asked) -> bool {
        let is_answerable = match request.kind {
            Kind::Price | Kind::Range => true,

            Kind::Need => asked.has(Kind::Price) || asked.subject.has(&WORDS.price),
            Kind::Order | Kind::Change | Kind::Stock | Kind::Other => false,
        };
        let labels = self.products.iter().flat_map(|product| [&product["name"], &product["dimension"]]);
        let names = Plain::of(&labels.filter_map(Value::as_str).collect::<Vec<_>>().join(" "));
        is_answerable
            && !request.plain.has_beyond(&WORDS.beyond_price, &names)
            && clauses::items(&request.text).into_iter().all(|item| self.has(item, &names))
    }

    pub fn is_named_in(&self, text: &str) -> bool {
        self.catalog.search(text).products.iter().any(|product| self.lists(&product.name))
    }

    /// "What does it cost?" names nothing, and so means what the rest of the mail names.
    fn has(&self, item: &str, names: &Plain) -> bool {
        let asking = [&WORDS.stock, &WORDS.price, &WORDS.range, &WORDS.needs, &WORDS.around_price];
        let named = asking.into_iter().fold(Plain::of(item), |rest, cues| rest.without(cues)).gist();
        let is_listed = |word: &str| word.chars().all(char::is_numeric) || names.words().any(|name| name == word);
        named.words().all(is_listed) || self.is_named_in(item)
    }

    fn lists(&self, name: &str) -> bool {
        self.products.iter().any(|product| product["name"] == name)
    }
}
