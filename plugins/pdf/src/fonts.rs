//! Tells what each code of a font shows, and how far it moves the pen.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use hayro_cmap::{BfString, CMap, CMapName, load_embedded};
use hayro_font::{CMapResolverFn, CharCode, FontCache, FontGlyph, FontQuery, FontResolverFn, UNITS_PER_EM};
use hayro_syntax::object::{Array, Dict, Name, Stream};
use rustc_hash::FxHashMap;

use crate::characters::{UNKNOWN, plain};
use crate::omissions::Omission;
use crate::streams::{MOST_BYTES, unpack};

/// A file that is merged from many has fonts of its own on every page.
const MOST_KEPT: usize = 128;

#[derive(Default)]
pub struct Fonts<'a> {
    /// By where the font's dictionary lies in memory.
    kept: FxHashMap<*const u8, Result<Rc<Font<'a>>, Omission>>,
    programs: FontCache<'a>,
}

pub struct Font<'a> {
    inner: hayro_font::Font<'a>,
    predefined: Option<Predefined>,
    letters: RefCell<FxHashMap<CharCode, Letter>>,
    /// The height of its letters at size 1.
    pub height: f64,
}

/// A predefined CMap says for certain what a code means. hayro prefers the font's own table, which Ghostscript gets wrong.
struct Predefined {
    to_cid: CMap,
    to_unicode: CMap,
}

pub struct Letter {
    pub text: String,
    /// At size 1, along the direction of writing.
    pub advance: f64,
    pub takes_word_spacing: bool,
}

impl<'a> Fonts<'a> {
    pub fn get(&mut self, dict: &Dict<'a>) -> Result<Rc<Font<'a>>, Omission> {
        let key = dict.data().as_ptr();
        if self.kept.len() >= MOST_KEPT && !self.kept.contains_key(&key) {
            *self = Self::default();
        }
        self.kept.entry(key).or_insert_with(|| load(dict, &self.programs)).clone()
    }
}

fn load<'a>(dict: &Dict<'a>, programs: &FontCache<'a>) -> Result<Rc<Font<'a>>, Omission> {
    if streams_of(dict).any(|stream| matches!(unpack(&stream, MOST_BYTES), Err(Omission::Oversized))) {
        return Err(Omission::Oversized);
    }
    let substitutes: FontResolverFn = Arc::new(|query| match query {
        FontQuery::Standard(font) => Some(font.get_font_data()),
        FontQuery::Fallback(wanted) => Some(wanted.pick_standard_font().get_font_data()),
    });
    let cmaps: CMapResolverFn = Arc::new(load_embedded);
    let inner = programs.font(dict, &substitutes, &cmaps).ok_or(Omission::UnknownCharacters)?;
    Ok(Rc::new(Font {
        inner,
        predefined: Predefined::of(dict),
        letters: RefCell::default(),
        height: drawn_height(dict).unwrap_or(1.0),
    }))
}

/// Those that hayro unpacks.
fn streams_of<'a>(font: &Dict<'a>) -> impl Iterator<Item = Stream<'a>> {
    let descendant = font.get::<Array>("DescendantFonts").and_then(|fonts| fonts.iter::<Dict>().next());
    let face = descendant.unwrap_or_else(|| font.clone());
    let descriptor = face.get::<Dict>("FontDescriptor").unwrap_or_default();
    let files = ["FontFile", "FontFile2", "FontFile3"].map(|key| descriptor.get(key));
    [font.get("ToUnicode"), font.get("Encoding"), face.get("CIDToGIDMap")].into_iter().chain(files).flatten()
}

/// A Type 3 font has a scale of its own, which only the width of its letters gives away.
fn drawn_height(font: &Dict) -> Option<f64> {
    let scale = font.get::<[f64; 6]>("FontMatrix")?[0].abs();
    let widest = font.get::<Array>("Widths")?.iter::<f64>().fold(0.0, f64::max) * scale;
    (widest > 0.0 && !(0.2..2.0).contains(&widest)).then_some(widest)
}

impl Predefined {
    fn of(font: &Dict) -> Option<Self> {
        let name = font.get::<Name>("Encoding").filter(|_| font.contains_key("ToUnicode"))?;
        let is_composite = font.contains_key("DescendantFonts") && !name.starts_with(b"Identity");
        let load = |name: CMapName| CMap::parse(load_embedded(name)?, load_embedded);
        let to_cid = load(is_composite.then(|| CMapName::from_bytes(&name))?)?;
        let to_unicode = load(to_cid.metadata().character_collection.as_ref()?.family.ucs2_cmap()?)?;
        Some(Self { to_cid, to_unicode })
    }

    fn unicode(&self, code: CharCode) -> Option<BfString> {
        self.to_unicode.lookup_bf_string(self.to_cid.lookup_cid_code(code.value, code.len)?)
    }
}

impl Font<'_> {
    pub fn is_vertical(&self) -> bool {
        !self.inner.is_horizontal()
    }

    pub fn spell(&self, bytes: &[u8], mut show: impl FnMut(&Letter)) {
        let (mut letters, mut offset) = (self.letters.borrow_mut(), 0);
        while offset < bytes.len() {
            let code = self.inner.read_code(bytes, offset);
            offset += usize::from(code.len);
            show(letters.entry(code).or_insert_with(|| self.letter(code)));
        }
    }

    fn letter(&self, code: CharCode) -> Letter {
        let own = || match self.inner.glyph(self.inner.map_code(code), code) {
            FontGlyph::Outline(glyph) => glyph.as_unicode(),
            FontGlyph::Type3(glyph) => glyph.as_unicode(),
        };
        let takes_word_spacing = code == CharCode { value: 32, len: 1 };
        let text = match self.predefined.as_ref().and_then(|predefined| predefined.unicode(code)).or_else(own) {
            Some(BfString::Char(character)) => character.into(),
            Some(BfString::String(text)) => text,
            None if takes_word_spacing => " ".into(),
            None => UNKNOWN.into(),
        };
        let advance = self.inner.code_advance(code) / f64::from(UNITS_PER_EM);
        Letter { text: plain(&text), advance: advance.x + advance.y, takes_word_spacing }
    }
}
