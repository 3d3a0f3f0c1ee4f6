//! mailbay's host. `docs/architecture.md` maps the modules and what each may know.

mod agent;
mod app;
mod cli;
mod compose;
mod config;
mod decode;
mod error;
mod logging;
mod mail;
mod mcp;
mod model;
mod net;
mod outbox;
mod plugins;
mod runtime;
mod secrets;
mod setup;
mod shutdown;
mod store;
mod tools;
mod util;

fn main() -> std::process::ExitCode {
    cli::main()
}
