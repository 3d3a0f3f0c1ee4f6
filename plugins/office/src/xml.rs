//! Walks XML as it is unpacked, with no tree in memory. Whatever a caller does not ask for is passed over.
//! Names are without their prefixes, which makes strict and transitional OOXML the same.

use std::io::{BufRead, Read, Take};
use std::str::FromStr;

use mailbay_sdk::Result;
use mailbay_sdk::extractor::damaged;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::QName;
use quick_xml::{Reader, XmlVersion};

use crate::job::{Job, over_limit};

/// The readers recurse, so this bounds the stack.
const MAX_DEPTH: usize = 200;
/// Of one piece of text, or of all open tags together.
const MAX_PIECE_BYTES: usize = 16 << 20;
const BYTES_BETWEEN_CHECKS: usize = 16 << 10;

pub struct Xml<'r, 'a> {
    reader: Reader<Take<&'r mut dyn BufRead>>,
    job: &'a Job<'a>,
    buffer: Vec<u8>,
    /// For each open tag, its size together with those around it.
    open: Vec<usize>,
    unchecked_bytes: usize,
}

#[derive(Clone)]
pub struct Element {
    tag: BytesStart<'static>,
    depth: usize,
}

pub enum Node {
    Element(Element),
    Text(String),
}

impl<'r, 'a> Xml<'r, 'a> {
    pub fn new(source: &'r mut dyn BufRead, job: &'a Job<'a>) -> Self {
        let mut reader = Reader::from_reader(source.take(0));
        reader.config_mut().expand_empty_elements = true;
        Self { reader, job, buffer: Vec::new(), open: Vec::new(), unchecked_bytes: 0 }
    }

    pub fn root(&mut self) -> Result<Element> {
        self.element(0, 0)?.ok_or_else(|| damaged("a part of it is empty"))
    }

    pub fn child(&mut self, parent: &Element) -> Result<Option<Element>> {
        self.element(parent.depth, parent.depth)
    }

    pub fn descendant(&mut self, ancestor: &Element) -> Result<Option<Element>> {
        self.element(ancestor.depth, MAX_DEPTH)
    }

    pub fn find(&mut self, ancestor: &Element, name: &str) -> Result<Option<Element>> {
        while let Some(element) = self.descendant(ancestor)? {
            if element.name() == name {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// The next child, or piece of text.
    pub fn node(&mut self, parent: &Element) -> Result<Option<Node>> {
        self.next(parent.depth, parent.depth, true)
    }

    /// The text that stands directly in an element.
    pub fn text(&mut self, element: &Element) -> Result<String> {
        let mut text = String::new();
        while let Some(node) = self.node(element)? {
            if let Node::Text(piece) = node {
                text.push_str(&piece);
            }
        }
        Ok(text)
    }

    fn element(&mut self, within: usize, down_to: usize) -> Result<Option<Element>> {
        Ok(match self.next(within, down_to, false)? {
            Some(Node::Element(element)) => Some(element),
            _ => None,
        })
    }

    /// The next node whose parent has a depth from `within` to `down_to`. Once the job must stop, every element ends.
    fn next(&mut self, within: usize, down_to: usize, wants_text: bool) -> Result<Option<Node>> {
        while self.open.len() >= within {
            if self.unchecked_bytes > BYTES_BETWEEN_CHECKS && within > 0 {
                if self.job.should_stop() {
                    break;
                }
                self.unchecked_bytes = 0;
            }
            let is_wanted = self.open.len() <= down_to;
            let open_bytes = self.open.last().copied().unwrap_or(0);
            let room = MAX_PIECE_BYTES.saturating_sub(open_bytes);
            self.buffer.clear();
            self.reader.get_mut().set_limit(room as u64);
            let event = self.reader.read_event_into(&mut self.buffer);
            let left = self.reader.get_ref().limit() as usize;
            if left == 0 {
                return Err(over_limit("A single piece of the file unpacks to more than 16 MiB"));
            }
            self.unchecked_bytes += room - left;
            let text = match event.map_err(|_| damaged("a part of it cannot be unpacked, or is not valid XML"))? {
                Event::Start(_) if self.open.len() == MAX_DEPTH => {
                    return Err(over_limit("The file's XML is nested more than 200 deep"));
                }
                Event::Start(tag) => {
                    self.open.push(open_bytes + tag.len());
                    if is_wanted {
                        return Ok(Some(Node::Element(Element { tag: tag.into_owned(), depth: self.open.len() })));
                    }
                    continue;
                }
                Event::End(_) => {
                    self.open.pop();
                    continue;
                }
                Event::Eof => return Err(damaged("a part of it is cut short")),
                Event::DocType(declaration) if declaration.contains("<!ENTITY") => {
                    return Err(damaged("it declares XML entities, which no office file does"));
                }
                _ if !(is_wanted && wants_text) => continue,
                Event::Text(text) => text.xml10_content().into_owned(),
                Event::CData(text) => text.xml10_content().into_owned(),
                Event::GeneralRef(name) => match name.resolve_char_ref() {
                    Ok(Some(character)) => character.into(),
                    _ => resolve_xml_entity(&name).ok_or_else(|| damaged("it uses an unknown XML entity"))?.into(),
                },
                _ => continue,
            };
            self.job.hold(text.len())?;
            return Ok(Some(Node::Text(text)));
        }
        Ok(None)
    }
}

impl Element {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn size(&self) -> usize {
        self.tag.len()
    }

    pub fn get(&self, name: &str) -> Option<String> {
        self.attribute(|key| key.local_name().into_inner() == name)
    }

    /// `r:id`, which can stand beside a plain `id`.
    pub fn relation(&self) -> Option<String> {
        self.attribute(|key| key.prefix().is_some() && key.local_name().into_inner() == "id")
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(|value| !matches!(value.trim(), "0" | "false" | "off"))
    }

    pub fn is(&self, name: &str, value: &str) -> bool {
        self.get(name).is_some_and(|found| found == value)
    }

    fn attribute(&self, is_wanted: impl Fn(QName) -> bool) -> Option<String> {
        let mut attributes = self.tag.attributes();
        let attribute =
            attributes.with_checks(false).map_while(|found| found.ok()).find(|found| is_wanted(found.key))?;
        attribute.normalized_value(XmlVersion::Implicit1_0).ok().map(Into::into)
    }
}
