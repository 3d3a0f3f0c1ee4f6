//! The owner's files. They are read on every call, so that a change counts at once, and parsed when they differ.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mailbay_sdk::{Error, Result, host};
use xxhash_rust::xxh64::xxh64;

use crate::answers;
use crate::business::{self, Business};
use crate::catalog::{self, Catalog};

const MAX_FILE_BYTES: usize = 1 << 20;

/// With the stamp of the bytes that it was parsed from.
type Parsed<T> = RefCell<Option<(u64, Rc<T>)>>;

thread_local! {
    static HAS_ANSWERS: Cell<bool> = const { Cell::new(false) };
    static BUSINESS: Parsed<Business> = const { RefCell::new(None) };
    static CATALOG: Parsed<Catalog> = const { RefCell::new(None) };
}

pub fn business() -> Result<Rc<Business>> {
    let has_answers = answers::exist();
    if HAS_ANSWERS.replace(has_answers) != has_answers {
        BUSINESS.take();
    }
    BUSINESS.with(|parsed| {
        load(business::FILE, parsed, |text| {
            // How a catalogue reads depends on the currency and the synonyms.
            CATALOG.take();
            let mut business = Business::parse(text)?;
            if has_answers {
                business.add_question_category();
            }
            Ok(business)
        })
    })
}

pub fn catalog(business: &Business) -> Result<Rc<Catalog>> {
    CATALOG.with(|parsed| load(catalog::FILE, parsed, |text| Catalog::open(text, stamp(text.as_bytes()), business)))
}

fn load<T>(file: &str, parsed: &Parsed<T>, parse: impl FnOnce(&str) -> Result<T, Mistake>) -> Result<Rc<T>> {
    let bytes = host::read_config(file)?.ok_or_else(|| {
        Error::misconfigured(format!("{file} is missing.")).suggest("Run `mailbay agent init` to write a sample.")
    })?;
    // A catalogue may be as large as the host allows.
    if bytes.len() > MAX_FILE_BYTES && file != catalog::FILE {
        return Err(Error::misconfigured(format!("{file} is larger than 1 MiB.")).suggest("Shorten it."));
    }
    let stamp = stamp(&bytes);
    if let Some((known, value)) = &*parsed.borrow()
        && *known == stamp
    {
        return Ok(Rc::clone(value));
    }
    let text = str::from_utf8(&bytes).map_err(|error| {
        let cause = "this is not UTF-8 text; save the file as UTF-8 (in a spreadsheet: \"CSV UTF-8\")";
        Mistake::at(error.valid_up_to(), cause).report(file, &bytes)
    })?;
    let value = Rc::new(parse(text).map_err(|mistake| mistake.report(file, &bytes))?);
    parsed.replace(Some((stamp, Rc::clone(&value))));
    Ok(value)
}

fn stamp(bytes: &[u8]) -> u64 {
    xxh64(bytes, 0)
}

/// Something wrong in one of the owner's files.
#[derive(Debug)]
pub struct Mistake {
    pub offset: usize,
    pub cause: String,
}

impl Mistake {
    pub fn at(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }

    pub fn report(self, file: &str, content: &[u8]) -> Error {
        let before = content.get(..self.offset).unwrap_or(content);
        let count = |ending: u8| before.iter().filter(|&&byte| byte == ending).count();
        let line = count(b'\n').max(count(b'\r')) + 1;
        Error::misconfigured(format!("{file}, line {line}: {}.", self.cause.trim_end_matches('.')))
            .suggest(format!("Correct config/triage/{file} in mailbay's home folder. No restart is needed."))
    }
}
