//! Reads `catalog.csv` as spreadsheets save it. One doubtful row refuses the whole file,
//! since a product that is silently missing would be answered with its neighbour's price.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord, Trim};

use super::{Product, price};
use crate::config::Mistake;
use crate::strings;

const DELIMITERS: [u8; 4] = *b",;\t|";
const MAX_TITLE_ROWS: usize = 20;
const MAX_CELL_CHARS: usize = 200;

pub fn read(text: &str, currency: &str) -> Result<Vec<Product>, Mistake> {
    for delimiter in DELIMITERS {
        let mut rows = rows(text, delimiter);
        let header = rows.by_ref().take(MAX_TITLE_ROWS).find_map(|(offset, row)| Columns::find(offset, row));
        if let Some(columns) = header {
            return products(&columns?, rows, currency);
        }
    }
    Err(Mistake::at(0, "no header row was found; begin with the row name,price,unit,dimension"))
}

/// The rows that hold anything, each with its place in the text.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let reader = ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    // With text in memory and rows of any length, reading cannot fail.
    reader.into_records().flatten().filter(|row| row.iter().any(|cell| !cell.is_empty())).map(|row| {
        let start = row.position().map_or(0, |position| position.byte() as usize);
        let line_breaks = text.get(start..).map_or(0, |rest| rest.len() - rest.trim_start_matches(['\r', '\n']).len());
        (start + line_breaks, row)
    })
}

fn products(
    columns: &Columns,
    rows: impl Iterator<Item = (usize, StringRecord)>,
    currency: &str,
) -> Result<Vec<Product>, Mistake> {
    let mut products = Vec::new();
    let mut listed = BTreeMap::new();
    for (offset, row) in rows.filter(|(_, row)| *row != columns.header) {
        let product = columns.product(&row, currency).map_err(|cause| Mistake::at(offset, cause))?;
        let terms = (product.price, strings::fold(&product.unit));
        match listed.insert(strings::fold(&product.label()), terms.clone()) {
            None => products.push(product),
            Some(earlier) if earlier == terms => {}
            Some(_) => {
                let cause = format!("{:?} is listed above with another price or unit; keep one", product.label());
                return Err(Mistake::at(offset, cause));
            }
        }
    }
    Ok(products)
}

struct Columns {
    header: StringRecord,
    name: usize,
    price: usize,
    unit: usize,
    dimension: Option<usize>,
}

impl Columns {
    /// None if this row is not the header.
    fn find(offset: usize, header: StringRecord) -> Option<Result<Self, Mistake>> {
        let titles: Vec<String> = header.iter().map(strings::fold).collect();
        let titled = |names: &[&str]| -> Vec<usize> {
            // A remark in brackets, as in "Price (kr)", is no part of the title.
            let is_named = |title: &str| title.split('(').next().is_some_and(|title| names.contains(&title.trim()));
            titles.iter().enumerate().filter(|(_, title)| is_named(title)).map(|(column, _)| column).collect()
        };
        let (name, price) = (titled(&["name", "namn"]), titled(&["price", "pris"]));
        let (unit, dimension) = (titled(&["unit", "enhet"]), titled(&["dimension", "dimensions"]));
        let mistake = |cause| Some(Err(Mistake::at(offset, cause)));
        match (name.as_slice(), price.as_slice(), unit.as_slice(), dimension.as_slice()) {
            ([], ..) | (_, [], ..) => None,
            (_, _, [], _) => mistake("there is no column with the title unit; add one"),
            (&[name], &[price], &[unit], [] | [_]) => {
                Some(Ok(Self { header, name, price, unit, dimension: dimension.first().copied() }))
            }
            _ => mistake("two columns have the same title; rename one of them"),
        }
    }

