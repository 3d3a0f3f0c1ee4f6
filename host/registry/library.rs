//! The plugins at hand: the embedded ones, and the files in the plugins folder as they are now.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::manifest;
use crate::error::{Error, Result};
use crate::os::{Home, Stamp};
use crate::runtime::{Engine, MAX_PLUGIN_BYTES, Plugin};

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub struct Library {
    engine: Arc<Engine>,
    folder: PathBuf,
    embedded: Vec<Found>,
    files: Mutex<BTreeMap<PathBuf, File>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Embedded,
    File(PathBuf),
}

#[derive(Clone)]
pub struct Found {
    pub source: Source,
    /// What to call it if it does not load.
    pub label: String,
    pub plugin: Result<Arc<Plugin>>,
}

struct File {
    stamp: Stamp,
    /// The latest outcome. It stays while a newer version is being compiled.
    loaded: Option<Result<Arc<Plugin>>>,
}

impl Library {
    pub async fn new(home: &Home) -> Self {
        let engine = Arc::new(Engine::new(home));
        // One at a time, and the largest while nothing else is in memory: compiling one already uses
        // every core, and takes tens of megabytes.
        let (mut bundled, mut embedded) = (EMBEDDED.to_vec(), Vec::new());
        bundled.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
        for (name, bytes) in bundled {
            let plugin = load(engine.clone(), bytes.into()).await;
            embedded.push(Found { source: Source::Embedded, label: name.into(), plugin });
        }
        embedded.sort_by(|a, b| a.label.cmp(&b.label));
        Self { engine, folder: home.plugins(), embedded, files: Mutex::default() }
    }

    pub fn is_built_in(name: &str) -> bool {
        EMBEDDED.iter().any(|(built_in, _)| *built_in == name)
    }

    /// The embedded plugins, then the files in order of name.
    pub fn found(&self) -> Vec<Found> {
        let files = self.files.lock();
        let files = files.iter().filter_map(|(path, file)| {
            let label = path.file_stem()?.to_string_lossy().into_owned();
            Some(Found { source: Source::File(path.clone()), label, plugin: file.loaded.clone()? })
        });
        self.embedded.iter().cloned().chain(files).collect()
    }

    /// Forgets the files that are gone, and gives those that are new or changed, for [`reload`](Self::reload).
    pub fn scan(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_wasm = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wasm"));
        let mut present: Vec<_> = entries.filter(is_wasm).collect();
        let mut files = self.files.lock();
        files.retain(|path, _| present.contains(path));
        present.retain(|path| {
            let stamp = Stamp::of(path);
            let known = files.remove(path);
            let changed = known.as_ref().is_none_or(|file| file.stamp != stamp);
            files.insert(path.clone(), File { stamp, loaded: known.and_then(|file| file.loaded) });
            changed
        });
        present
    }

    pub async fn reload(&self, path: &Path) {
        let stamp = Stamp::of(path);
        let loaded = self.load_file(path).await;
        // If the file has changed meanwhile, another reload is on its way.
        if let Some(file) = self.files.lock().get_mut(path).filter(|file| file.stamp == stamp) {
            file.loaded = Some(loaded);
        }
    }

    /// Loads any file, without adding it to the library.
    pub async fn load_file(&self, path: &Path) -> Result<Arc<Plugin>> {
        let file = std::fs::metadata(path).map_err(|error| Error::file("read", path, error))?;
        if !file.is_file() || file.len() > MAX_PLUGIN_BYTES {
            return Err(Error::other("A plugin must be a file of at most 64 MiB, and this is too large or no file."));
        }
        let bytes = tokio::fs::read(path).await.map_err(|error| Error::file("read", path, error))?;
        load(self.engine.clone(), bytes.into()).await
    }
}

async fn load(engine: Arc<Engine>, bytes: Cow<'static, [u8]>) -> Result<Arc<Plugin>> {
    let plugin = Plugin::load(engine, bytes).await?;
    manifest::check(&plugin).map(|()| Arc::new(plugin))
}
