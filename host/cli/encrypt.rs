//! `mailbay encrypt`

use super::terminal;
use crate::config::Settings;
use crate::error::Result;

pub fn run(settings: &Settings) -> Result<()> {
    let (keyring, algorithm) = (settings.keyring()?, settings.algorithm()?);
    terminal::print(keyring.seal(&terminal::read_secret("Secret")?, algorithm)?);
    Ok(())
}
