//! `mailbay encrypt`

use super::terminal;
use crate::config::Settings;
use crate::error::Result;
use crate::secrets::{Algorithm, Keyring};

pub fn run(settings: &Settings) -> Result<()> {
    let (keyring, algorithm) = (Keyring::new(settings)?, Algorithm::configured(settings)?);
    terminal::print(keyring.seal(&terminal::read_secret("Secret")?, algorithm)?);
    Ok(())
}
