//! Settings: environment variables, over one `.env` file.

mod accounts;
mod env_edit;
mod env_file;
mod home;
mod keys;
mod settings;
mod variables;

pub use accounts::{AccountConfig, PluginConfig, find_accounts};
pub use env_edit::EnvEdit;
pub use home::{Home, Stamp, private_file, typed_path, write_private};
pub use keys::Keys;
pub use settings::{Settings, Source};
pub use variables::{Variables, is_secret_key};
