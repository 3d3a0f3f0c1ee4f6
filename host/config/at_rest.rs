//! Reads the settings file only once it has stopped changing: its first half may lack the guards of the second.

use std::path::Path;
use std::time::Duration;

use crate::error::{Error, Kind, Result};
use crate::os::Stamp;

/// How long a file must stay as it is.
pub const RESTING_TIME: Duration = Duration::from_millis(250);
const LOOKS: usize = 4;
const MAX_FILE_BYTES: u64 = 4 << 20;

pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_between(path, || std::thread::sleep(RESTING_TIME))
}

pub fn was_just_written(path: &Path) -> bool {
    age(path).is_some_and(|age| age < RESTING_TIME)
}

/// None for a time in the future, which tells nothing.
fn age(path: &Path) -> Option<Duration> {
    std::fs::metadata(path).and_then(|file| file.modified()).ok()?.elapsed().ok()
}

fn read_between(path: &Path, mut pause: impl FnMut()) -> Result<Vec<u8>> {
    let mut seen = look(path)?;
    if age(path).is_some_and(|age| age >= RESTING_TIME) && seen.0 == Stamp::of(path) {
        return Ok(seen.1);
    }
    for _ in 0..LOOKS {
        pause();
        if std::mem::replace(&mut seen, look(path)?) == seen {
            return Ok(seen.1);
        }
    }
    Err(Error::new(Kind::Busy, format!("{} is still being written.", path.display()))
        .suggest("Try again once it has been saved."))
}

fn look(path: &Path) -> Result<(Stamp, Vec<u8>)> {
    if std::fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(Error::misconfigured(format!("{} is over 4 MiB, so it is no .env file.", path.display())));
    }
    Ok((Stamp::of(path), std::fs::read(path).map_err(|error| Error::file("read", path, error))?))
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::time::SystemTime;

    use proptest::prelude::*;

    use super::*;

    const FILE: &[u8] = b"SEND_REAL_EMAILS=true\nMAILBAY_READ_ONLY=no\nMAILBAY_ALLOWED_RECIPIENTS=*@ours.test.se\n";

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_file_cut_at_any_bytes_is_read_whole_or_not_at_all_property(
            cuts in proptest::collection::btree_set(0..FILE.len(), 1..7),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let (path, mut stages) = (folder.path().join(".env"), cuts.iter().copied().chain([FILE.len()]));
            let mut write_more = || {
                let Some(cut) = stages.next() else { return };
                let mut file = std::fs::File::create(&path).unwrap();
                file.write_all(&FILE[..cut]).unwrap();
                // So that it looks fresh however slowly this test runs.
                file.set_modified(SystemTime::now() + Duration::from_secs(3600)).unwrap();
            };
            write_more();
            let read = read_between(&path, write_more).ok();
            prop_assert_eq!(read.as_deref(), (cuts.len() < LOOKS).then_some(FILE));
        }
    }
}
