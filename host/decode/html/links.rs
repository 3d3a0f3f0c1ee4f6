//! Links whose words name another site than they lead to.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use url::Url;

use crate::decode::pattern;
use crate::decode::sites::{ascii_domain, site};
use crate::text::{first_chars, visible};

const MAX_TOLD: usize = 3;
const MAX_HOST_CHARS: usize = 100;
/// How much of a link's content is looked at.
const MAX_NODES: usize = 200;
const MAX_CHARS: usize = 500;
/// With these and a country's two letters, a bare name reads as a host.
const ENDINGS: &str = "app bank biz cloud com dev edu example gov info net online org shop site store test top xyz";
const FILE_ENDINGS: &str = "cs db gz js md ps py rb rs sh ts";

static HOST: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"[\p{Latin}\p{Cyrillic}\p{Greek}0-9-]+";
    pattern(&format!(r"(?i)(https?://|[a-z0-9_.+-]*@)?((?:{label}\.)+{label})(?:[/?#][!-~]*)?"))
});

pub fn warning(document: &Html) -> Option<String> {
    let links = document.root_element().descendent_elements().filter(|element| element.value().name() == "a");
    let mut found = Vec::new();
    for mismatch in links.filter_map(mismatch) {
        if found.contains(&mismatch) {
            continue;
        } else if found.len() == MAX_TOLD {
            found.push("and more".into());
            break;
        }
        found.push(mismatch);
    }
    (!found.is_empty()).then(|| format!("A link's text names another host than its target: {}.", found.join("; ")))
}

fn mismatch(link: ElementRef<'_>) -> Option<String> {
    let href = link.attr("href")?.trim();
    let target = if href.starts_with("//") { Url::parse(&format!("https:{href}")) } else { Url::parse(href) }.ok()?;
    let target = target.host_str().filter(|_| matches!(target.scheme(), "http" | "https" | "ftp"))?;
    let texts = link.descendants().take(MAX_NODES).filter_map(|node| node.value().as_text());
    let words: String = texts.flat_map(|text| text.chars()).skip_while(|c| c.is_whitespace()).take(MAX_CHARS).collect();
    let named = hosts(&visible(&words)).find(|named| site(named) != site(target))?;
    Some(format!("{} leads to {}", first_chars(&named, MAX_HOST_CHARS), first_chars(target, MAX_HOST_CHARS)))
}

fn hosts(words: &str) -> impl Iterator<Item = String> {
    HOST.captures_iter(words).filter_map(|found| {
        let (start, written) = (found.get(1).map_or("", |start| start.as_str()), found.get(2)?.as_str());
        if start.ends_with('/') {
            return url::Host::parse(written).ok().map(|host| host.to_string());
        }
        let host = ascii_domain(written).filter(|_| start.is_empty())?;
        let ending = host.rsplit('.').next()?;
        let is_in = |list: &str| list.split(' ').any(|entry| entry == ending);
        let is_country = ending.len() == 2 && ending.bytes().all(|byte| byte.is_ascii_alphabetic());
        (host.starts_with("www.") || is_in(ENDINGS) || is_country && !is_in(FILE_ENDINGS)).then_some(host)
    })
}
