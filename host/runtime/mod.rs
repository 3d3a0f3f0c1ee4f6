//! Runs plugins in their sandbox. Beside the glue that `abi` generates, only this module knows wasmtime.

mod belongings;
mod cache;
mod calls;
mod code;
mod disk_cache;
mod engine;
mod imports;
mod instance;
mod json;
mod plugin;
mod pool;
pub mod powers;

pub use belongings::Belongings;
pub use engine::Engine;
pub use json::check_json;
pub use plugin::{Ability, MAX_PLUGIN_BYTES, Plugin, Role};
pub use pool::Pool;
pub use powers::{Call, Powers};
