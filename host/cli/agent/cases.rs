//! `mailbay agent cases` and `close`

use super::Shop;
use crate::error::{Error, Result};

pub async fn list(_: &Shop) -> Result<()> {
    Err(Error::other("Not written yet."))
}

pub async fn close(_: &Shop, _: &str) -> Result<()> {
    Err(Error::other("Not written yet."))
}
