//! Parses HTML within limits. The standard's algorithm costs depth times length, and a tag costs the square of
//! its attributes, so the parser is fed small pieces and stopped at the first that goes too far.

use std::cell::Cell;

use ego_tree::NodeId;
use html5ever::TokenizerResult;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts, TreeSink};
use scraper::node::Element;
use scraper::{Html, HtmlTreeSink};

/// How deep elements may nest, as in browsers.
pub const MAX_DEPTH: usize = 512;
/// Elements and runs of text in one mail.
pub const MAX_NODES: usize = 500_000;
const MAX_ATTRIBUTES: usize = 500;
const MAX_ATTRIBUTES_IN_ALL: usize = 1_000_000;
/// Attributes can be counted only once their tag has ended. Until then this bounds it, and any comment with it.
const MAX_WORDS_IN_TAG: usize = 30_000;
/// A tag that is left open is repeated in each later paragraph, so a document can outgrow its source.
const MAX_GROWTH: usize = 16;
const MIN_ROOM: usize = 64 << 10;
const MAX_ROOM: usize = 64 << 20;
const PIECE_BYTES: usize = 512;

/// The document, or its start and the limit that the rest would pass.
pub fn parse(source: &str, max_nodes: usize) -> (Html, Option<String>) {
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let builder = TreeBuilder::new(HtmlTreeSink::new(Html::new_document()), options);
    let room = Cell::new((source.len() * MAX_GROWTH).clamp(MIN_ROOM, MAX_ROOM));
    let (words_in_tag, most_attributes, all_attributes, checked) = Default::default();
    let meter = Meter { builder, room, words_in_tag, most_attributes, all_attributes, checked };
    let tokenizer = Tokenizer::new(meter, TokenizerOpts::default());
    let input = BufferQueue::default();
    let (mut rest, mut limit) = (source, None);
    while !rest.is_empty() && limit.is_none() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        rest = after;
        let words =
            piece.split(['\t', '\n', '\x0c', '\r', ' ', '/', '"', '\'']).filter(|word| !word.is_empty()).count();
        tokenizer.sink.words_in_tag.update(|before| before + words.saturating_sub(1));
        input.push_back(piece.into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        limit = tokenizer.sink.passed_limit(max_nodes);
    }
    tokenizer.end();
    (tokenizer.sink.builder.sink.finish(), limit)
}

pub fn too_deep() -> String {
    format!("is nested deeper than {MAX_DEPTH} levels")
}

/// Measures the tokens on their way to the tree.
struct Meter {
    builder: TreeBuilder<NodeId, HtmlTreeSink>,
    /// How many more bytes of tags the tree may take.
    room: Cell<usize>,
    words_in_tag: Cell<usize>,
    most_attributes: Cell<usize>,
    all_attributes: Cell<usize>,
    /// How many nodes have had their depth checked.
    checked: Cell<usize>,
}

impl Meter {
    fn passed_limit(&self, max_nodes: usize) -> Option<String> {
        let document = self.builder.sink.0.borrow();
        let count = document.tree.nodes().len();
        let mut new_nodes = document.tree.nodes().rev().take(count - self.checked.replace(count));
        for element in new_nodes.clone().filter_map(|node| node.value().as_element()) {
            self.room.update(|room| room.saturating_sub(tag_bytes(element)));
            self.all_attributes.update(|before| before + element.attrs.len());
        }
        if count > max_nodes {
            Some(format!("has more than {MAX_NODES} elements"))
        } else if self.all_attributes.get() > MAX_ATTRIBUTES_IN_ALL {
            Some(format!("has more than {MAX_ATTRIBUTES_IN_ALL} attributes"))
        } else if self.room.get() == 0 {
            Some(format!("repeats its open tags to {MAX_GROWTH} times its size"))
        } else if self.most_attributes.get() > MAX_ATTRIBUTES || self.words_in_tag.get() > MAX_WORDS_IN_TAG {
            Some(format!("has a tag with more than {MAX_ATTRIBUTES} attributes or {MAX_WORDS_IN_TAG} words"))
        } else {
            new_nodes.any(|node| node.ancestors().nth(MAX_DEPTH).is_some()).then(too_deep)
        }
    }
}

fn tag_bytes(element: &Element) -> usize {
    "<></>".len() + element.attrs().map(|(name, value)| name.len() + value.len()).sum::<usize>()
}

impl TokenSink for Meter {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        if let Token::TagToken(tag) = &token {
            self.most_attributes.update(|most| most.max(tag.attrs.len()));
        }
        if !matches!(token, Token::ParseError(_)) {
            self.words_in_tag.set(0);
        }
        self.builder.process_token(token, line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}