    fn product(&self, row: &StringRecord, currency: &str) -> Result<Product, String> {
        if row.iter().any(|cell| cell.contains(['\r', '\n'])) && row.len() < self.header.len() {
            return Err("a quotation mark is never closed".into());
        }
        let cell = |column| strings::one_line(row.get(column).unwrap_or_default(), MAX_CELL_CHARS);
        let (name, price, unit) = (cell(self.name), cell(self.price), cell(self.unit));
        let overflows = row.iter().skip(self.header.len()).any(|cell| !cell.is_empty());
        if overflows || unit.parse::<u32>().is_ok() {
            return Err("the row has more cells than the header; put quotes around a price or name with a comma".into());
        }
        if name.is_empty() {
            return Err("the row has no name".into());
        }
        if price.is_empty() {
            return Err(format!("{name:?} has no price; give it one, or remove the row"));
        }
        let price = price::parse(&price, currency).map_err(|cause| format!("the price {price:?} {cause}"))?;
        if unit.is_empty() {
            return Err(format!("{name:?} has no unit; give it one, or remove the row"));
        }
        Ok(Product { name, price, unit, dimension: self.dimension.map(cell).unwrap_or_default() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{SAMPLE_CATALOG, sample};

    const CLEAN: &str = "name,price,unit,dimension\nRegel,89,m,45x145\nPort,1234.50,st,\n";

    #[test]
    fn a_spreadsheets_file_gives_the_same_prices() {
        for saved in [
            "\u{feff}Prislista, våren;;;\r\n;;;\r\nNAME;Price;Unit;DIMENSION\r\nRegel;89 kr;m;45x145\r\n\r\nPort;1 234,50;st;\r\n;;;",
            "sep=,\n,Unit,Price (kr),Name,Dimension,Note\n,m,89:-, Regel ,45x145,new\n,st,\"1,234.50\",Port\n",
            "\u{feff}Namn\tPris\tEnhet\tDimension\rRegel\t89,00\tm\t45x145\rPort\t1234,5\tst\t\rPort\t1234,5\tst\t",
        ] {
            assert_eq!(read(saved, "kr").unwrap(), read(CLEAN, "kr").unwrap(), "{saved}");
        }
    }

    #[test]
    fn a_doubtful_row_is_named_with_its_line() {
        for (row, cause) in [
            ("Läkt,12,50,m,25x38", "more cells"),
            ("Läkt,12,50,m", "more cells"),
            ("Läkt,1.234,m,", "ambiguous"),
            ("Läkt,,m,", "no price"),
            ("Läkt,12,,", "no unit"),
            (",12,m,", "no name"),
            ("Läkt,12 EUR,m,", "nothing beside it but kr"),
            ("regel,90,m,45X145", "listed above"),
            ("\"Läkt,12,m,\nSpik,5,st,", "never closed"),
        ] {
            for ending in ["\n", "\r\n"] {
                let text = format!("{CLEAN}\n{row}\n").replace('\n', ending);
                let message = read(&text, "kr").unwrap_err().report("catalog.csv", text.as_bytes()).message;
                assert!(message.contains("line 5:") && message.contains(cause), "{row}: {message}");
            }
        }
    }

    proptest! {
        #![proptest_config(sample::seeded())]

        #[test]
        fn damaged_catalog_property(place: prop::sample::Index, patch in "[,;\"\r\n 0-9.å]{0,6}") {
            if let Ok(products) = read(&sample::mutated(SAMPLE_CATALOG, place, &patch), "kr") {
                prop_assert!(products.iter().all(|product| !product.name.is_empty() && !product.price.is_zero()));
            }
        }

        #[test]
        fn saved_catalog_property(name in "[a-zå][a-z,;\"]{0,9}", cents in 1..9_999_999_i64, at in 0..DELIMITERS.len()) {
            let price = rust_decimal::Decimal::new(cents, 2);
            let mut writer = csv::WriterBuilder::new().delimiter(DELIMITERS[at]).from_writer(Vec::new());
            writer.write_record(["name", "price", "unit"]).unwrap();
            writer.write_record([&name, &price.to_string().replace('.', ","), "st"]).unwrap();
            let products = read(str::from_utf8(&writer.into_inner().unwrap()).unwrap(), "kr").unwrap();
            prop_assert_eq!(products, [Product { name, price, unit: "st".into(), dimension: String::new() }]);
        }
    }
}
