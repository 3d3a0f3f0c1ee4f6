//! Where settings come from: the environment, and which `.env` file.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::names::{is_account, is_ours_alone, is_secret_key};
use super::{Settings, Variables, at_rest, env_file};
use crate::error::Result;
use crate::os::{Home, Stamp};

static OF_PROCESS: OnceLock<Source> = OnceLock::new();

/// What the command line says about it.
#[derive(Clone, Default)]
pub struct Source {
    pub env_file: Option<PathBuf>,
    pub demo: bool,
    /// For commands that change accounts: the file need not exist yet, and `USE_GMAIL=false` brings no demo.
    pub for_editing: bool,
}

impl Source {
    /// Makes it the one that [`of_process`](Self::of_process) gives.
    pub fn adopt(self) -> Self {
        OF_PROCESS.get_or_init(|| self).clone()
    }

    pub fn of_process() -> Self {
        OF_PROCESS.get().cloned().unwrap_or_default()
    }

    /// Blocks for up to a second if the file has just been written.
    pub fn load(&self) -> Result<Settings> {
        let home = Home::locate()?;
        let mut variables = Variables::from_environment();
        let (env_file, passed_over) = self.choose_file(&home, &variables);
        if passed_over {
            variables.warnings.push(
                "./.env is not read, since the environment holds an account or a secret. To use it, pass --env-file .env"
                    .into(),
            );
        }
        let stamp = Stamp::of(&env_file);
        // A file that cannot be looked at may well exist, and hold guards.
        if (self.env_file.is_some() && !self.for_editing) || env_file.try_exists().unwrap_or(true) {
            variables.add_file(&env_file, &at_rest::read(&env_file)?);
        }
        let falls_back = variables.flag("USE_GMAIL")? == Some(false) && !variables.names().any(is_account);
        let demo = self.demo || (falls_back && !self.for_editing);
        Ok(Settings { stamp, ..Settings::new(variables, home, env_file, demo)? })
    }

    /// The file that [`load`](Self::load) would read now.
    pub fn file(&self, home: &Home) -> PathBuf {
        self.choose_file(home, &Variables::from_environment()).0
    }

    /// Also tells whether `./.env` was passed over: a folder opened in an editor must not redirect our secrets.
    fn choose_file(&self, home: &Home, environment: &Variables) -> (PathBuf, bool) {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or_else(|_| path.into());
        let local = Path::new(".env");
        match &self.env_file {
            Some(path) => (absolute(path), false),
            None if home.env_file().exists() || !local.is_file() => (home.env_file(), false),
            None if environment.names().any(|name| is_account(name) || is_secret_key(name)) => (home.env_file(), true),
            None if self.for_editing && !holds_our_settings(local) => (home.env_file(), false),
            None => (absolute(local), false),
        }
    }
}

fn holds_our_settings(path: &Path) -> bool {
    let is_ours = |line: &env_file::Line| line.name.as_deref().is_some_and(is_ours_alone);
    at_rest::read(path).is_ok_and(|bytes| env_file::parse(&bytes).iter().any(is_ours))
}
