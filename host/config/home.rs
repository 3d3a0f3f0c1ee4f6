//! `MAILBAY_HOME`: where everything is kept, readable by its owner only.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{Error, Result};
use crate::util::random;

#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
    /// Holds what calls change. The demo has its own, and shares the plugins and their cache.
    state: PathBuf,
}

impl Home {
    /// Never taken from a `.env` file, since it decides which file is read.
    pub fn locate() -> Result<Self> {
        let chosen = std::env::var_os("MAILBAY_HOME").filter(|path| !path.is_empty()).map(typed_path);
        let root =
            chosen.or_else(|| Some(default_root(cfg!(windows), &dirs::data_dir()?, &dirs::home_dir()?))).ok_or_else(
                || Error::misconfigured("This system has no data folder.").suggest("Set MAILBAY_HOME to a folder."),
            )?;
        let root = std::path::absolute(&root).map_err(|error| Error::file("find", &root, error))?;
        Ok(Self::at(root))
    }

    pub fn at(root: PathBuf) -> Self {
        Self { state: root.clone(), root }
    }

    #[must_use]
    pub fn for_demo(&self) -> Self {
        Self { root: self.root.clone(), state: self.root.join("demo") }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn env_file(&self) -> PathBuf {
        self.root.join(".env")
    }

    pub fn key_file(&self) -> PathBuf {
        self.root.join("encryption-key")
    }

    pub fn sign_ins(&self) -> PathBuf {
        self.root.join("sign-ins")
    }

    pub fn plugins(&self) -> PathBuf {
        self.root.join("plugins")
    }

    pub fn cache(&self) -> PathBuf {
        self.root.join("cache")
    }

    pub fn database(&self) -> PathBuf {
        self.state.join("mailbay.db")
    }

    pub fn configs(&self) -> PathBuf {
        self.state.join("config")
    }

    pub fn files(&self) -> PathBuf {
        self.state.join("files")
    }

    pub fn locks(&self) -> PathBuf {
        self.state.join("locks")
    }

    /// Blocks until no other process holds the lock of this name. Closing the file lets go of it.
    pub fn lock(&self, name: &str) -> Result<fs::File> {
        Self::ensure(&self.locks())?;
        let path = self.locks().join(name);
        let locked = private_file().open(&path).and_then(|file| file.lock().map(|()| file));
        locked.map_err(|error| Error::file("lock", &path, error))
    }

    /// Running servers watch this file, to hear of changes that they cannot see in a folder.
    pub fn change_marker(&self) -> PathBuf {
        self.plugins().join(".changed")
    }

    pub fn announce_change(&self) -> Result<()> {
        write_private(&self.change_marker(), &random::<8>()?)
    }

    /// Creates a folder, and its parents, for the owner alone.
    pub fn ensure(folder: &Path) -> Result<()> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder).map_err(|error| Error::file("create", folder, error))
    }
}

/// Claude Desktop's Windows package redirects `AppData`, so there it and a terminal would see different homes.
fn default_root(is_windows: bool, data: &Path, profile: &Path) -> PathBuf {
    let (in_data, in_profile) = (data.join("mailbay"), profile.join(".mailbay"));
    if is_windows && (in_profile.exists() || !in_data.exists()) { in_profile } else { in_data }
}

/// A path from a setting or a prompt. No shell has seen it, so a leading `~` is still there.
pub fn typed_path(typed: impl AsRef<Path>) -> PathBuf {
    let in_home = typed.as_ref().strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| typed.as_ref().into())
}

/// Opens a file for writing, creating it for the owner alone.
pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true);
    options
}

/// Replaces a file in one step, so that no reader sees half of it, and a power cut leaves the old or the new.
pub fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    Home::ensure(folder)?;
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path).map_err(|failure| failure.error)?;
        // The new name lasts only once its folder is synced. Windows cannot open a folder, and some disks refuse.
        drop(fs::File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    };
    write().map_err(|error: std::io::Error| Error::file("write", path, error))
}

/// Tells whether a file has changed, without reading it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp(Option<(u64, SystemTime, Option<SystemTime>)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(fs::metadata(path).ok().and_then(|file| Some((file.len(), file.modified().ok()?, file.created().ok()))))
    }
}

#[cfg(test)]
mod tests {
    use super::default_root;

    #[test]
    fn on_windows_a_new_home_is_in_the_profile_and_an_existing_one_is_kept() {
        let profile = tempfile::tempdir().unwrap();
        let (profile, data) = (profile.path(), &profile.path().join("AppData"));
        assert_eq!(default_root(false, data, profile), data.join("mailbay"));
        assert_eq!(default_root(true, data, profile), profile.join(".mailbay"));
        std::fs::create_dir_all(data.join("mailbay")).unwrap();
        assert_eq!(default_root(true, data, profile), data.join("mailbay"));
    }
}
