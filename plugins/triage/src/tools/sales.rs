use mailbay_sdk::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answer::{Draft, answer};
use crate::business::replies::Writer;
use crate::catalog::Product;
use crate::config;
use crate::enquiry::{Enquiry, Origin};

pub const NAME: &str = "handle_sales_email";

const MAX_PRODUCTS: usize = 25;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    #[serde(flatten)]
    origin: Origin,
    /// The products asked about, with their dimensions
    product_query: String,
}

pub fn run(arguments: Arguments) -> Result<Value> {
    let enquiry = Enquiry::open(arguments.origin, &arguments.product_query)?;
    let business = &enquiry.business;
    answer(&enquiry, "sales", &arguments.product_query, |writer| {
        let catalog = config::catalog(business)?;
        let found = catalog.search(&arguments.product_query);
        if found.products.is_empty() {
            let draft = Draft::acknowledgement(writer, "no product in the catalogue matches")?;
            return Ok(Draft { facts: json!({"products": []}), ..draft });
        }
        let shown = || found.products.iter().take(MAX_PRODUCTS);
        let values = json!({
            "products": shown().map(|product| price_line(product, writer)).collect::<Vec<_>>(),
            "more": found.products.len() > MAX_PRODUCTS,
            "not_found": found.unknown_sizes,
            "vat_percent": writer.number(business.vat_percent),
            "vat_included": business.prices_include_vat,
        });
        Ok(Draft {
            text: writer.write(&writer.texts.sales, &values)?,
            hold: None,
            left_because: found.unknown_sizes.first().map(|size| format!("{size} is not in the catalogue")),
            facts: json!({"products": shown().map(|product| product.to_json(business)).collect::<Vec<_>>()}),
        })
    })
}

/// A product as a reply text sees it.
pub fn price_line(product: &Product, writer: &Writer) -> Value {
    json!({"product": product.label(), "price": writer.money(product.price), "unit": writer.unit(&product.unit)})
}
