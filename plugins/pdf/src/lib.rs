//! Reads the text of PDF files.

use mailbay_sdk::extractor::{Extractor, File, Format, Output};
use mailbay_sdk::{Error, Manifest, Result, export_extractor, manifest};

export_extractor!(Pdf);

pub struct Pdf;

impl Extractor for Pdf {
    fn describe() -> Manifest {
        manifest!("pdf")
    }

    fn formats() -> Vec<Format> {
        vec![Format::new(&["application/pdf", "application/x-pdf"], &["pdf"])]
    }

    fn read(_file: File, _output: &mut Output) -> Result<()> {
        Err(Error::unsupported("Not written yet."))
    }
}
