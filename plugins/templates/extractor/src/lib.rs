use mailbay_sdk::extractor::{Extractor, File, Format, Output, damaged};
use mailbay_sdk::{Manifest, Result, export_extractor, manifest};

export_extractor!(Notes);

/// Reads an invented format: lines of UTF-8, where one that starts with `#` is hidden from the reader.
pub struct Notes;

impl Extractor for Notes {
    fn describe() -> Manifest {
        manifest!("myplugin")
    }

    fn formats() -> Vec<Format> {
        vec![Format::new(&["application/x-myplugin"], &["myplugin"])]
    }

    fn read(file: File, output: &mut Output) -> Result<()> {
        for line in str::from_utf8(&file.bytes).map_err(damaged)?.lines() {
            if output.should_stop() {
                break;
            } else if line.starts_with('#') {
                output.warn("Hidden lines were left out.");
            } else {
                output.write_line(line);
            }
        }
        Ok(())
    }
}
