//! From a pruned document to compact text.
//!
//! Mail is laid out with tables, which html2text would draw. So the document is first reduced to paragraphs,
//! lists and quotations, with each row of data on one line and each link's address beside its words.

use ego_tree::NodeRef;
use scraper::{ElementRef, Html, Node};

use super::pieces;
use super::prune::LINE_BREAK;
use crate::text::{one_line, visible};

/// Lists and quotations nested deeper than this are indented no further, since each level lengthens every line.
const MAX_INDENTS: usize = 8;

const BLOCKS: &str = "address article aside blockquote caption center dd details div dl dt fieldset figcaption figure \
    footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table tr ul";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Kept,
    /// Leaves out links' addresses and pictures' descriptions.
    Dropped,
}

pub fn render(document: &Html, links: Links) -> String {
    let mut outline = Outline { html: String::new(), links, indents: 0 };
    outline.add_children(document.tree.root());
    tidy(&pieces::to_text(&outline.html))
}

struct Outline {
    html: String,
    links: Links,
    indents: usize,
}

impl Outline {
    fn add_children(&mut self, parent: NodeRef<'_, Node>) {
        for node in parent.children() {
            if let Some(element) = ElementRef::wrap(node) {
                self.add_element(element);
            } else if let Node::Text(text) = node.value() {
                self.add_text(text);
            }
        }
    }

    fn add_element(&mut self, element: ElementRef<'_>) {
        let parent = element.parent().and_then(ElementRef::wrap).map_or("", |parent| parent.value().name());
        match element.value().name() {
            "head" | "style" | "title" => {}
            "br" => self.html.push_str("<br>"),
            "img" => self.add_picture(element),
            "a" => self.add_link(element),
            "tr" if element.child_elements().all(is_one_line) => self.add_row(element),
            tag @ ("blockquote" | "ul" | "ol") if self.indents < MAX_INDENTS && suits_html2text(element) => {
                self.indents += 1;
                self.add_within(tag, element);
                self.indents -= 1;
            }
            "li" if matches!(parent, "ul" | "ol") => self.add_within("li", element),
            // Outlook writes each line as a paragraph without margins.
            "p" if element.value().classes().any(|class| class.starts_with("Mso")) => self.add_within("div", element),
            "p" | "pre" | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.add_within("p", element),
            tag if is_block(tag) || matches!(tag, "td" | "th") => self.add_within("div", element),
            _ => self.add_children(*element),
        }
    }

    fn add_within(&mut self, tag: &str, element: ElementRef<'_>) {
        self.html.extend(["<", tag]);
        if let Some(start) = element.attr("start").filter(|_| tag == "ol").and_then(|start| start.parse::<u16>().ok()) {
            self.html.push_str(&format!(" start={start}"));
        }
        self.html.push('>');
        self.add_children(*element);
        self.html.extend(["</", tag, ">"]);
    }

    /// Empty cells between full ones stay, so that each value remains under its heading.
    fn add_row(&mut self, row: ElementRef<'_>) {
        let mut cells = Vec::new();
        for cell in row.child_elements() {
            let start = self.html.len();
            self.add_children(*cell);
            let content = self.html.split_off(start);
            let unblocked = ["<p>", "</p>", "<div>", "</div>"].iter().fold(content, |text, tag| text.replace(tag, " "));
            cells.push(unblocked.trim().to_owned());
        }
        self.html.extend(["<div>", cells.join(" | ").trim_matches([' ', '|']), "</div>"]);
    }

    fn add_link(&mut self, link: ElementRef<'_>) {
        let start = self.html.len();
        self.add_children(*link);
        let target = one_line(link.attr("href").unwrap_or_default());
        let Some((scheme, address)) = target.split_once(':') else { return };
        let is_followable = ["http", "https", "mailto", "tel", "ftp"].contains(&scheme.to_ascii_lowercase().as_str());
        // A button is a link around blocks. Its address belongs on the line of its words.
        let mut content = self.html[start..].trim_end();
        while let Some(inner) = ["</div>", "</p>", "<br>"].iter().find_map(|tag| content.strip_suffix(tag)) {
            content = inner.trim_end();
        }
        let words = content.trim().trim_end_matches('/');
        let says_it_already = [target.as_str(), address].iter().any(|form| escape(form.trim_matches('/')) == words);
        if self.links == Links::Kept && is_followable && !says_it_already {
            self.html.insert_str(start + content.len(), &format!(" ({})", escape(&target)));
        }
    }

    fn add_picture(&mut self, picture: ElementRef<'_>) {
        let description = one_line(picture.attr("alt").unwrap_or_default());
        if self.links == Links::Kept && !description.is_empty() {
            self.add_text(&format!("[{description}]"));
        }
    }

    fn add_text(&mut self, text: &str) {
        self.html.push_str(&escape(text).replace(LINE_BREAK, "<br>"));
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn is_block(tag: &str) -> bool {
    BLOCKS.split(' ').any(|block| block == tag)
}

/// html2text drops whatever an ordered list holds besides its items.
fn suits_html2text(element: ElementRef<'_>) -> bool {
    let is_item = |node: NodeRef<'_, Node>| match node.value() {
        Node::Element(child) => child.name() == "li",
        Node::Text(text) => text.trim().is_empty(),
        _ => true,
    };
    element.value().name() != "ol" || element.children().all(is_item)
}

/// Whether a cell holds a value rather than a piece of layout.
fn is_one_line(cell: ElementRef<'_>) -> bool {
    let tags = cell.descendent_elements().map(|element| element.value().name());
    let mut breaks = tags.filter(|tag| *tag == "br" || is_block(tag));
    matches!(breaks.next(), None | Some("p" | "div")) && breaks.next().is_none()
}

/// Drops spaces at line ends, and all but one of several blank lines.
fn tidy(text: &str) -> String {
    let text = visible(text).replace('\u{a0}', " ");
    let mut lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    lines.dedup_by(|line, previous| [line, previous].iter().all(|line| line.trim_matches(['>', ' ']).is_empty()));
    lines.join("\n").trim().to_owned()
}
