//! Commands, built so that a user's text can only ever be one string argument.

use mailbay_sdk::provider::Headers;

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// Each literal, with the text that precedes it.
    literals: Vec<(Vec<u8>, Vec<u8>)>,
    rest: Vec<u8>,
}

impl Command {
    /// `syntax` is protocol, never a user's text.
    pub fn new(syntax: impl AsRef<str>) -> Self {
        Self::default().syntax(syntax)
    }

    pub fn syntax(mut self, syntax: impl AsRef<str>) -> Self {
        self.separate();
        self.rest.extend(syntax.as_ref().bytes());
        self
    }

    /// Adds any text as one argument. Control characters, which no name or search needs, become spaces.
    pub fn string(mut self, text: &str) -> Self {
        let text = text.replace(|character: char| character.is_ascii_control(), " ");
        if !text.is_ascii() {
            return self.literal(text.into_bytes());
        }
        self.separate();
        self.rest.extend(Headers::quoted(text.as_bytes()));
        self
    }

    pub fn literal(mut self, bytes: Vec<u8>) -> Self {
        self.separate();
        self.literals.push((std::mem::take(&mut self.rest), bytes));
        self
    }

    /// Adds arguments that were built apart, such as search keys.
    pub fn then(mut self, arguments: &Self) -> Self {
        self.separate();
        for (text, literal) in arguments.pieces() {
            self.rest.extend(text);
            if let Some(literal) = literal {
                self.literals.push((std::mem::take(&mut self.rest), literal.to_vec()));
            }
        }
        self
    }

    /// Whether every string in it is ASCII.
    pub fn is_ascii(&self) -> bool {
        self.literals.is_empty()
    }

    /// A `UID SEARCH` for these keys. Exchange refuses any charset, even for ASCII, and Coremail
    /// finds nothing without one, so it is named only when needed.
    pub fn search(keys: &Self) -> Self {
        Self::new(if keys.is_ascii() { "UID SEARCH" } else { "UID SEARCH CHARSET UTF-8" }).then(keys)
    }

    pub fn fetch(uids: &str, items: &str) -> Self {
        Self::new(format!("UID FETCH {uids}")).items(items)
    }

    /// Fetches the last `count` messages that were added to a folder of this size.
    pub fn fetch_last(exists: u32, count: u32, items: &str) -> Self {
        Self::new(format!("FETCH {}:*", exists.saturating_sub(count) + 1)).items(items)
    }

    /// It always asks for the date, by which a reply is told from a notice of changed flags.
    fn items(self, items: &str) -> Self {
        self.syntax(format!("({})", format!("UID FLAGS INTERNALDATE {items}").trim_end()))
    }

    /// Search keys that match what any of these does.
    pub fn any_of(keys: &[Self]) -> Self {
        let ors = (1..keys.len()).fold(Self::default(), |command, _| command.syntax("OR"));
        keys.iter().fold(ors, Self::then)
    }

    pub fn size(&self) -> usize {
        self.pieces().map(|(text, literal)| text.len() + literal.map_or(0, <[u8]>::len)).sum()
    }

    /// Stretches of text, each but the last followed by a literal.
    pub fn pieces(&self) -> impl Iterator<Item = (&[u8], Option<&[u8]>)> {
        let literals = self.literals.iter().map(|(text, literal)| (&text[..], Some(&literal[..])));
        literals.chain([(&self.rest[..], None)])
    }

    fn separate(&mut self) {
        if !self.rest.is_empty() || !self.literals.is_empty() {
            self.rest.push(b' ');
        }
    }
}

/// Such as `1:3,7`.
pub fn uid_set(uids: &[u32]) -> String {
    let mut uids = uids.to_vec();
    uids.sort_unstable();
    uids.dedup();
    let runs = uids.chunk_by(|low, high| high - low == 1).filter_map(|run| match run {
        [only] => Some(only.to_string()),
        [first, .., last] => Some(format!("{first}:{last}")),
        [] => None,
    });
    runs.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;
    use crate::wire::unescape;

    #[test]
    fn neighbouring_uids_become_ranges() {
        assert_eq!(uid_set(&[7, 1, 2, 3, 3, u32::MAX]), "1:3,7,4294967295");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn text_stays_one_argument_property(text in r#"[a"\\ (){}\r\n\x00å]{0,12}"#) {
            let command = Command::new("X").then(&Command::default().string(&text)).syntax("Y");
            let argument = match command.pieces().collect::<Vec<_>>()[..] {
                [(b"X ", Some(literal)), (b" Y", None)] => literal.to_vec(),
                [(line, None)] => {
                    let (rest, quoted) = imap_proto::core::quoted(&line[2..]).unwrap();
                    prop_assert_eq!(rest, b" Y");
                    unescape(quoted)
                }
                _ => panic!("{command:?}"),
            };
            prop_assert_eq!(argument, text.replace(['\r', '\n', '\0'], " ").into_bytes());
        }
    }
}
