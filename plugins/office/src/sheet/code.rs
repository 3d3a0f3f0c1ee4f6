//! One of Excel's format codes. `ssfmt` does the formatting; this adds the hiding sections, Japanese eras and the
//! names of months and days, which it lacks.

use ssfmt::date_serial::serial_to_date;
use ssfmt::{DateSystem, FormatOptions, Locale, NumberFormat};

/// Private characters that pass through `ssfmt` in the place of an era's parts.
const ERA_NAMES: [char; 3] = ['\u{E000}', '\u{E001}', '\u{E002}'];
const ERA_YEARS: [char; 2] = ['\u{E003}', '\u{E004}'];

type Day = (i32, u32, u32);

const ERAS: [(Day, [&str; 3]); 5] = [
    ((2019, 5, 1), ["R", "令", "令和"]),
    ((1989, 1, 8), ["H", "平", "平成"]),
    ((1926, 12, 25), ["S", "昭", "昭和"]),
    ((1912, 7, 30), ["T", "大", "大正"]),
    ((1868, 1, 1), ["M", "明", "明治"]),
];

pub struct Code {
    /// `None` if it cannot be parsed.
    format: Option<NumberFormat>,
    sections: Vec<Section>,
    locale: Locale,
    has_era: bool,
    has_conditions: bool,
}

#[derive(Default)]
struct Section {
    /// As `ssfmt` takes it.
    code: String,
    /// What it shows for a text, in pieces that the text goes between.
    around_text: Vec<String>,
    shows_something: bool,
}

impl Section {
    fn new() -> Self {
        Self { around_text: vec![String::new()], ..Self::default() }
    }

    fn add_literal(&mut self, text: &str) {
        self.shows_something |= !text.trim().is_empty();
        self.code.push_str(&if text == "\"" { "\\\"".into() } else { format!("\"{text}\"") });
        self.around_text.last_mut().into_iter().for_each(|piece| piece.push_str(text));
    }

    fn add_code(&mut self, code: &str) {
        self.shows_something = true;
        self.code.push_str(code);
    }
}

impl Code {
    pub fn parse(code: &str) -> Self {
        let mut parsed =
            Self { format: None, sections: Vec::new(), locale: Locale::en_us(), has_era: false, has_conditions: false };
        let mut section = Section::new();
        let mut rest = code;
        while let Some(first) = rest.chars().next() {
            if first == ';' {
                parsed.sections.push(std::mem::replace(&mut section, Section::new()));
                rest = &rest[1..];
            } else {
                rest = parsed.add_token(&mut section, first, rest);
            }
        }
        parsed.sections.push(section);
        // Of several sections, a last one with `@` is only for text.
        let numeric = match parsed.sections.as_slice() {
            [numeric @ .., last] if !numeric.is_empty() && last.around_text.len() > 1 => numeric,
            all => all,
        };
        if numeric.iter().any(|section| section.around_text.len() == 1 && section.code != "General") {
            let codes: Vec<_> = numeric.iter().take(3).map(|section| section.code.as_str()).collect();
            parsed.format = NumberFormat::parse(&codes.join(";")).ok();
        }
        parsed
    }

