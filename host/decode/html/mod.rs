//! HTML mail: what it hides is taken out, and what is left becomes compact text.

mod appearance;
mod css;
mod links;
mod parse;
mod pieces;
mod prune;
mod quotable;
mod render;
mod selector;

pub use quotable::{escape_html, quotable_html};
pub use render::Links;
use scraper::Html;

use super::note;
use crate::text::visible;

/// What a person would see of this HTML, with the addresses of its links.
pub fn html_to_text(html: &str) -> String {
    let mut allowance = Allowance::MAIL;
    Page::read(html, &mut allowance, &mut Vec::new()).text(Links::Kept)
}

/// What the HTML parts of one mail may still cost together.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// Elements and runs of text.
    nodes: usize,
    /// Roughly, the elements that are visited in matching selectors.
    steps: usize,
}

impl Allowance {
    pub const MAIL: Self = Self { nodes: parse::MAX_NODES, steps: 200_000_000 };
    /// A list makes up to a hundred of these.
    pub const SNIPPET: Self = Self { nodes: 10_000, steps: 2_000_000 };
}

/// An HTML document without its hidden content.
pub(super) struct Page {
    document: Html,
    is_changed: bool,
    /// The passages that were taken out.
    pub hidden: Vec<String>,
}

impl Page {
    pub fn read(source: &str, allowance: &mut Allowance, warnings: &mut Vec<String>) -> Page {
        let (mut document, mut limit) = parse::parse(source, allowance.nodes);
        let pruned = prune::prune(&mut document, &mut allowance.steps, warnings);
        allowance.nodes = allowance.nodes.saturating_sub(document.tree.nodes().len());
        limit = limit.or(pruned.limit);
        if !pruned.hidden.is_empty() {
            note(warnings, "Hidden text, which a person reading this mail would not see, was removed from the HTML.");
        }
        if pruned.is_uncertain {
            note(warnings, "Some of the HTML's styles could not be checked, so its text may hold hidden passages.");
        }
        if let Some(limit) = &limit {
            note(warnings, format!("The HTML {limit}, the limit; the rest of it is left out."));
        }
        Page { document, is_changed: pruned.is_changed || limit.is_some(), hidden: pruned.hidden }
    }

    pub fn text(&self, links: Links) -> String {
        render::render(&self.document, links)
    }

    pub fn misleading_links(&self) -> Option<String> {
        links::warning(&self.document)
    }

    /// The `source` that it was read from, if nothing had to go.
    pub fn html(&self, source: &str) -> String {
        if self.is_changed { visible(&self.document.html()) } else { visible(source) }
    }
}

/// The charset in a `<meta>` tag near the start.
pub(super) fn declared_charset(html: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(html.get(..1024).unwrap_or(html)).to_ascii_lowercase();
    let in_tag = |tag: &str| {
        let value = tag.split('>').next()?.split_once("charset=")?.1.trim_start_matches(['"', '\'']);
        value.split(['"', '\'', ' ', ';', '/']).next().map(str::to_owned)
    };
    // A tag that could be read as ASCII is not in UTF-16, whatever it says.
    start.split("<meta").skip(1).find_map(in_tag).filter(|label| !label.starts_with("utf-16") && label != "unicode")
}
