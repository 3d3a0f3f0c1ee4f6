//! Finds a price list's header, and which column holds what.

use serde::Deserialize;

use super::table::{Format, Row};
use super::titles::{self, Title};
use crate::business::Business;
use crate::config::Mistake;
use crate::strings;

const MAX_TITLE_ROWS: usize = 20;

/// The columns that a person has named, by title or by number.
#[derive(Default, Deserialize)]
pub struct Choices {
    pub name_column: Option<String>,
    pub price_column: Option<String>,
    pub unit_column: Option<String>,
}

pub struct Columns {
    pub format: Format,
    pub header: Row,
    pub titles: Vec<Title>,
    pub name: usize,
    pub price: usize,
    pub sale_price: Option<usize>,
    pub unit: Option<usize>,
    pub dimensions: Vec<usize>,
    pub sku: Option<usize>,
    pub stock: Option<usize>,
    pub currency: Option<usize>,
}

impl Columns {
    /// None if no row near the top is a header.
    pub fn find(
        text: &str,
        formats: &[Format],
        choices: &Choices,
        business: &Business,
    ) -> Result<Option<Self>, Mistake> {
        let tops =
            formats.iter().flat_map(|&format| format.rows(text, 0).take(MAX_TITLE_ROWS).map(move |row| (format, row)));
        for (format, row) in tops {
            let offset = row.offset;
            if let Some(columns) =
                Self::of(format, row, choices, business).map_err(|cause| Mistake::at(offset, cause))?
            {
                return Ok(Some(columns));
            }
        }
        Ok(None)
    }

    fn of(format: Format, mut header: Row, choices: &Choices, business: &Business) -> Result<Option<Self>, String> {
        let titles: Vec<Title> = header.cells.iter().map(|cell| Title::of(cell)).collect();
        let listed = |list: &str| best(&titles, |title| title.rank(list));
        let chosen = |choice: &Option<String>| choice.as_deref().map(|choice| named(&header, choice));
        let names = chosen(&choices.name_column).unwrap_or_else(|| listed(titles::NAME));
        let prices = chosen(&choices.price_column).unwrap_or_else(|| {
            best(&titles, |title| {
                let needs_conversion = title.includes_vat == Some(!business.prices_include_vat);
                Some((title.other_currency(&business.currency).is_some(), title.price_rank()?, needs_conversion))
            })
        });
        let prices =
            if prices.is_empty() && choices.price_column.is_none() { listed(titles::SALE_PRICE) } else { prices };
        if names.is_empty() || prices.is_empty() || names == prices {
            return Ok(None);
        }
        let only = |columns: Vec<usize>, what: &str| match columns[..] {
            [first, second, ..] => Err(format!(
                "the columns {} ({:?}) and {} ({:?}) could both hold the {what}; rename one, or import with --{what}-column",
                first + 1,
                header.cell(first),
                second + 1,
                header.cell(second),
            )),
            _ => Ok(columns.first().copied()),
        };
        let (Some(name), Some(price)) = (only(names, "name")?, only(prices, "price")?) else { return Ok(None) };
        let unit = only(chosen(&choices.unit_column).unwrap_or_else(|| listed(titles::UNIT)), "unit")?;
        if let (Some(choice), None) = (&choices.unit_column, unit) {
            return Err(format!("there is no column {choice:?}; the titles are {}", header.cells.join(", ")));
        }
        let is_free = |column: &usize| ![Some(name), Some(price), unit].contains(&Some(*column));
        let first = |list: &str| listed(list).into_iter().find(is_free);
        let sale_price = first(titles::SALE_PRICE);
        for column in sale_price.into_iter().chain([price]) {
            if let Some(other) = titles[column].other_currency(&business.currency) {
                let (title, ours) = (header.cell(column), &business.currency);
                return Err(format!(
                    "the column {title:?} is in {}, but the currency in business.toml is {ours}; change one of them",
                    other.to_uppercase()
                ));
            }
        }
        let variants = (0..titles.len()).filter(|&at| titles[at].rank(titles::VARIANT).is_some()).filter(is_free);
        let dimensions = first(titles::DIMENSION).map_or_else(|| variants.collect(), |column| vec![column]);
        let (sku, stock, currency) = (first(titles::SKU), first(titles::STOCK), first(titles::CURRENCY));
        // Columns that are given by number need no header.
        if super::price::parse(header.cell(price), &business.currency).is_ok() {
            let is_numbered = choices.price_column.as_ref().is_some_and(|choice| choice != header.cell(price));
            if is_numbered {
                header.end = header.offset;
                header.cells.fill(String::new());
            }
        }
        Ok(Some(Self { format, header, titles, name, price, sale_price, unit, dimensions, sku, stock, currency }))
    }

    /// The column with just this title.
    pub fn titled(&self, title: &str) -> Option<usize> {
        self.header.cells.iter().position(|cell| cell.eq_ignore_ascii_case(title))
    }

    /// Whether a price column includes VAT, if that differs from how the shop quotes.
    pub fn other_vat(&self, column: usize, business: &Business) -> Option<bool> {
        let includes_vat = self.titles[column].includes_vat.or(self.titles[self.price].includes_vat);
        includes_vat.filter(|&included| included != business.prices_include_vat && !business.vat_percent.is_zero())
    }
}

/// The columns that share the lowest rank.
fn best<Rank: Ord>(titles: &[Title], rank: impl Fn(&Title) -> Option<Rank>) -> Vec<usize> {
    let lowest = titles.iter().filter_map(&rank).min();
    (0..titles.len()).filter(|&at| lowest.is_some() && rank(&titles[at]) == lowest).collect()
}

fn named(header: &Row, choice: &str) -> Vec<usize> {
    let choice = strings::fold(choice.trim());
    match choice.parse::<usize>() {
        Ok(number) if (1..=header.cells.len()).contains(&number) && header.filled() > 1 => vec![number - 1],
        _ => (0..header.cells.len()).filter(|&at| strings::fold(header.cell(at)) == choice).collect(),
    }
}
