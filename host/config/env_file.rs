//! Reads a `.env` file line by line, and refuses any line that dotenvy would silently alter.

use super::names::{is_ours, is_secret_key};

pub struct Line {
    pub number: usize,
    /// As it was written. It may hold a secret, so it is never shown.
    pub text: String,
    /// In upper case. None if the line sets no variable that can be recognised.
    pub name: Option<String>,
    /// The value, or how to mend the line. Never does the latter quote the value.
    pub value: Result<String, &'static str>,
}

const NOT_AN_ASSIGNMENT: &str =
    "Write it as NAME=value, with only letters, digits and _ in the name, or start it with #.";
const NEEDS_QUOTES: &str = "Put the whole value in single quotes, as NAME='value': $, #, \\, quotes and spaces \
    mean something else without them. If it holds a single quote, use double quotes and write \\$, \\\\ and \\\".";
const CURLY_QUOTES: &str = "Replace the curly quotes around the value with straight ones.";
const NOT_UNICODE: &str = "Save the file as UTF-8.";

pub fn parse(bytes: &[u8]) -> Vec<Line> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let lines = text.lines().flat_map(|line| line.split('\r')).map(str::trim).zip(1..);
    let meaningful = lines.filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    meaningful.map(|(line, number)| parse_line(line, number)).collect()
}

fn parse_line(line: &str, number: usize) -> Line {
    let (left, written) = line.split_once('=').unwrap_or((line, ""));
    let named = line.contains('=').then(|| assignment(&format!("{left}="))).flatten();
    let Some((name, _)) = named else {
        // `NAME: value` and the like still tell which setting is broken.
        let word = line.trim_start_matches("export ").split([' ', ':', '=']).next().unwrap_or_default();
        let name = is_ours(word).then(|| word.to_uppercase());
        return Line { number, text: line.into(), name, value: Err(NOT_AN_ASSIGNMENT) };
    };
    let name = name.to_uppercase();
    let value = match assignment(line) {
        _ if written.contains(char::REPLACEMENT_CHARACTER) => Err(NOT_UNICODE),
        _ if written.trim_start().starts_with(['“', '”', '‘', '’']) => Err(CURLY_QUOTES),
        Some((_, value)) if is_whole(&name, &value, written) => Ok(value),
        _ => plain_words(written).filter(|_| !is_secret_key(&name)).ok_or(NEEDS_QUOTES),
    };
    Line { number, text: line.into(), name: Some(name), value }
}

/// A value whose only oddity is its spaces, as in a list or a person's name.
fn plain_words(written: &str) -> Option<String> {
    let words = written.split_once(" # ").map_or(written, |(words, _comment)| words).trim();
    (!words.contains(['$', '#', '\\', '\'', '"'])).then(|| words.into())
}

fn assignment(line: &str) -> Option<(String, String)> {
    dotenvy::from_read_iter(line.as_bytes()).next()?.ok()
}

/// Whether `written` is just one spelling of `value`, perhaps followed by a comment.
fn is_whole(name: &str, value: &str, written: &str) -> bool {
    let is_comment = |rest: &str| rest.starts_with(char::is_whitespace) && rest.trim_start().starts_with('#');
    if let Some(rest) = quoted(value).iter().find_map(|spelling| written.trim_start().strip_prefix(spelling)) {
        return rest.is_empty() || is_comment(rest);
    }
    let rest = if value.is_empty() { Some(written) } else { written.trim_start().strip_prefix(value) };
    // In `PASS=abc #def`, the end is as likely part of the password as a comment.
    let may_go_on = |rest: &str| is_secret_key(name) && !name.ends_with("_ENCRYPTED") && !rest.contains("# ");
    rest.is_some_and(|rest| rest.is_empty() || (is_comment(rest) && !may_go_on(rest)))
}

/// `value` in single quotes, and in double quotes.
pub fn quoted(value: &str) -> [String; 2] {
    let escaped = value.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$");
    [format!("'{value}'"), format!("\"{escaped}\"")]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::parse;

    fn password(written: &str) -> Option<String> {
        parse(format!("EMAIL_IMAP_A_PASS={written}").as_bytes()).pop()?.value.ok()
    }

    #[test]
    fn usual_spellings_give_the_value() {
        for written in ["a=b#c", "'a=b#c'", "\"a=b#c\"", " a=b#c  # the mail password", "'a=b#c' #old"] {
            assert_eq!(password(written).as_deref(), Some("a=b#c"), "{written}");
        }
        assert_eq!(password(r#""it's \$5""#).as_deref(), Some("it's $5"));
    }

    #[test]
    fn lines_that_would_lose_characters_are_refused() {
        for written in
            ["pa$word1", "\"pa$word1\"", "abcd efgh", "#abc", "abc #def", "a'b'c", "'it''s'", "a\\\\b", "“a”"]
        {
            assert_eq!(password(written), None, "{written}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_bare_password_is_whole_or_refused_property(typed in "[a-c$#=\\\\{}][a-c$#='\"\\\\{}]{0,10}") {
            prop_assert!(password(&typed).is_none_or(|read| read == typed));
        }

        #[test]
        fn a_quoted_password_is_whole_property(typed in "[a-cå秘$#= \"]{1,12}") {
            prop_assert_eq!(password(&format!("'{typed}'")), Some(typed));
        }

        #[test]
        fn any_bytes_give_numbered_lines_property(bytes in proptest::collection::vec(any::<u8>(), 0..200)) {
            prop_assert!(parse(&bytes).iter().all(|line| line.number <= bytes.len()));
        }
    }
}
