//! Whose checks of a sender an account believes.

use super::Account;
use crate::decode::Authserv;

/// In a manifest's `extras`, this and a server's host, or `*`, name the ids that the service writes.
const EXTRA: &str = "authserv-id:";

impl Account {
    pub fn authserv(&self) -> Authserv {
        let extras = self.provider().into_iter().flat_map(|provider| &provider.pool.plugin.manifest.extras);
        let known: Vec<_> = extras.filter_map(|(key, ids)| Some((key.strip_prefix(EXTRA)?, split(ids)))).collect();
        let is_ours = |host: &str| host == "*" || self.host.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(host));
        let usual = || known.iter().find(|(host, _)| is_ours(host)).map(|(_, ids)| ids.clone());
        let ids = self.host_setting("AUTHSERV_ID").map(split).or_else(usual).unwrap_or_default();
        let marks_all_mail = ids.iter().all(|id| known.iter().any(|(_, ids)| ids.contains(id)));
        Authserv { ids, marks_all_mail }
    }
}

fn split(ids: &str) -> Vec<String> {
    ids.split([',', ';', ' ']).filter(|id| !id.is_empty()).map(str::to_lowercase).collect()
}
