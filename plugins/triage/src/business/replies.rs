//! The owner's reply texts, and the choice of their language.

use std::collections::{BTreeMap, BTreeSet};

use mailbay_sdk::{Error, Result};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use rust_decimal::Decimal;
use serde::Deserialize;
use serde_json::{Value, json};
use toml::Spanned;

use super::{Business, Phrases};
use crate::config::Mistake;
use crate::strings;

type Template = Spanned<String>;

/// The texts of one language.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Replies {
    #[serde(default)]
    common_words: Phrases,
    #[serde(default)]
    decimal_comma: bool,
    signature: Option<String>,
    #[serde(default)]
    units: BTreeMap<String, String>,
    pub support: Template,
    pub sales: Template,
    pub estimate: Template,
    pub meeting: Template,
    pub acknowledgement: Template,
}

/// Writes to one customer, in that customer's language.
pub struct Writer<'a> {
    business: &'a Business,
    pub language: &'a str,
    pub texts: &'a Replies,
}

impl Business {
    /// For the language whose common words `mail` uses most, or else the shop's own.
    pub fn writer(&self, mail: &str) -> Result<Writer<'_>> {
        let mail = strings::fold(mail);
        let words: BTreeSet<&str> = strings::words(&mail).collect();
        let uses = |word: &&String| match strings::fold(word) {
            word if word.starts_with(strings::is_unspaced) => mail.contains(&word),
            word => words.contains(word.as_str()),
        };
        let best = self.replies.iter().max_by_key(|&(language, texts)| {
            (texts.common_words.0.iter().filter(uses).count(), language.eq_ignore_ascii_case(self.language.get_ref()))
        });
        let (language, texts) = best.ok_or_else(|| Error::misconfigured("business.toml has no reply texts."))?;
        Ok(Writer { business: self, language, texts })
    }

    /// The sections that no mail is ever answered from.
    pub fn unreachable_languages(&self) -> Vec<String> {
        let unreachable = self.replies.iter().filter(|(language, texts)| {
            texts.common_words.0.is_empty() && !language.eq_ignore_ascii_case(self.language.get_ref())
        });
        unreachable.map(|(language, _)| format!("replies.{language}")).collect()
    }

    /// Each language, with each unit that it has another name for.
    pub fn translated_units(&self) -> impl Iterator<Item = (&String, &String)> {
        self.replies.iter().flat_map(|(language, texts)| texts.units.keys().map(move |unit| (language, unit)))
    }

    /// The signature in each language.
    pub fn signatures(&self) -> impl Iterator<Item = &str> {
        self.replies.values().filter_map(|texts| texts.signature.as_deref()).chain([self.signature.as_str()])
    }
}

impl Writer<'_> {
    /// Fills in a template and signs it.
    pub fn write(&self, template: &Template, values: &Value) -> Result<String> {
        let body = render(template.get_ref(), values).map_err(|error| {
            Error::misconfigured(format!("A text in [replies.{}] of business.toml is wrong: {error}", self.language))
        })?;
        Ok(self.sign(&body))
    }

    pub fn acknowledge(&self) -> Result<String> {
        self.write(&self.texts.acknowledgement, &json!({}))
    }

    pub fn sign(&self, body: &str) -> String {
        let signature = self.texts.signature.as_ref().unwrap_or(&self.business.signature);
        format!("{}\n\n{}\n", body.trim(), signature.trim()).replace("\r\n", "\n")
    }

    pub fn money(&self, amount: Decimal) -> String {
        let (number, currency) = (self.number(self.business.padded(amount)), &self.business.currency);
        if matches!(currency.as_str(), "$" | "£" | "¥") {
            format!("{currency}{number}")
        } else {
            format!("{number} {currency}")
        }
    }

    pub fn number(&self, number: Decimal) -> String {
        let (thousands, point) = if self.texts.decimal_comma { (' ', ",") } else { (',', ".") };
        let mut digits = number.to_string();
        let mut group_end = digits.find('.').unwrap_or(digits.len());
        digits = digits.replace('.', point);
        while group_end > 3 {
            group_end -= 3;
            digits.insert(group_end, thousands);
        }
        digits
    }

    pub fn unit<'a>(&'a self, unit: &'a str) -> &'a str {
        self.texts.units.get(&unit.to_lowercase()).map_or(unit, String::as_str)
    }
}

impl Replies {
    /// Tries each text out, so that a mistake shows when the file is read and not when a customer writes.
    pub(super) fn check(&self) -> Result<(), Mistake> {
        let line = json!([{"product": "x", "price": "x", "unit": "x", "quantity": "x", "amount": "x"}]);
        let estimate = json!({
            "lines": line, "not_priced": ["x"], "subtotal": "x", "vat_percent": "x", "vat": "x", "total": "x",
            "vat_included": true,
        });
        let sales =
            json!({"products": line, "more": true, "not_found": ["x"], "vat_percent": "x", "vat_included": true});
        try_out(&self.support, &json!({"case": "x", "earlier_cases": 1, "last_subject": "x", "last_date": "x"}))?;
        try_out(&self.sales, &sales)?;
        try_out(&self.estimate, &estimate)?;
        try_out(&self.meeting, &json!({"meeting_time": "x"}))?;
        try_out(&self.acknowledgement, &json!({}))
    }
}

fn try_out(template: &Template, values: &Value) -> Result<(), Mistake> {
    let source = template.get_ref();
    let Err(error) = render(source, values) else { return Ok(()) };
    let mut rest = source.split_inclusive('\n').skip(error.line().unwrap_or(1).saturating_sub(1));
    let line = rest.next().unwrap_or_default();
    // Counted from the closing quotes, since TOML drops a line break after the opening ones.
    let from_end = line.len() + rest.map(str::len).sum::<usize>() + "\"\"\"".len();
    let offset = template.span().end.saturating_sub(from_end).max(template.span().start);
    let names: Vec<&str> =
        values.as_object().into_iter().flat_map(|values| values.keys()).map(String::as_str).collect();
    let known = if names.is_empty() { "no names".to_owned() } else { names.join(", ") };
    let cause = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
    Err(Mistake::at(offset, format!("{cause} in `{}`; this text can use {known}", line.trim())))
}

pub fn render(template: &str, values: &Value) -> Result<String, minijinja::Error> {
    let mut environment = Environment::empty();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.render_str(template, Serde(values))
}

#[cfg(test)]
mod tests {
    use crate::sample;

    #[test]
    fn a_customer_is_answered_in_their_language() {
        let business = sample::business();
        for (mail, language, money) in [
            ("Vad kostar trall?", "sv", "1 234 567,50 kr"),
            ("How much is the decking?", "en", "1,234,567.50 kr"),
            ("合板の価格を教えてください", "ja", "1,234,567.50 kr"),
            ("45x145", "sv", "1 234 567,50 kr"),
        ] {
            let writer = business.writer(mail).unwrap();
            assert_eq!((writer.language, writer.money("1234567.5".parse().unwrap()).as_str()), (language, money));
        }
    }
}
