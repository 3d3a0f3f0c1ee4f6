//! What the cascade must know of a selector and scraper does not tell: how to file it, and its weight.

use scraper::ElementRef;

const MAX_SELECTOR_BYTES: usize = 512;
const COMBINATORS: [char; 7] = [' ', '\t', '\r', '\n', '>', '+', '~'];

/// A selector in lower case, without what its brackets hold. None for one that searches from inside its
/// brackets, which mail programs do not support and which has no bound on its cost.
pub fn outline(selector: &str) -> Option<String> {
    let (mut outline, mut open) = (String::new(), Vec::new());
    for character in selector.chars() {
        if open.is_empty() {
            outline.push(character.to_ascii_lowercase());
        }
        match character {
            '(' | '[' => open.push(character),
            ')' | ']' => drop(open.pop()),
            _ if open.last() == Some(&'(') && COMBINATORS.contains(&character) => return None,
            _ => {}
        }
    }
    (selector.len() <= MAX_SELECTOR_BYTES && !outline.contains(":has")).then_some(outline)
}

/// A class, id or tag that an element needs to match the selector, or `*` if there is none.
pub fn key_of(outline: &str) -> String {
    let subject = outline.rsplit(COMBINATORS).next().and_then(|last| last.split([':', '[']).next()).unwrap_or_default();
    if subject.is_empty() || outline.contains(['\\', '|']) {
        return "*".into();
    }
    subject[subject.rfind(['.', '#']).unwrap_or(0)..].to_owned()
}

pub fn keys_of(element: ElementRef<'_>) -> impl Iterator<Item = String> {
    let element = element.value();
    let classes = element.classes().map(|class| format!(".{class}"));
    let others = ["*".to_owned(), element.name().to_owned()].into_iter().chain(element.id().map(|id| format!("#{id}")));
    classes.chain(others).map(|key| key.to_ascii_lowercase())
}

pub fn specificity(selector: &str) -> [usize; 3] {
    let tags = selector.split(COMBINATORS).filter(|part| part.starts_with(char::is_alphabetic));
    [selector.matches('#').count(), selector.matches(['.', '[', ':']).count(), tags.count()]
}
