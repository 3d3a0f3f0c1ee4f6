//! Runs plugins in their sandbox. Only this module knows wasmtime.

pub mod abi;
mod bindings;
mod cache;
mod calls;
mod engine;
mod imports;
mod instance;
mod plugin;
mod pool;
mod powers;

pub use engine::Engine;
pub use plugin::{Ability, MAX_PLUGIN_BYTES, Plugin};
pub use pool::Pool;
pub use powers::{Belongings, Call, Powers};
