//! Which host names have one owner. That is a guess from their form, so it never proves a sender by itself.

const MAX_DOMAIN_BYTES: usize = 253;
/// What countries put before their two letters, as in `co.uk`.
const SECOND_LEVELS: &str = "ac ad co com ed edu go gob gouv gov gr lg ltd me mil ne net nhs or org plc sch";
/// Anyone can have a name below these.
const SHARED: &str = "amazonaws.com appspot.com azurewebsites.net blogspot.com cloudfront.net eu.org firebaseapp.com \
    github.io gitlab.io herokuapp.com myshopify.com netlify.app onmicrosoft.com pages.dev vercel.app web.app \
    wordpress.com workers.dev";

/// In lower case and ASCII. None for what is no domain.
pub fn ascii_domain(name: &str) -> Option<String> {
    let url::Host::Domain(domain) = url::Host::parse(name.trim_end_matches('.')).ok()? else { return None };
    (domain.len() <= MAX_DOMAIN_BYTES && !name.contains('%')).then_some(domain)
}

/// `shop.co.uk` for `www.shop.co.uk`. The host is in lower case.
pub fn site(host: &str) -> &str {
    let host = host.trim_end_matches('.');
    let last = |labels: usize| host.rmatch_indices('.').nth(labels - 1).map_or(host, |(dot, _)| &host[dot + 1..]);
    let (second, top) = last(2).split_once('.').unwrap_or_default();
    if top.bytes().all(|byte| byte.is_ascii_digit()) {
        return host;
    }
    let is_suffix = top.len() == 2 && SECOND_LEVELS.split(' ').any(|level| level == second)
        || SHARED.split(' ').any(|shared| shared == last(2));
    last(if is_suffix { 3 } else { 2 })
}
