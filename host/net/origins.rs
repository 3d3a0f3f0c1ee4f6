//! The HTTP origins that an account's credential may go to.

use url::Url;

/// A host of `*.example.com` stands for every name below that domain, as services name a host for each region.
pub fn covers(allowed: &Url, url: &Url) -> bool {
    let parent = allowed.domain().and_then(|domain| domain.strip_prefix('*'));
    // Not `*.com`, and not `*example.com`.
    match parent.filter(|parent| parent.starts_with('.') && parent.trim_matches('.').contains('.')) {
        Some(parent) => {
            (allowed.scheme(), allowed.port()) == (url.scheme(), url.port())
                && url.domain().is_some_and(|domain| domain.ends_with(parent))
        }
        None => allowed.origin() == url.origin(),
    }
}
