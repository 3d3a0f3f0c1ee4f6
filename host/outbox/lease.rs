//! A locked file that stands for one attempt. The system unlocks it when its process dies.

use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::digest::random;
use crate::error::{Error, Result};
use crate::os::{ensure_folder, private_file};

const NAME_BYTES: usize = 12;

/// Each has a name of its own, so that no file is ever locked by two attempts in turn.
pub struct Lease {
    pub name: String,
    path: PathBuf,
    _locked: File,
}

impl Lease {
    pub fn take(folder: &Path) -> Result<Self> {
        ensure_folder(folder)?;
        loop {
            let name = hex::encode(random::<NAME_BYTES>()?);
            let path = folder.join(&name);
            let locked = private_file().create_new(true).open(&path).and_then(|file| file.lock().map(|()| file));
            let locked = locked.map_err(|error| Error::file("lock", &path, error))?;
            // A sweep may have taken it for abandoned just before it was locked.
            if path.exists() {
                return Ok(Self { _locked: locked, name, path });
            }
        }
    }

    /// Whether its holder is certainly gone. If so, its file is cleared away.
    pub fn is_abandoned(folder: &Path, name: &str) -> bool {
        let path = folder.join(name);
        match File::open(&path) {
            Ok(file) => file.try_lock_shared().map(|()| drop(std::fs::remove_file(&path))).is_ok(),
            Err(error) => error.kind() == ErrorKind::NotFound,
        }
    }

    /// Clears away those that no item names, as when a process was killed before it had claimed one.
    pub fn sweep(folder: &Path) {
        let names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        for name in names.filter_map(|name| name.into_string().ok()) {
            if hex::decode(&name).is_ok_and(|bytes| bytes.len() == NAME_BYTES) {
                Self::is_abandoned(folder, &name);
            }
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        drop(std::fs::remove_file(&self.path));
    }
}
