//! The bullets and numbers of lists, which files do not store but which their text refers to.

pub const LEVELS: usize = 10;
const MAX_TEMPLATE_BYTES: usize = 100;

#[derive(Clone, Default)]
pub struct Level {
    /// As OOXML or ODF names it.
    pub numerals: String,
    /// Such as `%1.%2)`, where `%1` is the number of the first level.
    pub template: String,
    pub start: u32,
}

pub type Levels = [Level; LEVELS];

/// The last number given on each level.
#[derive(Clone, Copy, Default)]
pub struct Counters([Option<u32>; LEVELS]);

impl Counters {
    /// Counts an item, and gives its label.
    pub fn next(&mut self, levels: &Levels, depth: usize, restart: Option<u32>) -> String {
        let depth = depth.min(LEVELS - 1);
        let level = &levels[depth];
        self.0[depth] = Some(restart.or(self.0[depth].map(|last| last.saturating_add(1))).unwrap_or(level.start));
        self.0[depth + 1..].fill(None);
        if level.numerals == "bullet" || level.template.len() > MAX_TEMPLATE_BYTES {
            return "-".into();
        }
        let mut label = level.template.clone();
        for (index, level) in levels.iter().enumerate().take(depth + 1).rev() {
            let number = *self.0[index].get_or_insert(level.start);
            label = label.replace(&format!("%{}", index + 1), &numeral(number, &level.numerals));
        }
        label.trim().into()
    }
}

fn numeral(number: u32, numerals: &str) -> String {
    let letter = |first: u8| char::from(first + ((number - 1) % 26) as u8).to_string().repeat(number.div_ceil(26) as _);
    match (numerals, number) {
        ("none" | "", _) => String::new(),
        ("lowerLetter" | "a", 1..=260) => letter(b'a'),
        ("upperLetter" | "A", 1..=260) => letter(b'A'),
        ("lowerRoman" | "i", 1..400) => roman(number).to_lowercase(),
        ("upperRoman" | "I", 1..400) => roman(number),
        ("decimalZero", _) => format!("{number:02}"),
        ("decimalEnclosedCircle", 1..=20) => char::from_u32(0x245F + number).into_iter().collect(),
        _ => number.to_string(),
    }
}

fn roman(number: u32) -> String {
    const ONES: [&str; 10] = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"];
    const TENS: [&str; 10] = ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"];
    let number = number as usize;
    ["C".repeat(number / 100).as_str(), TENS[number / 10 % 10], ONES[number % 10]].concat()
}
