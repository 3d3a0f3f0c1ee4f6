//! Unpacks ZIP files and Outlook's winmail.dat.

use mailbay_sdk::extractor::{Extractor, File, Format, Output};
use mailbay_sdk::{Error, Manifest, Result, export_extractor, manifest};

export_extractor!(Archive);

pub struct Archive;

impl Extractor for Archive {
    fn describe() -> Manifest {
        manifest!("archive")
    }

    fn formats() -> Vec<Format> {
        vec![
            Format::new(&["application/zip", "application/x-zip-compressed", "application/x-zip"], &["zip"]),
            Format::new(&["application/ms-tnef", "application/vnd.ms-tnef"], &["winmail.dat", "tnef"]).wrapper(),
        ]
    }

    fn read(_file: File, _output: &mut Output) -> Result<()> {
        Err(Error::unsupported("Not written yet."))
    }
}
