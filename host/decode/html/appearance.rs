//! Whether an element's text can be seen, judged from its styles and those that it inherits.

use std::collections::HashMap;

use csscolorparser::Color;
use scraper::node::Element;

use super::css::Declaration;

/// The CSS properties that bear on it.
pub const PROPERTIES: &str = "display visibility opacity font font-size color background background-color \
    background-image width height max-width max-height overflow overflow-x overflow-y position left top right \
    margin-left margin-top text-indent clip clip-path transform white-space";

/// What a browser computes, and this does not.
const COMPUTED: [&str; 7] = ["var(", "calc(", "min(", "max(", "clamp(", "env(", "attr("];

const DEFAULT_FONT_PIXELS: f32 = 16.0;
const SMALLEST_LEGIBLE_PIXELS: f32 = 2.5;
/// The least difference in any colour channel, from 0 to 1, at which text stands out from its background.
const LEAST_CONTRAST: f32 = 0.05;
const OFF_SCREEN_PIXELS: f32 = 900.0;

/// Red, green, blue and alpha, each from 0 to 1.
type Rgba = [f32; 4];

#[derive(Clone, Copy)]
pub struct Appearance {
    /// Nothing inside can be seen, whatever its own style says.
    pub is_gone: bool,
    pub is_visibility_hidden: bool,
    /// A value that decides it is [`COMPUTED`].
    pub is_uncertain: bool,
    pub keeps_line_breaks: bool,
    font_pixels: f32,
    opacity: f32,
    /// None where it cannot be known.
    colour: Option<Rgba>,
    /// None over a picture.
    background: Option<Rgba>,
}

impl Appearance {
    pub const PAGE: Self = Self {
        is_gone: false,
        is_visibility_hidden: false,
        is_uncertain: false,
        keeps_line_breaks: false,
        font_pixels: DEFAULT_FONT_PIXELS,
        opacity: 1.0,
        colour: Some([0.0, 0.0, 0.0, 1.0]),
        background: Some([1.0; 4]),
    };

    /// Concerns only the element's own text: layouts set `font-size: 0` on a wrapper and a real size inside it.
    pub fn hides_text(&self) -> bool {
        let blends_in = match (self.colour, self.background) {
            (Some(text), Some(back)) => {
                (0..3).all(|channel| (text[channel] - back[channel]).abs() * text[3] < LEAST_CONTRAST)
            }
            (Some([.., alpha]), None) => alpha < LEAST_CONTRAST,
            (None, _) => false,
        };
        self.is_visibility_hidden || self.font_pixels < SMALLEST_LEGIBLE_PIXELS || blends_in
    }

    /// The appearance of a child. `declarations` come weakest first.
    pub fn of_child(&self, element: &Element, declarations: &[Declaration]) -> Self {
        self.styled(Style::of_attributes(element), element.name(), declarations)
    }

    /// Whether these would hide ordinary text on an ordinary page, or might.
    pub fn could_hide(declarations: &[Declaration]) -> bool {
        let appearance = Self::PAGE.styled(Style(HashMap::new()), "", declarations);
        appearance.is_gone || appearance.is_uncertain || appearance.hides_text()
    }

    fn styled<'a>(&self, mut style: Style<'a>, tag: &str, declarations: &'a [Declaration]) -> Self {
        for declaration in declarations {
            style.set(declaration.property, &declaration.value);
        }
        let opacity = self.opacity * style.0.get("opacity").and_then(|value| fraction(value)).unwrap_or(1.0);
        let colour = match style.get("color") {
            "" | "inherit" | "currentcolor" | "unset" => self.colour,
            value => rgba(value),
        };
        Self {
            is_gone: style.get("display") == "none"
                || opacity < LEAST_CONTRAST
                || style.has_no_room(tag)
                || style.is_off_screen(),
            is_visibility_hidden: match style.get("visibility") {
                "hidden" | "collapse" => true,
                "visible" | "initial" => false,
                _ => self.is_visibility_hidden,
            },
            is_uncertain: self.is_uncertain || style.is_uncertain(),
            keeps_line_breaks: match style.get("white-space") {
                "" | "inherit" => self.keeps_line_breaks,
                value => value.starts_with("pre") || value == "break-spaces",
            },
            font_pixels: match style.get("font-size") {
                "" | "inherit" | "unset" | "smaller" | "larger" => self.font_pixels,
                value => pixels(value, self.font_pixels).unwrap_or(DEFAULT_FONT_PIXELS),
            },
            opacity,
            colour,
            background: style.background(self.background, colour),
        }
    }
}

/// The winning value of each property on one element.
struct Style<'a>(HashMap<&'static str, &'a str>);

impl<'a> Style<'a> {
    /// What a browser makes of the tag and its attributes, before any CSS.
    fn of_attributes(element: &'a Element) -> Self {
        let name = element.name();
        let on = |tags: &[&str], attribute| tags.contains(&name).then(|| element.attr(attribute)).flatten();
        let boxes = ["body", "table", "tbody", "tr", "td", "th"];
        let is_closed = element.attr("hidden").is_some() || name == "dialog" && element.attr("open").is_none();
        let values = [
            ("display", is_closed.then_some("none")),
            ("color", on(&["font"], "color").or(on(&["body"], "text")).or(on(&["a"], "href").map(|_| "#0000ee"))),
            ("background-color", on(&boxes, "bgcolor")),
            ("background-image", on(&boxes, "background").filter(|url| !url.is_empty()).map(|_| "url()")),
            ("font-size", on(&["font"], "size").map(|_| "medium")),
            ("width", on(&["img"], "width")),
            ("height", on(&["img"], "height")),
            ("white-space", (name == "pre").then_some("pre")),
        ];
        Self(values.into_iter().filter_map(|(property, value)| Some((property, value?.trim()))).collect())
    }

