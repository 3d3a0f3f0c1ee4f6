//! `mailbay agent correct`

use super::Shop;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Arguments {}

pub async fn run(_: &Shop, _: Arguments) -> Result<()> {
    Err(Error::other("Not written yet."))
}
