//! Unpacks ZIP files and Outlook's winmail.dat.

mod tnef;
mod zipped;

use mailbay_sdk::extractor::{Extractor, File, Format, Output};
use mailbay_sdk::{Manifest, Result, export_extractor, manifest};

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

    fn read(file: File, output: &mut Output) -> Result<()> {
        if tnef::is_tnef(&file.bytes) { tnef::read(&file.bytes, output) } else { zipped::read(&file.bytes, output) }
    }
}

#[cfg(test)]
mod tests {
    use mailbay_sdk::extractor::{Limits, read};
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const SAMPLES: [&[u8]; 3] = [
        include_bytes!("../../../tests/extracting/files/archive-mac.zip"),
        include_bytes!("../../../tests/extracting/files/archive-unicode.tnef"),
        include_bytes!("../../../tests/extracting/files/archive-japanese.tnef"),
    ];

    #[test]
    fn a_changed_file_gives_something_or_says_why_not() {
        let config = Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::with_cases(2_000) };
        proptest!(config, |(sample in 0..SAMPLES.len(), changes: [(Index, u8); 3])| {
            let mut bytes = SAMPLES[sample].to_vec();
            for (place, byte) in changes {
                *place.get_mut(&mut bytes) = byte;
            }
            if let Ok(reading) = read::<Archive>(File::new("", bytes), Limits::default()) {
                prop_assert!(reading.files.len() + reading.text.len() + reading.warnings.len() > 0);
            }
        });
    }
}