    fn set(&mut self, property: &'static str, value: &'a str) {
        match property {
            "font" if is_computed(value) => drop(self.0.insert("font-size", value)),
            "font" => {
                let is_size = |word: &&str| *word == "0" || word.parse::<f32>().is_err() && pixels(word, 1.0).is_some();
                self.0.insert("font-size", value.split(' ').find(is_size).unwrap_or("inherit"));
            }
            "background" => {
                let colour = [value].into_iter().chain(value.split(' ')).find(|word| rgba(word).is_some());
                self.0.insert("background-color", colour.unwrap_or(if value.contains("rgb") { value } else { "" }));
                self.0.insert("background-image", value);
            }
            _ => drop(self.0.insert(property, value)),
        }
    }

    fn get(&self, property: &str) -> &'a str {
        self.0.get(property).copied().unwrap_or_default()
    }

    fn lengths(&self, properties: &[&str]) -> impl Iterator<Item = f32> {
        let length = |value: &str| pixels(value, if value.ends_with('%') { 600.0 } else { DEFAULT_FONT_PIXELS });
        properties.iter().filter_map(move |property| length(self.get(property)))
    }

    fn background(&self, behind: Option<Rgba>, text: Option<Rgba>) -> Option<Rgba> {
        if ["url(", "gradient(", "var("].iter().any(|sign| self.get("background-image").contains(sign)) {
            return None;
        }
        let own = match self.get("background-color") {
            "" | "none" | "inherit" | "initial" | "unset" => return behind,
            "currentcolor" => text?,
            value => rgba(value)?,
        };
        let alpha = own[3];
        let behind = if alpha < 1.0 { behind? } else { own };
        Some(std::array::from_fn(|channel| own[channel] * alpha + behind[channel] * (1.0 - alpha)))
    }

    /// A computed width or place is common, and hides nothing in a box that is not clipped or positioned.
    fn is_uncertain(&self) -> bool {
        self.0.iter().filter(|(_, value)| is_computed(value)).any(|(&property, _)| match property {
            "width" | "height" | "max-width" | "max-height" => self.is_clipped(),
            "left" | "top" | "right" => self.is_positioned(),
            _ => property != "white-space",
        })
    }

    fn is_clipped(&self) -> bool {
        ["overflow", "overflow-x", "overflow-y"]
            .iter()
            .any(|property| matches!(self.get(property), "hidden" | "clip" | "auto" | "scroll"))
    }

    fn is_positioned(&self) -> bool {
        matches!(self.get("position"), "absolute" | "fixed" | "relative")
    }

    fn has_no_room(&self, tag: &str) -> bool {
        let is_flat = self.lengths(&["width", "height", "max-width", "max-height"]).any(|length| length <= 1.0);
        let numbers = |property| {
            let arguments = self.get(property).split(['(', ')', ',', ' ']);
            arguments.filter_map(|argument| pixels(argument, 100.0)).collect::<Vec<_>>()
        };
        is_flat && (self.is_clipped() || tag == "img")
            || matches!(numbers("clip")[..], [top, right, bottom, left] if bottom - top <= 1.0 || right - left <= 1.0)
            || self.get("clip-path").starts_with("inset(") && numbers("clip-path").iter().all(|&inset| inset >= 50.0)
            || self.get("clip-path").starts_with("circle(") && numbers("clip-path").first() == Some(&0.0)
            || self.get("transform").starts_with("scale") && numbers("transform").contains(&0.0)
    }

    fn is_off_screen(&self) -> bool {
        self.lengths(&["margin-left", "margin-top", "text-indent"]).any(|length| length <= -OFF_SCREEN_PIXELS)
            || self.is_positioned()
                && self
                    .lengths(&["left", "top", "right"])
                    .any(|length| length <= -OFF_SCREEN_PIXELS || length >= 5.0 * OFF_SCREEN_PIXELS)
    }
}

fn is_computed(value: &str) -> bool {
    value.contains('(') && COMPUTED.iter().any(|function| value.contains(function))
}

fn rgba(value: &str) -> Option<Rgba> {
    csscolorparser::parse(value).ok().map(|colour: Color| colour.to_array())
}

fn fraction(value: &str) -> Option<f32> {
    pixels(value, 1.0).map(|fraction| fraction.clamp(0.0, 1.0))
}

/// A length, where `1em` and `100%` are `base`.
fn pixels(value: &str, base: f32) -> Option<f32> {
    let number = value.trim_end_matches(|character: char| character.is_ascii_alphabetic() || character == '%');
    let scale = match &value[number.len()..] {
        "" | "px" => 1.0,
        "pt" => 4.0 / 3.0,
        "em" => base,
        "ex" | "ch" => base / 2.0,
        "%" => base / 100.0,
        "rem" | "pc" => DEFAULT_FONT_PIXELS,
        "vw" | "vh" => 10.0,
        "mm" => 3.8,
        "cm" => 38.0,
        "in" => 96.0,
        _ => return None,
    };
    Some(number.parse::<f32>().ok()? * scale)
}
