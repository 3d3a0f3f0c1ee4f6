//! Someone else's HTML, made fit to stand inside a mail of ours.
//!
//! It is written anew from its tree, with only what is listed here, so it can neither close our elements nor style them.

use ego_tree::iter::Edge;
use scraper::Node;
use scraper::node::Element;

use super::parse::{MAX_NODES, parse};

const ELEMENTS: &str = "a abbr address b bdi big blockquote br caption center cite code col colgroup dd del div dl dt em \
    font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q rt ruby s small span strike strong sub sup table tbody td \
    tfoot th thead tr tt u ul";
const EMPTY_ELEMENTS: &str = "br col hr img";
/// These go with their content. Any other that is not listed leaves its content behind.
const DROPPED_ELEMENTS: &str = "head math script select style svg template title";
const ATTRIBUTES: &str = "align alt bgcolor border cellpadding cellspacing color colspan dir face height lang rowspan \
    size start title valign width";
/// By the first word of their names. None of them can place anything outside the quote.
const PROPERTIES: &str = "background border color direction display font height letter line list margin max min padding \
    vertical white width word";
const TEXT_PROPERTIES: &str = "text-align text-decoration text-transform";

/// Without `has_pictures`, a picture that was a part of the mail gives way to its description.
pub fn quotable_html(source: &str, has_pictures: bool) -> String {
    let (document, _) = parse(source, MAX_NODES);
    let (mut html, mut dropped) = (String::new(), None);
    for edge in document.tree.root().traverse() {
        match (edge, dropped) {
            (Edge::Close(node), Some(id)) if node.id() == id => dropped = None,
            (_, Some(_)) => {}
            (Edge::Open(node), None) => match node.value() {
                Node::Text(text) => html.push_str(&escape_html(text)),
                Node::Element(element) if lists(DROPPED_ELEMENTS, element.name()) => dropped = Some(node.id()),
                Node::Element(element) => html.push_str(&opening(element, has_pictures)),
                _ => {}
            },
            (Edge::Close(node), None) => {
                let name = node.value().as_element().and_then(kept_name).filter(|name| !lists(EMPTY_ELEMENTS, name));
                html.extend(name.map(|name| format!("</{name}>")));
            }
        }
    }
    html
}

pub fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn kept_name(element: &Element) -> Option<&str> {
    match element.name() {
        "body" | "article" | "section" | "header" | "footer" | "main" | "figure" => Some("div"),
        name => lists(ELEMENTS, name).then_some(name),
    }
}

fn opening(element: &Element, has_pictures: bool) -> String {
    let Some(name) = kept_name(element) else { return String::new() };
    let is_shown =
        |source| starts_with_any(source, "https: http: data:image/") || has_pictures && starts_with_any(source, "cid:");
    if name == "img" && !element.attr("src").is_some_and(is_shown) {
        return escape_html(element.attr("alt").unwrap_or_default());
    }
    let attributes = element.attrs().filter_map(|(key, value)| {
        let value = match key {
            "style" => value.split(';').filter(|style| stays_in_place(style)).collect::<Vec<_>>().join(";"),
            "href" if starts_with_any(value, "https: http: mailto: tel:") => value.into(),
            "src" if name == "img" => value.into(),
            _ => lists(ATTRIBUTES, key).then(|| value.to_owned())?,
        };
        Some(format!(" {key}=\"{}\"", escape_html(&value)))
    });
    format!("<{name}{}>", attributes.collect::<String>())
}

fn stays_in_place(declaration: &str) -> bool {
    let declaration = declaration.to_ascii_lowercase();
    let Some((property, value)) = declaration.trim().split_once(':') else { return false };
    let family = property.trim().split('-').next().unwrap_or_default();
    let is_plain = !value.replace("rgb(", "").replace("rgba(", "").contains(['(', '\\', '{', '}']);
    let is_pulled = matches!(family, "margin" | "letter" | "word") && value.contains('-');
    (lists(PROPERTIES, family) || lists(TEXT_PROPERTIES, property.trim())) && is_plain && !is_pulled
}

fn lists(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn starts_with_any(url: &str, starts: &str) -> bool {
    starts
        .split(' ')
        .any(|start| url.trim_start().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start)))
}
