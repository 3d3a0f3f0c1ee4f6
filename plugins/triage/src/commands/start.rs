//! The first files of a new shop.

use mailbay_sdk::{Error, Result, host};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::business::{self, replies};
use crate::catalog;

const MAX_NAME_CHARS: usize = 200;
const WITHOUT_DECIMALS: [&str; 5] = ["JPY", "KRW", "ISK", "CLP", "VND"];
/// A currency's code, with the likeliest rate of VAT and time zone.
const PLACES: [(&str, &str, &str); 11] = [
    ("GBP", "20", "Europe/London"),
    ("JPY", "10", "Asia/Tokyo"),
    ("SEK", "25", "Europe/Stockholm"),
    ("EUR", "23", "Europe/Dublin"),
    ("USD", "0", "America/New_York"),
    ("CAD", "5", "America/Toronto"),
    ("AUD", "10", "Australia/Sydney"),
    ("NZD", "15", "Pacific/Auckland"),
    ("NOK", "25", "Europe/Oslo"),
    ("DKK", "25", "Europe/Copenhagen"),
    ("CHF", "8.1", "Europe/Zurich"),
];

pub struct Starter {
    language: &'static str,
    /// Stands where the shop's name belongs.
    pub placeholder: &'static str,
    code: &'static str,
    symbol: &'static str,
    business: &'static str,
    answers: &'static str,
}

macro_rules! starter {
    ($language:literal, $placeholder:literal, $code:literal, $symbol:literal) => {
        Starter {
            language: $language,
            placeholder: $placeholder,
            code: $code,
            symbol: $symbol,
            business: include_str!(concat!("../../general/start/", $language, ".toml")),
            answers: include_str!(concat!("../../general/start/", $language, ".md")),
        }
    };
}

pub const STARTERS: [Starter; 3] = [
    starter!("en", "Your shop's name", "GBP", "£"),
    starter!("ja", "お店の名前", "JPY", "円"),
    starter!("sv", "Ditt företags namn", "SEK", "kr"),
];

#[derive(Deserialize)]
pub struct Arguments {
    language: String,
    name: Option<String>,
    currency: Option<String>,
}

/// Has the host write each file that is missing.
pub fn run(Arguments { language, name, currency }: Arguments) -> Result<Value> {
    let starter = STARTERS.iter().find(|starter| starter.language.eq_ignore_ascii_case(&language));
    let starter = starter.ok_or_else(|| {
        Error::invalid(format!("There are no starter files in {language:?}.")).suggest("Choose en, ja or sv.")
    })?;
    let business = starter.business(name.as_deref(), currency.as_deref())?;
    let (mut write, mut kept) = (Map::new(), Vec::new());
    for (file, text) in
        [(business::FILE, &*business), (catalog::FILE, "name,price,unit\n"), ("answers.md", starter.answers)]
    {
        match host::read_config(file)? {
            Some(_) => kept.push(file),
            None => drop(write.insert(file.into(), text.into())),
        }
    }
    Ok(json!({"write": write, "kept": kept}))
}

impl Starter {
    fn business(&self, name: Option<&str>, currency: Option<&str>) -> Result<String> {
        let name = name.unwrap_or(self.placeholder).trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(Error::invalid(format!("The name must be one line of 1 to {MAX_NAME_CHARS} characters.")));
        }
        let code = currency.unwrap_or(self.code).to_ascii_uppercase();
        if code.len() != 3 || !code.bytes().all(|letter| letter.is_ascii_uppercase()) {
            return Err(Error::invalid("The currency must be a code of three letters, such as EUR."));
        }
        let place = |code: &str| PLACES.into_iter().find(|place| place.0 == code);
        let (_, vat, zone) = match (&*code, self.language) {
            ("EUR", "sv") => ("EUR", "25.5", "Europe/Helsinki"),
            _ => place(&code).or(place(self.code)).unwrap_or(PLACES[0]),
        };
        // With no control characters in it, a JSON string is a TOML string too.
        let values = json!({
            "name": json!(name).to_string(),
            "currency": json!(if code == self.code { self.symbol } else { &code }).to_string(),
            "decimals": if WITHOUT_DECIMALS.contains(&&*code) { 0 } else { 2 },
            "vat": vat,
            "zone": zone,
        });
        Ok(replies::render(self.business, &values).map_err(|error| Error::other(error.to_string()))? + "\n")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::business::Business;

    proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 40, ..crate::sample::seeded() })]

        #[test]
        fn a_name_stays_text_property(name in "x([\"'\\\\#={}%\\[]|\\PC){0,20}x", starter in 0..3usize, place in 0..PLACES.len()) {
            let text = STARTERS[starter].business(Some(&name), Some(PLACES[place].0)).unwrap();
            let business = Business::parse(&text).unwrap();
            prop_assert_eq!((&business.name, &business.signature), (&name, &name));
        }
    }
}
