//! Which of an account's addresses a mail is from.

use super::Service;
use crate::accounts::{Account, OwnAddresses};
use crate::compose::{deliverable, parse_addresses};
use crate::decode::{Address, Mail, addresses_in};
use crate::error::{Error, Result};

impl Service {
    /// The address that the caller gave, else the first own one of `likely`, else the account's main one.
    pub(super) async fn chosen_sender(
        &self,
        account: &Account,
        own: Option<&OwnAddresses>,
        given: Option<String>,
        likely: &[String],
    ) -> Result<Address> {
        let main = self.sender(account).await?;
        let Some(own) = own else { return Ok(main) };
        let usable = |address: &str| {
            let found = own.sender(address)?;
            deliverable(&Address { name: found.name.or_else(|| main.name.clone()), ..found })
        };
        let Some(given) = given else {
            return Ok(likely.iter().find_map(|address| usable(address)).unwrap_or_else(|| main.clone()));
        };
        let chosen = match &parse_addresses(std::slice::from_ref(&given))?[..] {
            [one] => usable(&one.address),
            _ => None,
        };
        chosen.ok_or_else(|| {
            let (mut all, warning) = (own.all().collect::<Vec<_>>(), own.warning.as_deref().unwrap_or_default());
            all.sort_unstable();
            all.dedup();
            let (all, key) = (all.join(", "), account.config.variable("ALIASES"));
            Error::invalid(format!("This account cannot send from {given:?}. {warning}").trim_end().to_owned())
                .suggest(format!("Give `from` as one of {all}. The user can list more in {key}."))
        })
    }
}

/// The addresses that an answer to this mail may be from, best first. Its sender counts, for a follow-up to our own.
pub(super) fn likely_senders(mail: &Mail) -> Vec<String> {
    let envelope = mail.envelope();
    let named = envelope.from.iter().chain(&envelope.to).chain(&envelope.cc).map(|named| named.address.clone());
    let delivered = mail.headers().remove("Delivered-To").unwrap_or_default();
    // Each hop adds one on top, so the last is the address that was written to.
    named.chain(addresses_in(&delivered).into_iter().rev().map(Into::into)).collect()
}
