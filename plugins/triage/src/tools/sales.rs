use mailbay_sdk::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answer::{Draft, answer};
use crate::attachments::Attachment;
use crate::business::replies::Writer;
use crate::catalog::{Product, Unpriced, Why};
use crate::enquiry::{Enquiry, Origin};
use crate::requests::coverage;
use crate::{attachments, config};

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
    catalog.search_order(&attachments::text(attached), &mut found);
    let sizes = found.unknown_sizes.iter().map(|size| Unpriced::new(size, Why::NotFound));
    let mut unpriced: Vec<Unpriced> = sizes.chain(found.unpriced.iter().cloned()).take(MAX_PRODUCTS).collect();
    let shown = &found.products[..found.products.len().min(MAX_PRODUCTS)];
    let mut facts = json!({
        "products": shown.iter().map(|product| product.to_json(business)).collect::<Vec<_>>(),
        "notPriced": unpriced.iter().map(|it| &it.item).collect::<Vec<_>>(),
    });
    if shown.is_empty() {
        let is_known = unpriced.iter().any(|it| it.reason != Why::NotFound);
        let why = Unpriced::summary(&unpriced).filter(|_| is_known);
        let draft = Draft::acknowledgement(writer, why.as_deref().unwrap_or("no product in the catalogue matches"))?;
        unpriced.extend(unpriced.is_empty().then(|| Unpriced::new(query, Why::NotFound)));
        facts["whyNotPriced"] = json!(unpriced);
        return Ok(Draft { facts, ..draft });
    }
    facts["whyNotPriced"] = json!(unpriced);
    let line = |product: &Product| {
        let mut line = price_line(product, writer);
        if shown.iter().any(|other| other.sku != product.sku && other.label() == product.label()) {
            line["product"] = json!(format!("{} ({})", product.label(), product.sku));
        }
        line
    };
    let values = json!({
        "products": shown.iter().map(line).collect::<Vec<_>>(),
        "more": found.products.len() > MAX_PRODUCTS,
        "not_found": found.unknown_sizes,
        "vat_percent": writer.number(business.vat_percent),
        "vat_included": business.prices_include_vat,
    });
    let mut text = writer.write(&writer.texts.sales, &values)?;
    // A text may put a slash before the unit, whether there is one or not.
    for price in shown.iter().filter(|product| product.unit.is_empty()).map(|product| writer.money(product.price)) {
        text = text.replace(&format!("{price}/\n"), &format!("{price}\n"));
    }
    if !found.unpriced.is_empty() {
        text = coverage::promise_the_rest(writer, &text)?;
    }
    let is_cut_order = !attached.is_empty() && found.products.len() > MAX_PRODUCTS;
    let too_many = is_cut_order.then(|| format!("the order has over {MAX_PRODUCTS} products"));
    Ok(Draft { text, hold: None, left_because: Unpriced::summary(&unpriced).or(too_many), facts })
}

/// A product as a reply text sees it.
pub fn price_line(product: &Product, writer: &Writer) -> Value {
    json!({"product": product.label(), "price": writer.money(product.price), "unit": writer.unit(&product.unit)})
}
