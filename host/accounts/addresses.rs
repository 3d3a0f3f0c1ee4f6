//! How an account appears in its mail: its own addresses, its signature, and whether it quotes.

use std::time::Duration;

use email_address::EmailAddress;
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::Account;
use crate::config::read_flag;
use crate::decode::{Address, WholeAddress};
use crate::error::Result;
use crate::runtime::Ability;
use crate::text::{one_line, with_ascii_domain};

const MAX_ALIASES: usize = 200;
const REMEMBERED_FOR: Duration = Duration::from_secs(10 * 60);

#[derive(Clone)]
pub struct OwnAddresses {
    pub main: String,
    /// None without `ALIASES`, and mail is then only ever from `main`.
    pub aliases: Option<Vec<Address>>,
    /// Why the server's aliases are missing.
    pub warning: Option<String>,
}

/// What the server last answered, and when.
#[derive(Default)]
pub(super) struct ServerAliases(Mutex<Option<(Instant, Vec<Address>)>>);

impl OwnAddresses {
    pub fn all(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.main.as_str()).chain(self.aliases.iter().flatten().map(|alias| alias.address.as_str()))
    }

    /// `name+tag@` is one's own wherever `name@` is.
    pub fn has(&self, address: &str) -> bool {
        let whole = WholeAddress::new(address);
        self.all().any(|own| whole.is(own) || whole.untagged().is(own))
    }

    /// How to write this address in From, if mail may be from it. Only an alias has a name here.
    pub fn sender(&self, address: &str) -> Option<Address> {
        let (whole, main) = (WholeAddress::new(address), Address { name: None, address: self.main.clone() });
        let known = || std::iter::once(&main).chain(self.aliases.iter().flatten());
        let tagged = || {
            let base = known().find(|own| self.aliases.is_some() && whole.untagged().is(&own.address))?;
            Some(Address { name: base.name.clone(), address: address.into() })
        };
        known().find(|own| whole.is(&own.address)).cloned().or_else(tagged)
    }
}

impl Account {
    pub fn signature(&self) -> Option<String> {
        let signature = self.host_setting("SIGNATURE")?.replace("\\n", "\n");
        Some(signature.trim().to_owned()).filter(|signature| !signature.is_empty())
    }

    pub fn quotes_replies(&self) -> Result<bool> {
        let read = |text| read_flag(text).ok_or_else(|| self.config.unusable("QUOTE_REPLIES", "true or false"));
        self.host_setting("QUOTE_REPLIES").map_or(Ok(false), read)
    }

    pub async fn own_addresses(&self, deadline: Instant) -> Result<OwnAddresses> {
        let mut own = OwnAddresses { main: self.address(deadline).await?, aliases: None, warning: None };
        let Some(setting) = self.host_setting("ALIASES") else { return Ok(own) };
        let (automatic, listed): (Vec<_>, Vec<_>) = setting
            .split([',', ';', ' ', '\n', '、'])
            .filter(|entry| !entry.is_empty())
            .partition(|entry| entry.eq_ignore_ascii_case("auto"));
        let unusable = || self.config.unusable("ALIASES", "`auto`, or bare addresses with commas between them");
        let mut aliases =
            listed.into_iter().map(|entry| alias(entry, None).ok_or_else(unusable)).collect::<Result<Vec<_>>>()?;
        if !automatic.is_empty() {
            match self.server_aliases(deadline).await {
                Ok(found) => aliases.extend(found),
                Err(error) => {
                    own.warning = Some(format!("The server did not tell the account's aliases. {}", error.message))
                }
            }
        }
        Ok(OwnAddresses { aliases: Some(aliases), ..own })
    }

    async fn server_aliases(&self, deadline: Instant) -> Result<Vec<Address>> {
        let provider = self.provider()?;
        let mut known = self.server_aliases.0.lock().await;
        if provider.can(Ability::Aliases) && known.as_ref().is_none_or(|(at, _)| at.elapsed() > REMEMBERED_FOR) {
            let found = provider.aliases(deadline).await?.into_iter().take(MAX_ALIASES);
            *known = Some((Instant::now(), found.filter_map(|found| alias(&found.address, found.name)).collect()));
        }
        Ok(known.iter().flat_map(|(_, aliases)| aliases).cloned().collect())
    }
}

fn alias(address: &str, name: Option<String>) -> Option<Address> {
    let (address, name) = (with_ascii_domain(address), name.as_deref().map(one_line).filter(|name| !name.is_empty()));
    EmailAddress::is_valid(&address).then_some(Address { name, address })
}
