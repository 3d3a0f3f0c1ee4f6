//! Settings: environment variables, over one `.env` file.

mod accounts;
mod env_file;
mod home;
mod settings;
mod variables;

pub use accounts::{AccountConfig, PluginConfig, find_accounts};
pub use home::{Home, Stamp, private_file, write_private};
pub use settings::{Settings, Source};
pub use variables::{Variables, is_secret_key};
