//! The identities that an account sends under.

use mailbay_sdk::provider::{Alias, Aliases};
use mailbay_sdk::{Error, Result};
use serde::Deserialize;
use serde_json::json;

use crate::Jmap;
use crate::api::Found;

#[derive(Deserialize)]
pub struct Identity {
    id: String,
    email: String,
    name: Option<String>,
}

impl Aliases for Jmap {
    fn aliases(&mut self) -> Result<Vec<Alias>> {
        let session = self.session()?;
        if !session.can_send() {
            return Ok(Vec::new());
        }
        let identities = session.call::<Found<Identity>>("Identity/get", json!({}))?.list.into_iter();
        // A wildcard would make every colleague's address one's own.
        let single = identities.filter(|it| it.email.contains('@') && !it.email.starts_with("*@"));
        Ok(single.map(|it| Alias::new(it.email, it.name)).collect())
    }
}

/// The one for this address, else for it without its `+tag`, else for its domain, else any: the server has the last word.
pub fn choose_identity(identities: Vec<Identity>, sender: &str) -> Result<String> {
    let (local, domain) = sender.rsplit_once('@').unwrap_or_default();
    let untagged = local.split('+').next().unwrap_or_default();
    let wanted = [local, untagged, "*"].map(|local| format!("{local}@{domain}"));
    let misfit = |it: &Identity| wanted.each_ref().map(|address| !it.email.eq_ignore_ascii_case(address));
    let best = identities.into_iter().min_by_key(misfit).map(|identity| identity.id);
    best.ok_or_else(|| {
        Error::misconfigured("The account has no identity to send as.").suggest("Add one in the server's settings.")
    })
}
