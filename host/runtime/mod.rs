//! Runs plugins in their sandbox. Only this module knows wasmtime.

pub mod abi;
mod bindings;
mod cache;
mod calls;
mod disk_cache;
mod engine;
mod imports;
mod instance;
mod json;
mod plugin;
mod pool;
mod powers;

pub use engine::Engine;
pub use json::check_json;
pub use plugin::{Ability, MAX_PLUGIN_BYTES, Plugin};
pub use pool::Pool;
pub use powers::{Belongings, Call, Powers};
