//! Takes out of a document whatever a person would not see.

use ego_tree::{NodeId, NodeRef};
use scraper::{ElementRef, Html, Node};

use super::appearance::Appearance;
use super::css::StyleSheet;
use super::parse::{MAX_DEPTH, MAX_NODES, too_deep};
use crate::decode::visible_or_warn;

/// Elements whose content no mail program shows.
const NEVER_SHOWN: [&str; 8] = ["template", "iframe", "noembed", "noframes", "datalist", "desc", "metadata", "rp"];

/// Marks a line feed that a browser would show. No other carriage return is left in the text.
pub const LINE_BREAK: &str = "\r\n";

#[derive(Default)]
pub struct Pruned {
    pub is_changed: bool,
    /// Some styles that may hide text were not understood.
    pub is_uncertain: bool,
    /// The passages that were hidden.
    pub hidden: Vec<String>,
    /// The limit that the document passed, if any.
    pub limit: Option<String>,
}

pub fn prune(document: &mut Html, steps_left: &mut usize, warnings: &mut Vec<String>) -> Pruned {
    let sheet = StyleSheet::of(document);
    let found = Pruned { is_uncertain: sheet.is_incomplete, ..Pruned::default() };
    let mut search = Search { sheet, steps_left, line_breaks: 0, edits: Vec::new(), found, warnings };
    search.visit_children(document.tree.root(), &Appearance::PAGE, 0);
    for (id, edit) in search.edits {
        let Some(mut node) = document.tree.get_mut(id) else { continue };
        match (edit, node.value()) {
            (Edit::Replace(kept), Node::Text(text)) => text.text = kept.into(),
            (Edit::BreakLines, Node::Text(text)) => text.text = text.replace('\n', LINE_BREAK).into(),
            _ => node.detach(),
        }
    }
    search.found
}

enum Edit {
    Remove,
    Replace(String),
    BreakLines,
}

struct Search<'a> {
    sheet: StyleSheet,
    steps_left: &'a mut usize,
    line_breaks: usize,
    edits: Vec<(NodeId, Edit)>,
    found: Pruned,
    warnings: &'a mut Vec<String>,
}

impl Search<'_> {
    fn visit_children(&mut self, parent: NodeRef<'_, Node>, appearance: &Appearance, depth: usize) {
        for node in parent.children() {
            match (node.value(), ElementRef::wrap(node)) {
                (_, Some(element)) => self.visit_element(element, appearance, depth + 1),
                (Node::Text(text), _) => self.visit_text(node, text, appearance),
                (Node::Doctype(_), _) => {}
                _ => self.remove(node),
            }
        }
    }

    fn visit_element(&mut self, element: ElementRef<'_>, inherited: &Appearance, depth: usize) {
        let name = element.value().name();
        if name == "style" || name == "title" {
            return;
        }
        if name == "script" {
            return self.remove(*element);
        }
        if depth > MAX_DEPTH {
            self.found.limit = Some(too_deep());
            return self.remove(*element);
        }
        let Some(declarations) = self.sheet.declarations(element, depth, self.steps_left) else {
            self.found.limit = Some("has more style rules than can be checked for hidden text".into());
            return self.remove(*element);
        };
        let appearance = inherited.of_child(element.value(), &declarations);
        if appearance.is_gone || NEVER_SHOWN.contains(&name) || name == "img" && appearance.is_visibility_hidden {
            element.text().for_each(|text| self.note_hidden(text));
            self.remove(*element);
        } else {
            self.visit_children(*element, &appearance, depth);
        }
    }

    fn visit_text(&mut self, node: NodeRef<'_, Node>, text: &str, appearance: &Appearance) {
        if appearance.hides_text() && !text.trim().is_empty() {
            self.note_hidden(text);
            return self.remove(node);
        }
        self.found.is_uncertain |= appearance.is_uncertain && !text.trim().is_empty();
        let mut kept = visible_or_warn(text, self.warnings);
        if appearance.keeps_line_breaks {
            if let Some((end, _)) = kept.match_indices('\n').nth(MAX_NODES - self.line_breaks) {
                self.found.limit = Some(format!("has more than {MAX_NODES} preformatted lines"));
                kept.truncate(end);
            }
            self.line_breaks += kept.matches('\n').count();
        }
        if kept.len() < text.len() {
            self.found.is_changed = true;
            self.edits.push((node.id(), Edit::Replace(kept)));
        }
        if appearance.keeps_line_breaks {
            self.edits.push((node.id(), Edit::BreakLines));
        }
    }

    fn remove(&mut self, node: NodeRef<'_, Node>) {
        self.found.is_changed = true;
        self.edits.push((node.id(), Edit::Remove));
    }

    fn note_hidden(&mut self, text: &str) {
        if text.chars().any(char::is_alphanumeric) {
            self.found.hidden.push(text.to_owned());
        }
    }
}
