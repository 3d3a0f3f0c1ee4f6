//! A mail's HTML, as a document that can run nothing and load nothing.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, LazyLock};

use base64::prelude::*;
use parking_lot::Mutex;
use regex::{Captures, Regex};

use crate::decode::Mail;

const START: &str = "<!doctype html><html><meta charset=\"utf-8\"><title>Mail</title>\
    <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\
    <style>html{background:#fff;color:#111;font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}body{margin:12px}img{max-width:100%}</style>";
const LOOKS: [&str; 14] = [
    "style",
    "class",
    "id",
    "dir",
    "align",
    "valign",
    "width",
    "height",
    "bgcolor",
    "color",
    "face",
    "border",
    "cellpadding",
    "cellspacing",
];

pub struct Framed {
    pub document: String,
    /// Where its links lead, and where the recipient's program would fetch pictures from.
    pub links: BTreeSet<String>,
    pub remote_pictures: BTreeSet<String>,
}

pub fn framed(html: &str, mail: &Mail) -> Framed {
    let pictures: HashMap<_, _> = mail
        .attachments()
        .into_iter()
        .filter(|file| {
            file.mime_type.strip_prefix("image/").is_some_and(|kind| kind.chars().all(char::is_alphanumeric))
        })
        .filter_map(|file| {
            let data = BASE64_STANDARD.encode(mail.attachment_bytes(&file.id)?);
            Some((format!("cid:{}", file.content_id?), format!("data:{};base64,{data}", file.mime_type)))
        })
        .collect();
    let found = Arc::new(Mutex::new((BTreeSet::new(), BTreeSet::new(), HashSet::new())));
    let noted = found.clone();
    let clean = ammonia::Builder::default()
        .rm_clean_content_tags(["style"])
        .add_clean_content_tags(["title"])
        .add_tags(["style", "font", "tfoot"])
        .add_generic_attributes(LOOKS)
        .add_url_schemes(["cid", "data"])
        .url_relative(ammonia::UrlRelative::Deny)
        .set_tag_attribute_value("a", "target", "_blank")
        .attribute_filter(move |_, attribute, value| {
            let (links, remote, shown) = &mut *noted.lock();
            match attribute {
                "href" if value.starts_with("data:") => return None,
                // A browser may connect to a link's host as soon as the pointer is on it.
                "href" => {
                    links.insert(value.to_owned());
                    return Some("about:blank".into());
                }
                "src" if value.starts_with("data:image/") => {}
                // Each picture once, since a small mail could otherwise repeat a large one without end.
                "src" if value.starts_with("cid:") => {
                    return pictures.get(value).filter(|_| shown.insert(value.to_owned())).cloned().map(Cow::Owned);
                }
                "src" => {
                    remote.insert(value.to_owned());
                    return None;
                }
                _ => {}
            }
            Some(value.into())
        })
        .clean(html);
    let (links, remote_pictures, _) = std::mem::take(&mut *found.lock());
    Framed { document: format!("{START}<body>{}", revealed(&clean.to_string())), links, remote_pictures }
}

/// Shows by its number each character that would hide or reorder something. Those that spell emoji and words stay.
fn revealed(html: &str) -> Cow<'_, str> {
    static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[[\p{Default_Ignorable_Code_Point}\p{Cc}]--[\t\n\r\p{Join_Control}\x{FE0E}\x{FE0F}]]")
            .expect("a valid pattern")
    });
    UNSEEN.replace_all(html, |found: &Captures| format!("[U+{:04X}]", found[0].chars().next().map_or(0, u32::from)))
}
