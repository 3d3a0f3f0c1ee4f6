//! Text as a search compares it: without regard to letter case, width or Unicode form.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

/// Longer runs of letters are keys and encoded data. Their start is enough.
const MAX_WORD_CHARS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Letter,
    /// Of a script that puts no spaces between words.
    Unspaced,
    /// Such as an emoji or `€`: a word by itself.
    Symbol,
    Gap,
}

/// In lower case and one Unicode form, with single spaces, and none inside Chinese or Japanese. `å` stays `å`.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    let mut has_space = false;
    let mut add = |letter: char| {
        if letter.is_whitespace() {
            has_space = true;
            return;
        }
        let joins = |last: char| is_unspaced(letter) && is_unspaced(last);
        if std::mem::take(&mut has_space) && folded.chars().next_back().is_some_and(|last| !joins(last)) {
            folded.push(' ');
        }
        match letter {
            '\0'..='\x7f' => folded.push(letter.to_ascii_lowercase()),
            // From the kana to the last ideograph, nothing has a case.
            '\u{3000}'..='\u{9fff}' => folded.push(letter),
            // By way of upper case, which makes `ß` and `ss`, and `ς` and `σ`, the same.
            _ => folded.extend(letter.to_uppercase().flat_map(char::to_lowercase)),
        }
    };
    if text.is_ascii() || is_nfkc_quick(text.chars()) == IsNormalized::Yes {
        text.chars().for_each(&mut add);
    } else {
        text.nfkc().for_each(&mut add);
    }
    folded
}

/// Calls `take` with each word of folded text.
///
/// Chinese and Japanese give every pair of neighbours, and the last character of a run alone, so that each
/// character begins one word: `請求書` is `請求`, `求書` and `書`.
fn for_each_word<'a>(folded: &'a str, mut take: impl FnMut(&'a str)) {
    let mut letters = folded.char_indices().map(|(at, letter)| (at, at + letter.len_utf8(), class(letter))).peekable();
    while let Some((start, mut end, kind)) = letters.next() {
        match kind {
            Class::Gap => continue,
            Class::Symbol => {}
            Class::Unspaced => end = letters.peek().filter(|next| next.2 == Class::Unspaced).map_or(end, |next| next.1),
            Class::Letter => {
                let rest = std::iter::from_fn(|| letters.next_if(|next| next.2 == Class::Letter));
                rest.zip(2..).for_each(|(next, count)| end = if count <= MAX_WORD_CHARS { next.1 } else { end });
            }
        }
        take(&folded[start..end]);
    }
}

/// The words that a mail must have, one after another, to hold `term`.
pub fn sought_words(term: &str) -> Vec<String> {
    let mut words = Vec::new();
    for_each_word(&fold(term), |word| words.push(word.to_owned()));
    // In the mail the run may go on, and the pair before has its last character already.
    if let [.., pair, last] = &words[..]
        && last.starts_with(is_unspaced)
        && pair.chars().nth(1).is_some_and(|second| last.starts_with(second))
    {
        words.pop();
    }
    words
}

/// The words of any text, with a space after each.
pub fn spaced_words(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len() + 1);
    for_each_word(&fold(text), |word| spaced.extend([word, " "]));
    spaced
}

pub fn is_unspaced(letter: char) -> bool {
    let by_script = || {
        let script = CodePointMapData::<Script>::new().get(letter);
        [Script::Han, Script::Hiragana, Script::Katakana].contains(&script)
    };
    // The long vowel's mark belongs to no one script.
    letter >= '\u{2e80}' && (letter == 'ー' || by_script())
}

fn class(letter: char) -> Class {
    if letter.is_ascii() {
        return if letter.is_ascii_alphanumeric() { Class::Letter } else { Class::Gap };
    }
    let category = CodePointMapData::<GeneralCategory>::new().get(letter);
    let is_in = |group: GeneralCategoryGroup| group.contains(category);
    match letter {
        _ if is_unspaced(letter) => Class::Unspaced,
        // These only choose how an emoji looks.
        '\u{fe00}'..='\u{fe0f}' => Class::Gap,
        _ if letter.is_alphanumeric() || is_in(GeneralCategoryGroup::Mark) => Class::Letter,
        _ if is_in(GeneralCategoryGroup::Symbol) => Class::Symbol,
        _ => Class::Gap,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn case_width_and_form_make_no_difference_but_rings_and_dots_do() {
        assert_eq!(fold("ＡＢＣ ｶﾞｲﾄﾞ\n山田　太郎 A\u{30a}SA Straße"), "abc ガイド山田太郎 åsa strasse");
        assert_eq!(spaced_words("Får, far: 5€ 請求書No.1"), "får far 5 € 請求 求書 書 no 1 ");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_stretch_of_japanese_is_found_property(before in "[a 請求]{0,4}", term in "[請求書ーの]{1,5}", after in "[a 書の]{0,4}") {
            let text = spaced_words(&format!("{before}{term}{after}"));
            let sought = format!(" {}", sought_words(&term).join(" "));
            let text = format!(" {text}");
            prop_assert!(text.contains(&sought));
        }
    }
}
