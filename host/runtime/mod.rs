pub mod abi;
mod bindings;
