//! Reads Word, Excel, PowerPoint and OpenDocument files.

use mailbay_sdk::extractor::{Extractor, File, Format, Output};
use mailbay_sdk::{Error, Manifest, Result, export_extractor, manifest};

export_extractor!(Office);

pub struct Office;

impl Extractor for Office {
    fn describe() -> Manifest {
        manifest!("office")
    }

    fn formats() -> Vec<Format> {
        vec![
            Format::new(
                &["application/vnd.openxmlformats-officedocument.wordprocessingml.document"],
                &["docx", "docm"],
            ),
            Format::new(&["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"], &["xlsx", "xlsm"]),
            Format::new(&["application/vnd.ms-excel"], &["xls"]),
            Format::new(&["application/vnd.openxmlformats-officedocument.presentationml.presentation"], &["pptx"]),
            Format::new(&["application/vnd.oasis.opendocument.text"], &["odt"]),
            Format::new(&["application/vnd.oasis.opendocument.spreadsheet"], &["ods"]),
        ]
    }

    fn read(_file: File, _output: &mut Output) -> Result<()> {
        Err(Error::unsupported("Not written yet."))
    }
}
