//! The log goes to stderr, and to `MAILBAY_LOG_FILE` if that is set.

mod queue;

use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use queue::Queue;
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::config::Settings;
use crate::error::{Error, Result};
use crate::os::private_file;

/// The target of a line that repeats an error which the caller gets too.
pub const REPEATED_ERROR: &str = concat!(env!("CARGO_CRATE_NAME"), "::repeated_error");

static QUEUES: Mutex<Vec<Arc<Queue>>> = Mutex::new(Vec::new());

/// A command that does not run on has output of its own, so by default its stderr gets only warnings.
pub fn start(settings: &Settings, runs_on: bool) -> Result<()> {
    crate::shutdown::before_interrupted_exit(flush);
    // Libraries log whole requests, which hold mail and tokens, so only our own lines pass.
    let ours = |level: Level| Targets::new().with_target(env!("CARGO_CRATE_NAME"), level);
    let shown = if runs_on || settings.variables.text("MAILBAY_LOG")?.is_some() {
        ours(settings.log_level)
    } else {
        ours(Level::WARN).with_target(REPEATED_ERROR, LevelFilter::OFF)
    };
    let file = settings.log_file.as_ref().map(|path| {
        queued(
            private_file()
                .append(true)
                .open(path)
                .map_err(|error| Error::file("open MAILBAY_LOG_FILE", path, error))?,
        )
    });

    let to_file = file.transpose()?.map(|file| {
        tracing_subscriber::fmt::layer().with_target(false).with_writer(file).with_filter(ours(settings.log_level))
    });
    let stderr = queued(std::io::stderr())?;
    let to_stderr = tracing_subscriber::fmt::layer().with_target(false).with_writer(stderr).with_filter(shown);
    tracing_subscriber::registry().with(to_file).with(to_stderr).with(ours(settings.log_level)).init();
    Ok(())
}

/// Call before the process exits.
pub fn flush() {
    QUEUES.lock().iter().for_each(|queue| queue.drain());
}

fn queued(destination: impl Write + Send + 'static) -> Result<Arc<Queue>> {
    let queue = Queue::to(destination).map_err(|error| Error::other(format!("Cannot start the log: {error}.")))?;
    QUEUES.lock().push(queue.clone());
    Ok(queue)
}
