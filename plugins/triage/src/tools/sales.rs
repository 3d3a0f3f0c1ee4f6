use mailbay_sdk::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answer::{Draft, answer};
use crate::attachments::Attachment;
use crate::business::replies::Writer;
use crate::catalog::Product;
use crate::enquiry::{Enquiry, Origin};
use crate::{attachments, config, strings};

pub const NAME: &str = "handle_sales_email";

const MAX_PRODUCTS: usize = 25;
const MAX_ROW_CHARS: usize = 80;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    #[serde(flatten)]
    origin: Origin,
    /// The products asked about, with their dimensions
    product_query: String,
}

pub fn run(arguments: Arguments) -> Result<Value> {
    let enquiry = Enquiry::open(arguments.origin, &arguments.product_query)?;
    let query = &arguments.product_query;
    answer(&enquiry, "sales", query, |writer, attached| draft(&enquiry, query, writer, attached))
}

pub fn draft(enquiry: &Enquiry, query: &str, writer: &Writer, attached: &[Attachment]) -> Result<Draft> {
    let business = &enquiry.business;
    if let Some(gap) = attachments::gap(attached) {
        let draft = Draft::acknowledgement(writer, gap)?;
        return Ok(Draft { facts: json!({"products": []}), ..draft });
    }
    let catalog = config::catalog(business)?;
    let mut found = catalog.search(query);
    let order = attachments::text(attached);
    let unknown_row =
        catalog.search_order(&order, &mut found).map(|row| format!("\"{}\"", strings::one_line(row, MAX_ROW_CHARS)));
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
    let unknown = found.unknown_sizes.first().or(unknown_row.as_ref());
    let is_cut_order = !attached.is_empty() && found.products.len() > MAX_PRODUCTS;
    let too_many = is_cut_order.then(|| format!("the order has over {MAX_PRODUCTS} products"));
    Ok(Draft {
        text: writer.write(&writer.texts.sales, &values)?,
        hold: None,
        left_because: unknown.map(|item| format!("{item} is not in the catalogue")).or(too_many),
        facts: json!({"products": shown().map(|product| product.to_json(business)).collect::<Vec<_>>()}),
    })
}

/// A product as a reply text sees it.
pub fn price_line(product: &Product, writer: &Writer) -> Value {
    json!({"product": product.label(), "price": writer.money(product.price), "unit": writer.unit(&product.unit)})
}
