//! What to try when a search has found nothing.

use super::SearchArguments;
use crate::decode::addresses_in;

/// Other programs' operators, and the argument that does the job of each.
const OPERATORS: [(&[&str], &str); 9] = [
    (&["from"], "from"),
    (&["to", "cc", "bcc"], "to"),
    (&["subject"], "subject"),
    (&["since", "after", "newer", "newer_than", "date", "received"], "since"),
    (&["before", "until", "older", "older_than"], "before"),
    (&["has", "hasattachment"], "has_attachment"),
    (&["filename"], "filename"),
    (&["is"], "unread_only"),
    (&["in", "label", "folder"], "folder"),
];

impl SearchArguments {
    pub(super) fn hints(&self) -> Vec<String> {
        let mut hints = Vec::new();
        for hint in self.query.iter().flat_map(|query| query.split_whitespace()).filter_map(about_word) {
            if !hints.contains(&hint) {
                hints.push(hint);
            }
        }
        for (name, value) in [("from", &self.from), ("to", &self.to)] {
            match addresses_in(value.as_deref().unwrap_or_default()).len() {
                0 => {}
                1 => hints.push(format!("A whole address in `{name}` matches only itself. A part of it matches more.")),
                _ => {
                    hints.push(format!("Every address in `{name}` must match. For any of them, search once for each."))
                }
            }
        }
        if self.since.is_some() || self.before.is_some() {
            hints
                .push("`since` and `before` go by arrival, which can differ from `date`. `before` is excluded.".into());
        }
        if self.folder.is_none() {
            hints.push("Junk and trash were left out. To search them, set `folder` to junk or trash.".into());
        }
        hints
    }
}

fn about_word(word: &str) -> Option<String> {
    let operator = word.split_once([':', '：']).map(|(operator, _)| operator.to_lowercase());
    let known = operator.and_then(|operator| OPERATORS.iter().find(|(names, _)| names.contains(&&*operator)));
    if let Some((_, argument)) = known {
        return Some(format!("`query` has no operators. Use the argument `{argument}`."));
    }
    let hint = match word {
        "OR" | "|" | "||" => "`query` has no OR: every word must occur. Use `any_of`.",
        "AND" | "&&" => "`query` has no AND: every word must occur anyway. Leave it out.",
        _ if word == "NOT" || word.starts_with('-') => "`query` cannot exclude a word. Use `none_of`.",
        _ if word.contains('*') => "`query` has no wildcards. Leave the * out.",
        _ if word.contains(['「', '『', '【', '«', '„', '‘']) || word.starts_with(['\'', '(', '（', '[', '{', '<']) => {
            "Brackets and quotes in `query` are searched for as text, except \"these\", which keep a phrase together."
        }
        _ => return None,
    };
    Some(hint.into())
}
