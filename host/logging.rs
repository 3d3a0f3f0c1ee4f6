//! The log goes to stderr, and to `MAILBAY_LOG_FILE` if that is set.

use std::sync::Mutex;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::{Settings, private_file};
use crate::error::{Error, Result};

pub fn start(settings: &Settings) -> Result<()> {
    let file = settings.log_file.as_ref().map(|path| {
        private_file().append(true).open(path).map_err(|error| Error::file("open MAILBAY_LOG_FILE", path, error))
    });

    let to_file =
        file.transpose()?.map(|file| tracing_subscriber::fmt::layer().with_target(false).with_writer(Mutex::new(file)));
    let to_stderr = tracing_subscriber::fmt::layer().with_target(false).with_writer(std::io::stderr);
    // Libraries log whole requests, which hold mail and tokens, so only our own lines pass.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), settings.log_level);
    tracing_subscriber::registry().with(to_file).with(to_stderr).with(ours).init();
    Ok(())
}
