//! Addresses in arguments, written as results show them.

use super::Address;
use crate::text::with_ascii_domain;

/// A whole address, which matches only itself: in any letter case, and with or without quotes.
#[derive(Clone, PartialEq)]
pub struct WholeAddress {
    local: String,
    domain: String,
}

impl WholeAddress {
    pub fn new(address: &str) -> Self {
        let (local, domain) = address.rsplit_once('@').unwrap_or((address, ""));
        Self { local: local.replace(['"', '\\'], "").to_lowercase(), domain: domain.to_lowercase() }
    }

    pub fn is(&self, address: &str) -> bool {
        Self::new(address).spelling() == self.spelling()
    }

    /// Without the `+tag` of its local part.
    pub fn untagged(&self) -> Self {
        Self { local: self.local.split('+').next().unwrap_or_default().into(), domain: self.domain.clone() }
    }

    pub fn is_among<'a>(&self, people: impl IntoIterator<Item = &'a Address>) -> bool {
        people.into_iter().any(|person| self.is(&person.address))
    }

    /// What to ask a server for. For an address that mail or servers spell in several ways, the parts that all have.
    pub fn search_terms(&self) -> Vec<String> {
        let Self { local, domain } = self;
        let is_word = |word: &str| {
            !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "_+-".contains(letter))
        };
        let is_plain = local.split('.').all(is_word);
        if is_plain && domain.is_ascii() && !domain.is_empty() {
            return vec![self.spelling()];
        }
        // Indexes disagree on whether an apostrophe or an underscore ends a word.
        let words = local.split(|letter: char| !letter.is_alphanumeric() && !"'_".contains(letter));
        let longest_word = words.filter(|word| is_word(word)).max_by_key(|word| word.len());
        let local = if is_plain { Some(&**local) } else { longest_word };
        let domain = Some(&**domain).filter(|domain| domain.is_ascii());
        local.into_iter().chain(domain).filter(|term| !term.is_empty()).map(Into::into).collect()
    }

    /// The same for every way to write it.
    pub fn spelling(&self) -> String {
        with_ascii_domain(&format!("{}@{}", self.local, self.domain))
    }
}

/// The addresses in `a@example.com` or `Name <a@example.com>`, or in several with commas between them.
/// Empty for anything else, such as a name or a part of an address.
///
/// A mail header's parser will not do: results leave `(`, `:` and `@` in a name unquoted.
pub fn addresses_in(text: &str) -> Vec<&str> {
    let (mut start, mut entries) = (0, Vec::new());
    for end in unquoted(text, ',').into_iter().chain([text.len()]) {
        entries.push(&text[start..end]);
        start = end + 1;
    }
    // What has no address is a part of a name, as in `Berg, Anna <anna@example.com>`.
    let ends_with_one = entries.last().is_some_and(|entry| address_in(entry).is_some());
    entries.into_iter().filter_map(address_in).filter(|_| ends_with_one).collect()
}

fn address_in(entry: &str) -> Option<&str> {
    let entry = entry.trim();
    if let Some((rest, &bracket)) = entry.strip_suffix('>').zip(unquoted(entry, '<').first()) {
        return Some(rest.get(bracket + 1..)?.trim()).filter(|address| !address.is_empty());
    }
    let (local, domain) = entry.rsplit_once('@')?;
    let is_domain = domain.contains('.') && domain.split('.').all(|label| !label.is_empty());
    let is_alone = [' ', '<', '>'].into_iter().all(|mark| unquoted(entry, mark).is_empty());
    (!local.is_empty() && is_domain && is_alone && !domain.contains('"')).then_some(entry)
}

/// Where `mark` stands outside quotes.
fn unquoted(text: &str, mark: char) -> Vec<usize> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let is_mark = |&(_, letter): &(usize, char)| {
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = is_quoted && letter == '\\' && !is_escaped;
        letter == mark && !is_quoted
    };
    text.char_indices().filter(is_mark).map(|(at, _)| at).collect()
}
