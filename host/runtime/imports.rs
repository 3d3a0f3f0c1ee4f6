//! The imports that every plugin has; the others are in `powers`. A refusal is a value; only a broken plugin traps.

use std::io::ErrorKind;

use tokio::fs::File;
use tokio::io::AsyncReadExt;
use tokio::time::Instant;

use super::instance::State;
use crate::abi::bindings::mailbay::plugin::{cache, host, messages, store, types};
use crate::abi::note;
use crate::error::Error;
use crate::os::is_plain_file_name;
use crate::store::Entries;

const MAX_LOG_LINES_PER_CALL: usize = 1000;
const MAX_CONFIG_FILE_BYTES: u64 = 16 << 20;

pub(super) type Answer<T> = Result<T, types::Error>;

impl types::Host for State {}
impl messages::Host for State {}

impl host::Host for State {
    async fn log(&mut self, level: host::Level, message: String) {
        self.lines_logged += 1;
        if self.lines_logged > MAX_LOG_LINES_PER_CALL || self.belongings.are_none() {
            return;
        }
        let (plugin, account) = (&self.belongings.plugin, self.belongings.account.as_deref());
        let message = note(&message).replace('\n', " ");
        match level {
            host::Level::Error => tracing::error!(plugin, account, "{message}"),
            host::Level::Warn => tracing::warn!(plugin, account, "{message}"),
            host::Level::Info => tracing::info!(plugin, account, "{message}"),
            host::Level::Debug => tracing::debug!(plugin, account, "{message}"),
        }
    }

    async fn setting(&mut self, key: String) -> Option<String> {
        self.belongings.settings.get(&key).cloned()
    }

    async fn read_config(&mut self, file_name: String) -> Answer<Option<Vec<u8>>> {
        let folder = self.belongings.config_folder.as_ref().filter(|_| is_plain_file_name(&file_name));
        let path = folder.ok_or_else(|| Error::denied("A plugin can read only the files in its own config folder."))?;
        let path = path.join(file_name);
        let mut bytes = Vec::new();
        let read = async { File::open(&path).await?.take(MAX_CONFIG_FILE_BYTES + 1).read_to_end(&mut bytes).await };
        match read.await {
            Ok(length) if length as u64 > MAX_CONFIG_FILE_BYTES => {
                Err(Error::misconfigured(format!("{} is over the limit of 16 MiB.", path.display())).into())
            }
            Ok(_) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::file("read", &path, error).into()),
        }
    }

    async fn time_left(&mut self) -> u64 {
        self.call.deadline.duration_since(Instant::now()).as_millis().try_into().unwrap_or(u64::MAX)
    }
}

impl store::Host for State {
    async fn get(&mut self, key: String) -> Answer<Option<Vec<u8>>> {
        Ok(self.entries()?.get(key).await?)
    }

    async fn set(&mut self, key: String, value: Vec<u8>, about: Option<String>) -> Answer<()> {
        Ok(self.entries()?.replace(key, Some(value), about, |_| true).await.map(drop)?)
    }

    async fn swap(
        &mut self,
        key: String,
        expected: Option<Vec<u8>>,
        value: Option<Vec<u8>>,
        about: Option<String>,
    ) -> Answer<bool> {
        Ok(self.entries()?.replace(key, value, about, move |present| present == expected).await?)
    }

    async fn delete(&mut self, key: String) -> Answer<()> {
        Ok(self.entries()?.replace(key, None, None, |_| true).await.map(drop)?)
    }

    async fn scan(&mut self, prefix: String, after: Option<String>, limit: u32) -> Answer<Vec<(String, Vec<u8>)>> {
        Ok(self.entries()?.scan(prefix, after, limit).await?)
    }
}

impl cache::Host for State {
    async fn get(&mut self, key: String) -> Option<Vec<u8>> {
        self.belongings.cache.lock().get(&key)
    }

    async fn set(&mut self, key: String, value: Vec<u8>) {
        if !self.belongings.are_none() {
            self.belongings.cache.lock().set(key, value);
        }
    }
}

impl State {
    fn entries(&self) -> Result<Entries, Error> {
        self.belongings
            .entries
            .clone()
            .ok_or_else(|| Error::denied("There is no store for an extractor, or during `describe`."))
    }
}
