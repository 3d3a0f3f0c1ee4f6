//! Completes the owner's file from `general/`: the texts, categories and words that suit any trade.
//!
//! A key that the file lacks is taken from there, and a list of words is added to the one there.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

const GENERAL: &str = concat!(
    include_str!("../../general/settings.toml"),
    include_str!("../../general/replies.toml"),
    include_str!("../../general/categories.toml"),
    include_str!("../../general/priority.toml"),
    include_str!("../../general/reading.toml"),
);

/// Besides these, each key that ends in `_words` is a list of words.
const WORD_LISTS: &str = "strong likely weak except endings qualifiers phrases joiners unless negations \
    denials_before denials_after closings footers";
/// What a file that stands alone has settled, even by leaving it out.
const SETTLED: &str = "support sales estimate meeting acknowledgement common_words decimal_comma units endings \
    qualifiers details reading suggests exceptions hold_reply pressure calm strong likely weak \
    notify_without_model sorting";

pub fn complete(own: &mut DeTable) -> Result<(), toml::de::Error> {
    let mut general = DeTable::parse(GENERAL)?.into_inner();
    let stands_alone = match own.get("use_defaults").and_then(|value| value.get_ref().as_bool()) {
        Some(uses_defaults) => !uses_defaults,
        None => ["replies", "categories", "priority"].iter().all(|&key| own.contains_key(key)),
    };
    if let (Some(texts), Some(DeValue::Table(general_texts))) =
        (table(own, "replies"), general.get("replies").map(Spanned::get_ref))
    {
        complete_languages(texts, general_texts, stands_alone);
    }
    if stands_alone || own.contains_key("replies") {
        let languages = general.remove("replies").map(Spanned::into_inner).filter(|_| !stands_alone);
        if let (Some(texts), Some(DeValue::Table(languages))) = (table(own, "replies"), languages) {
            for (language, general_texts) in languages {
                if !texts.keys().any(|own| own.get_ref().eq_ignore_ascii_case(language.get_ref())) {
                    texts.insert(language, general_texts);
                }
            }
        }
    }
    merge(own, general, stands_alone);
    Ok(())
}

/// A language that `general/` lacks needs its own main texts, and has the others in English.
fn complete_languages<'a>(own: &mut DeTable<'a>, general: &DeTable<'a>, stands_alone: bool) {
    for (language, texts) in own.iter_mut() {
        let same = general.get(language.get_ref().to_lowercase().as_str());
        let source = same.or(general.get("en")).map(Spanned::get_ref);
        if let (DeValue::Table(texts), Some(DeValue::Table(source))) = (texts.get_mut(), source) {
            merge(texts, source.clone(), stands_alone || same.is_none());
            if language.get_ref() == "ja" {
                texts.iter_mut().for_each(|(_, text)| correct_japanese(text.get_mut()));
            }
        }
    }
}

/// Files that began as the first sample call VAT by a name that no Japanese shop uses.
fn correct_japanese(text: &mut DeValue) {
    if let DeValue::String(text) = text {
        *text = text.replace("付加価値税", "消費税").into();
    }
}

fn merge<'a>(own: &mut DeTable<'a>, general: DeTable<'a>, stands_alone: bool) {
    for (key, value) in general {
        let name: &str = key.get_ref();
        let is_in = |list: &str| list.split(' ').any(|listed| listed == name);
        if stands_alone && is_in(SETTLED) {
            continue;
        }
        let span = value.span();
        match (own.get_mut(name).map(Spanned::get_mut), value.into_inner()) {
            (Some(DeValue::Table(own)), DeValue::Table(general)) => merge(own, general, stands_alone),
            (Some(DeValue::Array(own)), DeValue::Array(general)) => {
                for entry in general {
                    let DeValue::Table(fields) = entry.get_ref() else { continue };
                    let mut is_missing = true;
                    for namesake in own.iter_mut() {
                        if let DeValue::Table(namesake) = namesake.get_mut()
                            && is_same(namesake, fields, stands_alone)
                        {
                            merge(namesake, fields.clone(), stands_alone);
                            is_missing = false;
                        }
                    }
                    // No shop goes without the rule on danger.
                    if is_missing && (!stands_alone || fields.contains_key("danger")) {
                        own.push(entry);
                    }
                }
            }
            (Some(DeValue::String(own)), DeValue::String(general)) if is_in(WORD_LISTS) || name.ends_with("_words") => {
                *own = format!("{general}\n{own}").into();
            }
            (Some(_), _) => {}
            (None, DeValue::Table(general)) if stands_alone && name != "question" => {
                let mut unsettled = DeTable::new();
                merge(&mut unsettled, general, stands_alone);
                own.insert(key, Spanned::new(span, DeValue::Table(unsettled)));
            }
            (None, DeValue::Array(general)) if stands_alone && name == "rules" => {
                let danger = general.into_iter().filter(|rule| rule.get_ref().get("danger").is_some());
                own.insert(key, Spanned::new(span, DeValue::Array(danger.collect())));
            }
            (None, general) => drop(own.insert(key, Spanned::new(span, general))),
        }
    }
}

/// In a file that stands alone, the same name may mean something else, so the tool must agree too.
fn is_same(own: &DeTable, general: &DeTable, stands_alone: bool) -> bool {
    let agrees = |key: &str| {
        own.get(key).and_then(|own| own.get_ref().as_str()) == general.get(key).and_then(|it| it.get_ref().as_str())
    };
    agrees("name") && (!stands_alone || agrees("tool"))
}

fn table<'t, 'a>(parent: &'t mut DeTable<'a>, key: &str) -> Option<&'t mut DeTable<'a>> {
    match parent.get_mut(key)?.get_mut() {
        DeValue::Table(table) => Some(table),
        _ => None,
    }
}
