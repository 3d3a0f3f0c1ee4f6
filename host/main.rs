//! mailbay's host. `docs/architecture.md` maps the modules and what each may know.

mod agent;
mod app;
mod cli;
mod compose;
mod config;
mod decode;
mod error;
mod heavy;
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
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    return_large_blocks_when_freed();
    cli::main()
}

/// Once glibc has freed a large block, it keeps such blocks in each thread's arena, so a server would grow by
/// megabytes with every plugin that it loads. Naming its default threshold stops it from raising that.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn return_large_blocks_when_freed() {
    // SAFETY: it takes two integers, and no other thread has started yet.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10) };
}
