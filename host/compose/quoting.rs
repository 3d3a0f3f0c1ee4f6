//! What stands under a letter's own words: the signature, and then the mail that it answers or forwards.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Letter;
use crate::decode::{Address, Envelope, Text, escape_html, html_to_text, quotable_html};
use crate::text::first_chars;

const FORWARD_LINE: &str = "---------- Forwarded message ----------";
/// How quoted mail starts in our HTML, and in Gmail's, Thunderbird's and Apple Mail's.
const HISTORY_STARTS: [&str; 4] = [
    "<div class=\"mailbay_quote\"",
    "<div class=\"gmail_quote",
    "<div class=\"moz-cite-prefix\"",
    "<blockquote type=\"cite\"",
];
const QUOTE_STYLE: &str = "margin:0 0 0 .8ex;border-left:1px solid #ccc;padding-left:1ex";
const MAX_QUOTED_CHARS: usize = 100_000;
const MAX_QUOTED_HTML_BYTES: usize = 1 << 20;

/// An earlier mail, under the lines that introduce it.
pub struct History {
    heading: String,
    text: Text,
    is_forwarded: bool,
}

impl History {
    pub fn quoted(original: &Envelope, mut text: Text) -> Self {
        let date = original.date.as_deref().and_then(|date| date.parse::<Timestamp>().ok());
        let when = date
            .map(|date| date.to_zoned_datetime(TimeZone::system()).strftime("On %a, %-d %b %Y at %H:%M, ").to_string());
        let who = if original.from.is_empty() { "Someone".into() } else { listed(&original.from) };
        let end = first_chars(&text.plain, MAX_QUOTED_CHARS).len();
        let is_long = end < text.plain.len();
        if is_long {
            text.plain.replace_range(end.., "\n[…]");
        }
        text.html = text.html.filter(|html| !is_long && html.len() <= MAX_QUOTED_HTML_BYTES);
        let heading = format!("{}{} wrote:", when.unwrap_or_default(), first_chars(&who, 300));
        Self { heading, text, is_forwarded: false }
    }

    pub fn forwarded(original: &Envelope, text: Text) -> Self {
        let (from, to) = (listed(&original.from), listed(&original.to));
        let (date, subject) = (original.date.as_deref().unwrap_or_default(), &original.subject);
        let cc = if original.cc.is_empty() { String::new() } else { format!("\nCc: {}", listed(&original.cc)) };
        let heading = format!("{FORWARD_LINE}\nFrom: {from}\nDate: {date}\nSubject: {subject}\nTo: {to}{cc}");
        Self { heading, text, is_forwarded: true }
    }

    pub fn size(&self) -> usize {
        self.text.plain.len() + self.text.html.as_ref().map_or(0, String::len)
    }

    fn is_in(&self, text: &str) -> bool {
        words(text).contains(&words(&self.heading)) || !self.is_forwarded && quote_start(text).is_some()
    }

    fn plain(&self) -> String {
        if self.is_forwarded {
            return format!("{}\n\n{}", self.heading, self.text.plain);
        }
        let quote = |line: &str| format!("\n> {line}").trim_end().to_owned();
        self.heading.clone() + &self.text.plain.lines().map(quote).collect::<String>()
    }

    fn html(&self) -> String {
        let Text { plain, html, .. } = &self.text;
        let mut body = html.as_deref().map(|html| quotable_html(html, self.is_forwarded)).unwrap_or_default();
        // In a mail of several parts, the HTML may be only a footer.
        let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).count();
        if html.as_deref().is_none_or(|html| letters(&html_to_text(html)) * 2 < letters(plain)) {
            body.insert_str(0, &as_html(plain));
        }
        let style = if self.is_forwarded { "margin:1em 0 0" } else { QUOTE_STYLE };
        let (start, heading) = (HISTORY_STARTS[0], as_html(&self.heading));
        format!("{start}><br>{heading}</div>\n<blockquote type=\"cite\" style=\"{style}\">{body}</blockquote>")
    }
}

