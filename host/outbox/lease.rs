//! A locked file that stands for one attempt. The system unlocks it when its process dies.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::config::{Home, private_file};
use crate::error::{Error, Result};
use crate::util::random;

/// Each has a name of its own, so that no file is ever locked by two attempts in turn.
pub struct Lease {
    pub name: String,
    path: PathBuf,
    _locked: File,
}

impl Lease {
    pub fn take(folder: &Path) -> Result<Self> {
        Home::ensure(folder)?;
        let name = hex::encode(random::<12>()?);
        let path = folder.join(&name);
        let locked = private_file().create_new(true).open(&path).and_then(|file| file.lock().map(|()| file));
        Ok(Self { _locked: locked.map_err(|error| Error::file("lock", &path, error))?, name, path })
    }

    /// Whether its holder is certainly gone. If so, its file is cleared away.
    pub fn is_abandoned(folder: &Path, name: &str) -> bool {
        let path = folder.join(name);
        match File::open(&path).map(|file| file.try_lock_shared()) {
            Ok(Ok(())) => drop(std::fs::remove_file(&path)),
            Ok(Err(TryLockError::WouldBlock | TryLockError::Error(_))) => return false,
            Err(error) => return error.kind() == ErrorKind::NotFound,
        }
        true
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        drop(std::fs::remove_file(&self.path));
    }
}
