//! The addresses under "Send mail as" in Gmail's settings.

use mailbay_sdk::Result;
use mailbay_sdk::provider::{Alias, Aliases};
use serde::Deserialize;

use crate::Gmail;
use crate::api::Call;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Listed {
    send_as: Vec<SendAs>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SendAs {
    pub send_as_email: String,
    pub is_primary: bool,
    display_name: Option<String>,
    /// Only an address that needs verifying has one.
    verification_status: Option<String>,
}

pub fn send_as() -> Result<Vec<SendAs>> {
    Ok(Call::get("settings/sendAs", 1).fetch::<Listed>()?.send_as)
}

impl Aliases for Gmail {
    fn aliases(&mut self) -> Result<Vec<Alias>> {
        let is_usable = |it: &SendAs| it.verification_status.as_deref().is_none_or(|status| status == "accepted");
        let alias = |it: SendAs| Alias::new(it.send_as_email, it.display_name);
        Ok(send_as()?.into_iter().filter(is_usable).map(alias).collect())
    }
}
