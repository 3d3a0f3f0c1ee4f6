//! What `mailbay doctor` warns of in files that can be read.

use std::collections::BTreeSet;

use mailbay_sdk::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::start::STARTERS;
use crate::business::Business;
use crate::catalog::Catalog;
use crate::{config, strings};

const SAMPLE_NAME: &str = "bengtssons";
const MAX_KEYS_NAMED: usize = 8;

#[derive(Deserialize)]
pub struct Arguments {}

pub fn run(_: Arguments) -> Result<Value> {
    let business = config::business()?;
    let catalog = config::catalog(&business).ok();
    Ok(json!({"warnings": warnings(&business, catalog.as_deref())}))
}

fn warnings(business: &Business, catalog: Option<&Catalog>) -> Vec<String> {
    let is_sample = |text: &str| {
        strings::fold(text).contains(SAMPLE_NAME) || STARTERS.iter().any(|starter| text.contains(starter.placeholder))
    };
    let mut warnings = Vec::new();
    if is_sample(&business.name) {
        warnings.push(format!("business.toml still has the sample's name, {}. Write your own.", business.name));
    }
    if business.signatures().any(is_sample) {
        let advice = "Change each `signature`, also under [replies.LANG].";
        warnings.push(format!("business.toml still signs replies with the sample's name. {advice}"));
    }
    if catalog.is_some_and(|catalog| catalog.count() == 0) {
        let advice = "Fill it with `mailbay agent import FILE`.";
        warnings.push(format!("catalog.csv is empty, so each price question is left to you. {advice}"));
    }
    let mut warn_of = |keys: Vec<String>, cause: &str| {
        if !keys.is_empty() {
            let more = keys.len().saturating_sub(MAX_KEYS_NAMED);
            let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
            let keys = keys[..keys.len() - more].join(", ");
            warnings.push(format!("business.toml has keys with no effect, since {cause}: {keys}{rest}."));
        }
    };
    warn_of(business.unreachable_languages(), "no common_words choose that language");
    warn_of(business.unused_details(), "no category's tool takes that fact");
    if let Some(catalog) = catalog.filter(|catalog| catalog.count() > 0) {
        let products: Vec<_> = catalog.products().collect();
        let labels: String = products.iter().map(|product| strings::fold(&product.label()) + "\n").collect();
        let absent = business.catalog.synonyms.keys().filter(|word| !labels.contains(&strings::fold(word)));
        warn_of(absent.map(|word| format!("catalog.synonyms.{word}")).collect(), "no product has that word");
        let units: BTreeSet<String> = products.iter().map(|product| product.unit.to_lowercase()).collect();
        let absent = business.translated_units().filter(|(_, unit)| !units.contains(*unit));
        let keys = absent.map(|(language, unit)| format!("replies.{language}.units.{unit}"));
        warn_of(keys.collect(), "no product has that unit");
    }
    warnings.extend(catalog.into_iter().flat_map(Catalog::warnings));
    warnings
}

#[cfg(test)]
mod tests {
    use crate::sample;

    #[test]
    fn each_key_of_the_sample_has_an_effect() {
        let warnings = super::warnings(&sample::business(), Some(&sample::catalog()));
        assert!(warnings.len() == 2 && warnings.iter().all(|text| text.contains("sample's name")), "{warnings:?}");
    }
}