impl Letter {
    /// Adds it to each version that lacks it, above any earlier mail.
    pub fn sign(&mut self, signature: &str) {
        if self.text.is_some() || self.html.is_none() {
            let text = self.text.take().unwrap_or_default();
            let start = [quote_start(&text), text.find(FORWARD_LINE)].into_iter().flatten().min();
            let (own, history) = text.split_at(start.unwrap_or(text.len()));
            let is_done = is_signed(own, signature) || is_signed(&unquoted(&text), signature);
            self.text = Some(if is_done { text.clone() } else { paragraphs(&[own, signature, history]) });
        }
        if let Some(html) = &mut self.html {
            let end = HISTORY_STARTS.iter().filter_map(|start| html.find(start)).min().unwrap_or(body_end(html));
            let block = as_html(signature);
            let shown = [html_to_text(&html[..end]), unquoted(&html_to_text(html))];
            if !html[..end].contains(&block) && !shown.iter().any(|text| is_signed(text, signature)) {
                html.insert_str(end, &format!("<br>{block}"));
            }
        }
    }

    /// Adds it to each version that lacks it. Only a plain forward of a plain mail goes without HTML.
    pub fn append(&mut self, history: &History) {
        let from_html = self.html.as_deref().map(html_to_text);
        let text = self.text.take().or_else(|| from_html.clone()).unwrap_or_default();
        let is_in_text = history.is_in(&text);
        let needs_html = !history.is_forwarded || history.text.html.is_some();
        if self.html.is_none() && needs_html && !is_in_text {
            self.html = Some(as_html(text.trim_end()));
        }
        if let Some(html) = self.html.as_mut().filter(|_| !from_html.is_some_and(|shown| history.is_in(&shown))) {
            html.insert_str(body_end(html), &history.html());
        }
        self.text = Some(if is_in_text { text } else { paragraphs(&[&text, &history.plain()]) });
    }
}

/// Where a line says who wrote the `>` lines that end the text.
fn quote_start(text: &str) -> Option<usize> {
    let (mut start, mut has_quote) = (text.len(), false);
    for line in text.split_inclusive('\n').rev() {
        start -= line.len();
        has_quote |= line.starts_with('>');
        let line = line.trim();
        if !line.is_empty() && !line.starts_with('>') {
            let names_writer = line.ends_with("wrote:") || line.ends_with(':') && line.contains('@');
            return (has_quote && names_writer).then_some(start);
        }
    }
    None
}

/// Some mail programs sign below the quote.
fn unquoted(text: &str) -> String {
    let lines = text.lines().take_while(|line| !line.contains(FORWARD_LINE));
    lines.filter(|line| !line.starts_with('>')).collect::<Vec<_>>().join("\n")
}

/// Whether it ends the text, or has lines of its own there, as above a postscript.
fn is_signed(text: &str, signature: &str) -> bool {
    let lines =
        |text: &str| text.lines().map(words).filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n");
    words(text).ends_with(&words(signature))
        || format!("\n{}\n", lines(text)).contains(&format!("\n{}\n", lines(signature)))
}

/// With one space around each, so that only whole words match.
fn words(text: &str) -> String {
    text.split_whitespace().fold(" ".into(), |all: String, word| all + word + " ")
}

fn paragraphs(texts: &[&str]) -> String {
    texts.iter().map(|text| text.trim_end()).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn as_html(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(|line| escape_html(line).replace("  ", "&nbsp; ")).collect();
    format!("<div>{}</div>", lines.join("<br>"))
}

fn body_end(html: &str) -> usize {
    html.to_ascii_lowercase().rfind("</body>").unwrap_or(html.len())
}

fn listed(addresses: &[Address]) -> String {
    addresses.iter().map(Address::to_string).collect::<Vec<_>>().join(", ")
}
