//! Follows the settings file. While it cannot be used, the last good settings serve, and their guards are shut.

use std::sync::Arc;

use crate::config::{Doubt, RESTING_TIME, Settings, Source, was_just_written};
use crate::error::{Error, Kind, Result};
use crate::os::Stamp;

pub struct Following {
    source: Source,
    good: Arc<Settings>,
    /// Of the `.env` file and the change marker, before they were last read.
    stamps: [Stamp; 2],
    /// Why the file as it stands is not in use.
    refusal: Option<Error>,
}

impl Following {
    pub fn new(source: Source, settings: Arc<Settings>) -> Self {
        // The file may have changed since it was loaded, so its stamp is the one from then.
        let stamps = [settings.stamp.clone(), Stamp::of(&settings.home.change_marker())];
        Self { source, good: settings, stamps, refusal: None }
    }

    /// The settings to use from now on, if they or the grants may have changed.
    pub async fn changed(&mut self) -> Option<Arc<Settings>> {
        let file = self.source.file(&self.good.home);
        let stamps = [Stamp::of(&file), Stamp::of(&self.good.home.change_marker())];
        let is_same = stamps == self.stamps;
        // One call has waited for the writer in vain. The others need not.
        let was_busy = self.refusal.as_ref().is_some_and(|error| error.kind == Kind::Busy);
        if (is_same && self.refusal.is_none()) || (was_busy && was_just_written(&file)) {
            return None;
        }
        if stamps[0] != self.stamps[0] && !self.good.env_file.exists() {
            // Some editors remove a file before they write it anew.
            tokio::time::sleep(RESTING_TIME).await;
        }
        let loaded = self.load().await;
        self.stamps = stamps;
        let error = match loaded {
            Ok(settings) => {
                (self.good, self.refusal) = (Arc::new(settings), None);
                return Some(self.good.clone());
            }
            Err(error) => error,
        };
        let doubt = Doubt::of_refused_file(&error);
        let was_known = self.refusal.replace(error).is_some_and(|earlier| Doubt::of_refused_file(&earlier) == doubt);
        (!(is_same && was_known)).then(|| Arc::new(self.good.doubted(doubt)))
    }

    async fn load(&self) -> Result<Settings> {
        let source = self.source.clone();
        let settings = tokio::task::spawn_blocking(move || source.load()).await??;
        if settings.demo != self.good.demo {
            return Err(Error::misconfigured("Restart mailbay to switch between the demo and real accounts."));
        }
        Ok(settings)
    }
}
