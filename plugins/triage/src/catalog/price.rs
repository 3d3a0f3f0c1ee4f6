//! Prices as spreadsheets and people write them.

use std::str::FromStr;

use rust_decimal::{Decimal, RoundingStrategy};

use crate::strings;

/// Keeps every sum far inside what a `Decimal` holds.
const MAX_WHOLE_DIGITS: usize = 10;
const MAX_DECIMALS: usize = 16;
/// Of a price below 1, such as that of one screw.
const SMALL_PRICE_DECIMALS: u32 = 4;

/// The ways to write each currency.
pub const CURRENCIES: [&[&str]; 7] = [
    &["sek", "kronor", "krona", "kr", "クローナ"],
    &["nok", "kroner", "kr"],
    &["dkk", "kroner", "kr"],
    &["eur", "euros", "euro", "€", "ユーロ"],
    &["usd", "dollars", "dollar", "$", "ドル"],
    &["gbp", "pounds", "£"],
    &["jpy", "yen", "¥", "円"],
];

/// Reads a cell such as `1 234,50` or `89 kr`. The error completes the sentence "The price …".
pub fn parse(cell: &str, currency: &str) -> Result<Decimal, String> {
    let (cell, currency) = (strings::fold(cell), strings::fold(currency));
    let is_outside_number = |letter: char| !letter.is_ascii_digit();
    let (before, rest) = cell.split_at(cell.find(|letter: char| letter.is_ascii_digit()).ok_or("is not a number")?);
    let (digits, after) = rest.split_at(rest.trim_end_matches(is_outside_number).len());
    let is_ours = |sign: &str| {
        let sign = sign.strip_suffix('.').filter(|sign| !sign.is_empty()).unwrap_or(sign);
        // Shift_JIS has the yen sign where other encodings have the backslash.
        sign.is_empty() || is_currency(if sign == "\\" { "¥" } else { sign }, &currency)
    };
    if !is_ours(before.trim()) || !is_ours(after.trim_start_matches(":-").trim_start_matches(",-").trim()) {
        return Err(format!("must be a positive number, with nothing beside it but {currency}"));
    }
    // These currencies are never written with a decimal comma.
    let is_thousands = digits.split_once(',').is_some_and(|(start, end)| end.len() == 3 && !start.starts_with('0'))
        && !digits.contains(['.', ' '])
        && ["£", "$", "¥"].iter().any(|sign| is_currency(sign, &currency));
    match number(&digits.replace(',', if is_thousands { " " } else { "," }))? {
        price if price.is_zero() => Err("is zero; remove the row, or give it a price".into()),
        price => Ok(price),
    }
}

/// Whether `sign`, in lower case, is a way to write the shop's currency.
pub fn is_currency(sign: &str, currency: &str) -> bool {
    let currency = strings::fold(currency);
    sign == currency || CURRENCIES.iter().any(|names| names.contains(&currency.as_str()) && names.contains(&sign))
}

pub fn rounded(price: Decimal, decimals: u32) -> Decimal {
    let decimals = if price < Decimal::ONE { decimals.max(SMALL_PRICE_DECIMALS) } else { decimals };
    price.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero).normalize()
}

/// Reads digits with a decimal point or comma, and any usual separator of thousands.
pub fn number(digits: &str) -> Result<Decimal, String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let point = digits.rfind(['.', ',']).filter(|&at| digits.matches(&digits[at..=at]).count() == 1);
    let (whole, decimals) = point.map_or((digits, "0"), |at| (&digits[..at], &digits[at + 1..]));
    if decimals.len() == 3 && is_digits(whole) && whole.len() <= 3 && !whole.starts_with('0') {
        return Err(format!("is ambiguous; write {whole}{decimals}, or {digits}0 if those are decimals"));
    }
    let groups: Vec<&str> = whole.split([' ', '.', ',', '\'', '’']).collect();
    let in_thousands = match groups.as_slice() {
        [first, rest @ ..] if !rest.is_empty() => first.len() <= 3 && rest.iter().all(|group| group.len() == 3),
        _ => true,
    };
    if !in_thousands || !groups.iter().all(|group| is_digits(group)) || !is_digits(decimals) {
        return Err("is not a number".into());
    }
    let whole = groups.concat();
    if whole.len() > MAX_WHOLE_DIGITS || decimals.trim_end_matches('0').len() > MAX_DECIMALS {
        return Err(format!("has more than {MAX_WHOLE_DIGITS} digits or {MAX_DECIMALS} decimals; round it"));
    }
    Decimal::from_str(&format!("{whole}.{decimals}"))
        .map(|number| number.normalize())
        .map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sample;

    #[test]
    fn usual_forms_are_read() {
        for cell in ["1234.5", "1 234,50", "1\u{a0}234,50 kr", "1.234,50", "1,234.50", "SEK 1'234.50", "１２３４．５"]
        {
            assert_eq!(parse(cell, "kr").unwrap().to_string(), "1234.5", "{cell}");
        }
        for cell in ["89", "89 kr", "89KR", "89:-", "89,-", "kr. 89,00"] {
            assert_eq!(parse(cell, "SEK").unwrap().to_string(), "89", "{cell}");
        }
    }

    #[test]
    fn doubtful_forms_are_refused() {
        for cell in
            ["1,234", "1.234", "-5", "5-", "(5)", "0", "€89", "89 kr/m", "10-12", "1 2", "1e3", ".5", "", "ring"]
        {
            assert!(parse(cell, "kr").is_err(), "{cell}");
        }
    }

    proptest! {
        #![proptest_config(sample::seeded())]

        #[test]
        fn written_price_property(cents in 1..999_999_999_999_i64, mail in "hej|hello") {
            let (business, price) = (sample::business(), Decimal::new(cents, 2));
            prop_assert_eq!(parse(&business.writer(&mail).unwrap().money(price), "kr"), Ok(price));
        }

        #[test]
        fn arbitrary_price_property(cell in "[0-9 .,'’:kr€円-]{0,40}|\\PC{0,12}") {
            prop_assert!(parse(&cell, "kr").ok().is_none_or(|price| price > Decimal::ZERO));
        }
    }
}
