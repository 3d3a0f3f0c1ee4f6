//! Reads the text of PDF files.

mod annotations;
mod characters;
mod columns;
mod content;
mod fonts;
mod layout;
mod omissions;
mod pieces;
mod sheet;
mod streams;

use hayro_syntax::object::Dict;
use hayro_syntax::{DecryptionError, LoadPdfError, Pdf as Document};
use mailbay_sdk::extractor::{Extractor, File, Format, Output, damaged, locked};
use mailbay_sdk::{Error, Manifest, Result, export_extractor, manifest};
use memchr::memmem;

use crate::content::Reader;
use crate::omissions::{Omission, Omissions};

export_extractor!(Pdf);

/// Each of them takes all the work that a page may take.
const MOST_OVERSIZED_PAGES: usize = 3;
/// How far from each end of the file its marker may lie.
const MARKER_REACH: usize = 4096;

pub struct Pdf;

impl Extractor for Pdf {
    fn describe() -> Manifest {
        manifest!("pdf")
    }

    fn formats() -> Vec<Format> {
        vec![Format::new(&["application/pdf", "application/x-pdf"], &["pdf"])]
    }

    fn read(file: File, output: &mut Output) -> Result<()> {
        if memmem::find(&file.bytes[..file.bytes.len().min(MARKER_REACH)], b"%PDF-").is_none() {
            return Err(damaged("it is not a PDF"));
        }
        let flaw = is_cut_short(&file.bytes).then_some("it is cut short");
        let document = Document::new(file.bytes).map_err(|error| match error {
            LoadPdfError::Decryption(DecryptionError::PasswordProtected) => locked(),
            LoadPdfError::Decryption(DecryptionError::UnsupportedAlgorithm) => {
                Error::unsupported("The file is locked with a certificate, or in another way that is not known.")
            }
            _ => damaged(flaw.unwrap_or("its pages cannot be found")),
        })?;
        let flaw = flaw.or_else(|| lacks_pages(&document).then_some("some of its pages cannot be found"));

        let (mut reader, mut omissions, mut has_text) = (Reader::default(), Omissions::default(), false);
        for (number, page) in (1..).zip(document.pages().iter()) {
            if output.should_stop() {
                break;
            }
            if omissions.count(Omission::Oversized) == MOST_OVERSIZED_PAGES {
                output.warn(format!("Too many pages are over the limit of size, so reading stopped at page {number}."));
                break;
            }
            let mut sheet = reader.read(page);
            omissions.add(number, sheet.finish());
            if sheet.has_text() {
                output.write(if has_text { "\n" } else { "" });
                output.write(&layout::text_of(sheet));
                has_text = true;
            }
        }
        if has_text || output.should_stop() {
            omissions.warnings().for_each(|warning| output.warn(warning));
        } else if flaw.is_none() {
            return Err(omissions.why_no_text());
        }
        flaw.map_or(Ok(()), |flaw| Err(damaged(flaw)))
    }
}

fn is_cut_short(bytes: &[u8]) -> bool {
    let end = bytes.iter().rposition(u8::is_ascii_graphic).map_or(0, |last| last + 1);
    let tail = &bytes[end.saturating_sub(MARKER_REACH)..end];
    // An object after the last marker is the start of a part that never ends.
    memmem::rfind(tail, b"%%EOF").is_none_or(|marker| memmem::find(&tail[marker..], b" obj").is_some())
}

fn lacks_pages(document: &Document) -> bool {
    let catalog = document.xref().get::<Dict>(document.xref().root_id());
    let stated = catalog.and_then(|catalog| catalog.get::<Dict>("Pages")?.get::<usize>("Count"));
    document.pages().len() < stated.unwrap_or(1)
}
