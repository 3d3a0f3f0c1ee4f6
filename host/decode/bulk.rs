//! Tells list and robot mail from what a person wrote.

use super::Mail;

/// Local parts that nobody answers from, without their separators.
const ROBOTS: [&str; 5] = ["noreply", "donotreply", "mailerdaemon", "postmaster", "svaraej"];

impl Mail {
    pub fn is_bulk(&self) -> bool {
        let value = |name| self.fields.first(name).map(|value| value.trim().to_lowercase());
        let is_robot = |address: &str| {
            let local = address
                .rsplit_once('@')
                .map_or(address, |(local, _)| local)
                .to_lowercase()
                .replace(['-', '_', '.'], "");
            ROBOTS.iter().any(|robot| local.contains(robot))
        };
        ["list-id", "list-unsubscribe"].into_iter().any(|name| value(name).is_some())
            || value("precedence").is_some_and(|kind| ["bulk", "list", "junk"].contains(&&*kind))
            || value("auto-submitted").is_some_and(|kind| kind.starts_with("auto"))
            || self.envelope.from.iter().any(|sender| is_robot(&sender.address))
    }
}
