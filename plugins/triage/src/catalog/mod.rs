//! The products, and the only source of prices.

mod file;
mod order;
pub mod price;
mod search;
mod terms;

use mailbay_sdk::Result;
use rust_decimal::Decimal;
use serde_json::{Value, json};

use self::search::Index;
use crate::business::Business;
use crate::config::{self, Mistake};

pub const FILE: &str = "catalog.csv";

pub struct Catalog {
    pub products: Vec<Product>,
    index: Index,
}

#[derive(Debug, PartialEq)]
pub struct Product {
    pub name: String,
    pub price: Decimal,
    pub unit: String,
    pub dimension: String,
}

impl Catalog {
    pub fn parse(text: &str, business: &Business) -> Result<Self, Mistake> {
        let products = file::read(text, &business.currency)?;
        Ok(Self { index: Index::new(&products, &business.catalog), products })
    }
}

impl Product {
    /// The name and dimension, which together tell it from every other product.
    pub fn label(&self) -> String {
        if self.name.ends_with(&self.dimension) {
            self.name.clone()
        } else {
            format!("{} {}", self.name, self.dimension)
        }
    }

    pub fn to_json(&self, business: &Business) -> Value {
        let price = business.padded(self.price).to_string();
        json!({"name": self.name, "price": price, "unit": self.unit, "dimension": self.dimension})
    }
}

pub fn resource() -> Result<String> {
    let business = config::business()?;
    let catalog = config::catalog(&business)?;
    let document = json!({
        "currency": business.currency,
        "vatPercent": business.vat_percent.to_string(),
        "pricesIncludeVat": business.prices_include_vat,
        "products": catalog.products.iter().map(|product| product.to_json(&business)).collect::<Vec<_>>(),
    });
    Ok(document.to_string())
}
