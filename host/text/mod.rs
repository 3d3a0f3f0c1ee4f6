//! Text, with no knowledge of mail or settings.

mod invisible;
mod loose;
mod words;

pub use invisible::{one_line, visible};
pub use loose::{loose, spellings};
pub use words::{fold, is_unspaced, sought_words, spaced_words};

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(typed, candidate))
}

pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

/// Mail carries `trävaror.se` as `xn--trvaror-6wa.se`, so a setting must be spelt so before it is compared with mail.
pub fn with_ascii_domain(address: &str) -> String {
    let parts = address.rsplit_once('@').filter(|(_, domain)| !domain.is_ascii());
    let spelt = parts.and_then(|(local, domain)| Some(format!("{local}@{}", url::Host::parse(domain).ok()?)));
    spelt.unwrap_or_else(|| address.into())
}