    /// Takes the token that `code` starts with, and gives what follows it.
    fn add_token<'c>(&mut self, section: &mut Section, first: char, code: &'c str) -> &'c str {
        let mut rest = &code[first.len_utf8()..];
        let starts_with = |word: &str| code.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        let run = code.len() - code.trim_start_matches(|c: char| c.eq_ignore_ascii_case(&first)).len();
        for word in ["General", "AM/PM", "A/P", "E+", "E-"] {
            if starts_with(word) && (!word.starts_with('E') || section.code.ends_with(['0', '#', '?', '.'])) {
                section.add_code(word);
                return &code[word.len()..];
            }
        }
        match first.to_ascii_lowercase() {
            '"' => {
                let text;
                (text, rest) = rest.split_once('"').unwrap_or((rest, ""));
                section.add_literal(text);
            }
            '[' => {
                let inside;
                (inside, rest) = rest.split_once(']').unwrap_or((rest, ""));
                self.add_bracket(section, inside);
            }
            // `_` and `*` only pad a cell.
            escape @ ('\\' | '_' | '*') => {
                let text;
                (text, rest) = rest.split_at(rest.chars().next().map_or(0, char::len_utf8));
                if escape == '\\' {
                    section.add_literal(text);
                }
            }
            '@' => {
                section.add_code("@");
                section.around_text.push(String::new());
            }
            letter @ ('g' | 'e') => {
                let marks = if letter == 'g' { &ERA_NAMES[..] } else { &ERA_YEARS[..] };
                self.has_era |= letter == 'g';
                let code =
                    if self.has_era { format!("\"{}\"", marks[run.min(marks.len()) - 1]) } else { "yyyy".into() };
                section.add_code(&code);
                rest = &rest[run - 1..];
            }
            'a' if run >= 3 => {
                self.locale.day_names_short = ["日", "月", "火", "水", "木", "金", "土"];
                self.locale.day_names_full = ["日曜日", "月曜日", "火曜日", "水曜日", "木曜日", "金曜日", "土曜日"];
                section.add_code(if run == 3 { "ddd" } else { "dddd" });
                rest = &rest[run - 1..];
            }
            ' ' => section.code.push(' '),
            _ if first.is_ascii() => section.add_code(&code[..1]),
            _ => section.add_literal(&code[..first.len_utf8()]),
        }
        rest
    }

    fn add_bracket(&mut self, section: &mut Section, inside: &str) {
        if let Some(currency) = inside.strip_prefix('$') {
            let (symbol, language) = currency.split_once('-').unwrap_or((currency, ""));
            if !symbol.is_empty() {
                section.add_literal(symbol);
            }
            let language = language.to_ascii_lowercase();
            if language.ends_with("41d") || language.starts_with("sv") {
                use_swedish_names(&mut self.locale);
            }
            self.has_era |= symbol.is_empty() && (language.ends_with("411") || language.starts_with("ja"));
        } else if inside.starts_with(['<', '>', '=']) {
            self.has_conditions = true;
            section.code.push_str(&format!("[{inside}]"));
        } else if inside.chars().all(|letter| "hms".contains(letter.to_ascii_lowercase())) {
            section.add_code(&format!("[{inside}]"));
        }
    }

    /// `None` if the format hides it.
    pub fn number(&self, value: f64, dates: DateSystem) -> Option<String> {
        let index = match self.sections.len() {
            2.. if value < 0.0 => 1,
            3.. if value == 0.0 => 2,
            _ => 0,
        };
        let is_blank = |section: &Section| !section.shows_something;
        let is_hidden = match self.sections.as_slice() {
            [only] if only.code.is_empty() => false,
            all if self.has_conditions => all.iter().take(3).all(is_blank),
            all => is_blank(&all[index]),
        };
        if is_hidden {
            // Leaving out zeros hides nothing.
            return (value == 0.0).then(String::new);
        }
        let Some(format) = &self.format else { return Some(general(value)) };
        // Excel rounds the decimal number, so 1.005 goes up although the nearest float is below it.
        let nudged = if value.fract() == 0.0 { value } else { value * (1.0 + 2.0 * f64::EPSILON) };
        let mut text = format.format(nudged, &FormatOptions { date_system: dates, locale: self.locale.clone() });
        if self.has_era {
            text = with_era(text, value, dates).unwrap_or_default();
        }
        if !text.is_empty() || value == 0.0 {
            return Some(text);
        }
        // A date before 1900 is given as its number. Otherwise a condition has hidden the value.
        format.is_date_format().then(|| general(value))
    }

    /// `None` if the format hides it.
    pub fn text(&self, text: &str) -> Option<String> {
        match self.sections.as_slice() {
            [_, _, _, section] if !section.shows_something => None,
            [.., section] if section.around_text.len() > 1 => {
                Some(section.around_text[..section.around_text.len().min(4)].join(text))
            }
            [_, _, _, section] if section.code != "General" => Some(section.around_text.concat()),
            _ => Some(text.into()),
        }
    }
}

/// As Excel's General format, but a long whole number, such as a bar code, keeps its digits.
pub fn general(value: f64) -> String {
    if (1e10..1e15).contains(&value.abs()) {
        return format!("{value:.0}");
    }
    ssfmt::format_default(value, "General").unwrap_or_else(|_| value.to_string())
}

fn with_era(text: String, value: f64, dates: DateSystem) -> Option<String> {
    if !text.contains(ERA_NAMES) && !text.contains(ERA_YEARS) {
        return Some(text);
    }
    let date = serial_to_date(value.clamp(0.0, 3e6), dates)?;
    let (start, names) = ERAS.iter().find(|(start, _)| *start <= date)?;
    let year = date.0 - start.0 + 1;
    let text = text.replace(ERA_YEARS[0], &year.to_string()).replace(ERA_YEARS[1], &format!("{year:02}"));
    Some(ERA_NAMES.iter().zip(names).fold(text, |text, (mark, name)| text.replace(*mark, name)))
}

fn use_swedish_names(locale: &mut Locale) {
    locale.month_names_short = ["jan", "feb", "mar", "apr", "maj", "jun", "jul", "aug", "sep", "okt", "nov", "dec"];
    locale.month_names_full = [
        "januari",
        "februari",
        "mars",
        "april",
        "maj",
        "juni",
        "juli",
        "augusti",
        "september",
        "oktober",
        "november",
        "december",
    ];
    locale.day_names_short = ["sön", "mån", "tis", "ons", "tor", "fre", "lör"];
    locale.day_names_full = ["söndag", "måndag", "tisdag", "onsdag", "torsdag", "fredag", "lördag"];
}
