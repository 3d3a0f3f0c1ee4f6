//! A workbook's number formats, by the index of a cell's style.

use std::collections::BTreeMap;

use mailbay_sdk::Result;
use ssfmt::DateSystem;

use super::code::{Code, general};
use crate::job::Job;

/// Excel allows 255 characters.
const MAX_CODE_BYTES: usize = 1024;

#[derive(Default)]
pub struct Formats {
    pub dates: DateSystem,
    codes: BTreeMap<u32, Option<Code>>,
    /// The format's id for each style.
    styles: Vec<u32>,
}

impl Formats {
    pub fn define(&mut self, id: u32, code: &str, job: &Job) -> Result<()> {
        job.hold(1024 + 128 * code.len().min(MAX_CODE_BYTES))?;
        self.codes.insert(id, (code.len() <= MAX_CODE_BYTES).then(|| Code::parse(code)));
        Ok(())
    }

    pub fn add_style(&mut self, id: u32, job: &Job) -> Result<()> {
        if !self.codes.contains_key(&id)
            && let Some(code) = built_in(id)
        {
            self.define(id, code, job)?;
        }
        self.styles.push(id);
        job.hold(size_of::<u32>())
    }

    /// `None` if the format hides it.
    pub fn number(&self, style: usize, value: f64) -> Option<String> {
        self.code(style).map_or_else(|| Some(general(value)), |code| code.number(value, self.dates))
    }

    /// `None` if the format hides it.
    pub fn text(&self, style: usize, text: &str) -> Option<String> {
        match self.code(style) {
            Some(code) if !text.is_empty() => code.text(text),
            _ => Some(text.into()),
        }
    }

    fn code(&self, style: usize) -> Option<&Code> {
        self.codes.get(self.styles.get(style)?)?.as_ref()
    }
}

/// Where a format follows the reader's own country, dates are as in ISO 8601 and money has no symbol.
fn built_in(id: u32) -> Option<&'static str> {
    Some(match id {
        5 | 6 | 41 | 42 => "#,##0",
        7 | 8 | 43 | 44 => "#,##0.00",
        14 => "yyyy-mm-dd",
        22 => "yyyy-mm-dd h:mm",
        27 | 36 | 50 | 57 => "[$-411]ge.m.d",
        28 | 29 | 51 | 54 | 58 => "[$-411]ggge年m月d日",
        30 => "m/d/yy",
        31 => "yyyy年m月d日",
        32 => "h時mm分",
        33 => "h時mm分ss秒",
        34 | 52 | 55 => "yyyy年m月",
        35 | 53 | 56 => "m月d日",
        47 => "mm:ss.0",
        _ => return ssfmt::format_code_from_id(id),
    })
}
