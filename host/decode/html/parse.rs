//! Parses HTML within limits. The standard's algorithm costs depth times length, so it is fed in small
//! pieces and stopped at the first that goes too far.

use html5ever::driver::{ParseOpts, parse_document};
use html5ever::tendril::TendrilSink;
use scraper::{Html, HtmlTreeSink};

/// How deep elements may nest, as in browsers.
pub const MAX_DEPTH: usize = 512;
/// Elements and runs of text in one document.
const MAX_NODES: usize = 500_000;
const PIECE_BYTES: usize = 512;

/// The document, or its start and the limit that the rest would pass.
pub fn parse(source: &str) -> (Html, Option<String>) {
    let mut options = ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let mut parser = parse_document(HtmlTreeSink::new(Html::new_document()), options);
    let (mut rest, mut checked, mut limit) = (source, 0, None);
    while !rest.is_empty() && limit.is_none() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        rest = after;
        parser.process(piece.into());
        let document = parser.tokenizer.sink.sink.0.borrow();
        let count = document.tree.nodes().len();
        if count > MAX_NODES {
            limit = Some(format!("has more than {MAX_NODES} elements"));
        } else if document
            .tree
            .nodes()
            .rev()
            .take(count - checked)
            .any(|node| node.ancestors().nth(MAX_DEPTH).is_some())
        {
            limit = Some(too_deep());
        }
        checked = count;
    }
    (parser.finish(), limit)
}

pub fn too_deep() -> String {
    format!("is nested deeper than {MAX_DEPTH} levels")
}
