//! Tells list and robot mail from what a person wrote.

use super::{Address, Mail};

/// Local parts that nobody answers from, without their separators.
const ROBOTS: [&str; 5] = ["noreply", "donotreply", "mailerdaemon", "postmaster", "svaraej"];

impl Address {
    pub fn is_robot(&self) -> bool {
        let local = self.address.rsplit_once('@').map_or(&*self.address, |(local, _)| local);
        let local = local.to_lowercase().replace(['-', '_', '.'], "");
        ROBOTS.iter().any(|robot| local.contains(robot))
    }
}

/// What stands in the angle brackets of a `List-Id`, in lower case and within RFC 2919's length.
pub fn list_id(value: &str) -> Option<String> {
    let id = value.rsplit_once('<').map_or(value, |(_, rest)| rest.split('>').next().unwrap_or_default());
    let id: String = id.chars().filter(char::is_ascii_graphic).take(255).collect();
    Some(id.to_lowercase()).filter(|id| !id.is_empty())
}

impl Mail {
    pub fn list_id(&self) -> Option<String> {
        list_id(self.fields.first("list-id")?)
    }

    pub fn is_bulk(&self) -> bool {
        let value = |name| self.fields.first(name).map(|value| value.trim().to_lowercase());
        ["list-id", "list-unsubscribe"].into_iter().any(|name| value(name).is_some())
            || value("precedence").is_some_and(|kind| ["bulk", "list", "junk"].contains(&&*kind))
            || value("auto-submitted").is_some_and(|kind| kind.starts_with("auto"))
            || self.envelope.from.iter().any(Address::is_robot)
    }
}
