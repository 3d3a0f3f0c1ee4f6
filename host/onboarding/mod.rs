//! Setting up an account: finding its servers, signing in, testing it and writing it down.

mod autoconfig;
mod autoconfig_file;
mod candidate;
mod discovery;
mod dns;
mod presets;
mod redirect;
mod sign_in;

pub use candidate::Candidate;
pub use discovery::{Found, discover};
use email_address::{EmailAddress, Options};
pub use presets::{GMAIL, Preset, slow_filling};
pub use sign_in::{ClientFile, SignIn};
use url::Host;

use crate::error::{Error, Result};

pub struct Address {
    pub whole: String,
    pub local_part: String,
    /// As DNS spells it: in lower case and ASCII.
    pub domain: String,
}

impl Address {
    pub fn parse(text: &str) -> Result<Self> {
        let address = EmailAddress::parse_with_options(text.trim(), Options::default().without_display_text()).ok();
        let parsed = address.and_then(|address| {
            let Ok(Host::Domain(domain)) = Host::parse(address.domain()) else { return None };
            Some(Self { whole: address.to_string(), local_part: address.local_part().into(), domain })
        });
        parsed.ok_or_else(|| Error::invalid("That is not a mail address.").suggest("Write it like ann@example.com."))
    }
}
