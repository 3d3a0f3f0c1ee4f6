//! When a mailbox was last known to have changed, for every process that reads its mirror.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::os::{MirrorPaths, private_file};

pub struct ChangeMarker(pub MirrorPaths);

/// Notes a change when it is dropped, however the call that made the change has ended.
pub struct Changing<'a>(&'a ChangeMarker);

impl ChangeMarker {
    pub fn changing(&self) -> Changing<'_> {
        Changing(self)
    }

    pub fn note(&self) {
        if self.0.database.exists()
            && let Err(error) =
                private_file().open(&self.0.changed).and_then(|file| file.set_modified(SystemTime::now()))
        {
            tracing::warn!("The mirror may lag for some minutes: cannot write {}: {error}.", self.0.changed.display());
        }
    }

    /// In milliseconds since 1970; 0 if never.
    pub fn time(&self) -> i64 {
        let time = self.0.changed.metadata().and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
        // After the clock has been put back, it would otherwise void every check until that time comes again.
        if time > SystemTime::now() {
            self.note();
        }
        time.min(SystemTime::now()).duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
    }
}

impl Drop for Changing<'_> {
    fn drop(&mut self) {
        self.0.note();
    }
}
