//! Follows a page's drawing instructions, as far as they bear on text.

mod state;

use hayro_font::kurbo::{Affine, Rect};
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Array, Dict, Name, Object, ObjectIdentifier, Stream, String as Bytes};
use hayro_syntax::page::{Page, Resources};
use rustc_hash::{FxHashMap, FxHashSet};

use self::state::State;
use crate::annotations;
use crate::characters::{plain, text_string};
use crate::fonts::Fonts;
use crate::omissions::Omission;
use crate::sheet::Sheet;
use crate::streams::{MOST_BYTES, unpack};

const MOST_FORM_DEPTH: usize = 20;
const MOST_SAVED_STATES: usize = 10_000;
/// Opening a stream counts as this many bytes of content.
const STREAM_COST: usize = 1024;
/// Put last, since hayro gives up on bad content without a word.
const LAST_OPERATOR: &[u8] = b"EndOfContent";

#[derive(Default)]
pub struct Reader<'a> {
    pub sheet: Sheet,
    fonts: Fonts<'a>,
    /// With no text or picture. A chart may draw one for each of its points.
    blank_forms: FxHashSet<ObjectIdentifier>,
    open_forms: Vec<ObjectIdentifier>,
    /// Counts the strings and pictures that are drawn.
    marks: usize,
    bytes_left: usize,
}

impl<'a> Reader<'a> {
    pub fn read(&mut self, page: &Page<'a>) -> Sheet {
        let bounds = Some(page.intersected_crop_box()).filter(|bounds| bounds.width() * bounds.height() > 0.0);
        let bounds = bounds.unwrap_or(hayro_syntax::page::A4);
        self.sheet = Sheet::new(Rect::new(bounds.x0, bounds.y0, bounds.x1, bounds.y1).abs());
        self.bytes_left = MOST_BYTES;
        let streams: Vec<Stream> = match page.raw().get::<Object>("Contents") {
            Some(Object::Stream(stream)) => vec![stream],
            Some(Object::Array(parts)) => {
                let streams: Vec<_> = parts.filter_iter().take(MOST_BYTES / STREAM_COST + 1).collect();
                self.sheet.omissions.extend((streams.len() < parts.raw_iter().count()).then_some(Omission::Damaged));
                streams
            }
            _ => {
                self.sheet.omissions.extend(page.raw().get_ref("Contents").map(|_| Omission::Damaged));
                Vec::new()
            }
        };
        self.follow(&streams, page.resources(), State::default());
        annotations::draw(page, self);
        std::mem::take(&mut self.sheet)
    }

    pub fn draw_appearance(&mut self, form: &Stream<'a>, resources: &Resources<'a>, transform: Affine) {
        let mut state = State::default();
        state.transform = transform;
        self.draw_form(form, resources, state);
    }

    fn draw_form(&mut self, form: &Stream<'a>, inherited: &Resources<'a>, mut state: State<'a>) {
        let (id, marks) = (form.obj_id(), self.marks);
        if self.blank_forms.contains(&id) {
            return;
        }
        if self.open_forms.contains(&id) || self.open_forms.len() == MOST_FORM_DEPTH {
            return self.sheet.omissions.extend([Omission::Damaged]);
        }
        state.transform *= form.dict().get("Matrix").map_or(Affine::IDENTITY, Affine::new);
        let own = form.dict().get::<Dict>("Resources").map(Resources::new);
        self.open_forms.push(id);
        self.follow(std::slice::from_ref(form), own.as_ref().unwrap_or(inherited), state);
        self.open_forms.pop();
        if self.marks == marks && self.sheet.omissions.iter().all(|&omission| omission == Omission::Hidden) {
            self.blank_forms.insert(id);
        }
    }

