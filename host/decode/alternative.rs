//! Whether a mail's plain version may stand in for the HTML one, which is what a person would be shown.

/// Words by which a short text part sends its reader to the HTML version.
const POINTERS: [&str; 8] =
    ["html", "browser", "webbläsare", "ブラウザ", "online version", "web version", "webbversion", "mail client"];
const MAX_POINTER_LETTERS: usize = 400;
/// HTML that hides more passages than this is not compared with the plain version, but simply believed.
const MAX_COMPARED_PASSAGES: usize = 100;

/// The text of one part, or of all under it.
#[derive(Default)]
pub struct Version {
    pub plain: String,
    pub html: Option<String>,
    /// The passages that the HTML hides.
    pub hidden: Vec<String>,
}

pub fn is_fair_copy(plain: &str, rich: &Version, subject: &str) -> bool {
    let length = letters(plain);
    length > 0 && !is_pointer(plain) && letters(&rich.plain) <= 2 * length + 40 && !repeats_hidden(plain, rich, subject)
}

/// A plain version is often made from the HTML, hidden passages and all, and nothing marks them there.
fn repeats_hidden(plain: &str, rich: &Version, subject: &str) -> bool {
    if rich.hidden.is_empty() || rich.hidden.len() > MAX_COMPARED_PASSAGES {
        return !rich.hidden.is_empty();
    }
    let fold = |text: &str| text.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
    let (plain, shown) = (fold(plain), fold(subject) + &fold(&rich.plain));
    rich.hidden.iter().map(|passage| fold(passage)).any(|passage| plain.contains(&passage) && !shown.contains(&passage))
}

pub fn is_pointer(text: &str) -> bool {
    let points = |lower: String| POINTERS.iter().any(|pointer| lower.contains(pointer));
    letters(text) <= MAX_POINTER_LETTERS && points(prose(text).collect::<Vec<_>>().join(" ").to_lowercase())
}

pub fn letters(text: &str) -> usize {
    prose(text).flat_map(str::chars).filter(|character| character.is_alphanumeric()).count()
}

/// The words of a text, less its web addresses.
fn prose(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().map(|word| word.split_once("://").map_or(word, |(before, _)| before))
}