    fn join(&mut self, streams: &[Stream]) -> Vec<u8> {
        let mut content = Vec::new();
        for stream in streams {
            if self.sheet.is_full() {
                break;
            }
            match unpack(stream, self.bytes_left) {
                Ok(unpacked) => {
                    self.bytes_left = self.bytes_left.saturating_sub(unpacked.bytes.len() + STREAM_COST);
                    self.sheet.omissions.extend((!unpacked.is_whole).then_some(Omission::Damaged));
                    content.reserve(unpacked.bytes.len() + 1 + LAST_OPERATOR.len());
                    content.extend(unpacked.bytes);
                    content.push(b'\n');
                }
                Err(omission) => self.sheet.omissions.extend([omission]),
            }
        }
        content.extend(LAST_OPERATOR);
        content
    }

    fn follow(&mut self, streams: &[Stream], resources: &Resources<'a>, mut state: State<'a>) {
        let content = self.join(streams);
        let mut instructions = UntypedIter::new(&content);
        let (mut saved, mut numbers, mut fonts) = (Vec::new(), Vec::new(), FxHashMap::default());
        // For each open span, its first glyph and the text that stands for it.
        let mut spans: Vec<Option<(usize, String)>> = Vec::new();
        while let Some(instruction) = instructions.next() {
            if self.sheet.is_full() {
                return;
            }
            let operator: &[u8] = instruction.operator;
            numbers.clear();
            numbers.extend(instruction.operands().filter_map(|operand| match operand {
                Object::Number(number) => Some(number.as_f64()),
                _ => None,
            }));
            state.set(operator, &numbers);
            match (operator, instruction.operands().next(), instruction.operands().last()) {
                (LAST_OPERATOR, ..) => return,
                (b"q", ..) if saved.len() == MOST_SAVED_STATES => break,
                (b"q", ..) => saved.push(state.clone()),
                (b"Q", ..) => state = saved.pop().unwrap_or(state),
                (b"Tf", Some(Object::Name(name)), _) => {
                    let load = || self.fonts.get(&resources.get_font(name).ok_or(Omission::Damaged)?);
                    state.font = fonts.entry(name.to_vec()).or_insert_with(load).clone();
                }
                (b"gs", Some(Object::Name(name)), _) => self.set_font_of_state(resources, name, &mut state),
                (b"Tj" | b"'" | b"\"", _, Some(string)) => {
                    self.marks += 1;
                    state.show(std::iter::once(string.clone()), &mut self.sheet);
                }
                (b"TJ", Some(Object::Array(items)), _) => {
                    self.marks += 1;
                    state.show(items.iter::<Object>(), &mut self.sheet);
                }
                (b"Do", Some(Object::Name(name)), _) => match resources.get_x_object(name) {
                    Some(form) if form.dict().get::<Name>("Subtype").as_deref() == Some(b"Form") => {
                        self.draw_form(&form, resources, state.clone());
                    }
                    Some(_) => self.draw_picture(&state),
                    None => self.sheet.omissions.extend([Omission::Damaged]),
                },
                (b"BI", ..) => self.draw_picture(&state),
                (b"f" | b"f*", ..) => self.sheet.shapes += 1,
                (b"BDC", _, Some(Object::Dict(properties))) => {
                    let text = properties.get::<Bytes>("ActualText").map(|text| plain(&text_string(text.as_bytes())));
                    spans.push(text.map(|text| (self.sheet.glyphs.len(), text)));
                }
                (b"BDC" | b"BMC", ..) => spans.push(None),
                (b"EMC", ..) => {
                    if let Some((first, text)) = spans.pop().flatten() {
                        self.sheet.replace(first, &text);
                    }
                }
                _ => {}
            }
        }
        self.sheet.omissions.insert(Omission::Damaged);
    }

    fn set_font_of_state(&mut self, resources: &Resources<'a>, name: &Name, state: &mut State<'a>) {
        let Some(choice) = resources.get_ext_g_state(name).and_then(|named| named.get::<Array>("Font")) else { return };
        let mut choice = choice.flex_iter();
        if let (Some(font), Some(size)) = (choice.next::<Dict>(), choice.next::<f64>()) {
            (state.font, state.size) = (self.fonts.get(&font), size);
        }
    }

    fn draw_picture(&mut self, state: &State) {
        self.marks += 1;
        self.sheet.add_picture(state.transform);
    }
}
