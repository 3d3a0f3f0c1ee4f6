//! How a mailing list says that it can be left (RFC 2369, 2919 and 8058).

use percent_encoding::percent_decode_str;
use url::Url;

use super::Mail;
use crate::text::{first_chars, one_line, visible};

const MAX_WAYS: usize = 10;
const MAX_URL_BYTES: usize = 4000;
const MAX_ID_CHARS: usize = 255;
const MAX_SUBJECT_CHARS: usize = 500;
const MAX_BODY_CHARS: usize = 1000;

pub struct List {
    /// In lower case.
    pub id: Option<String>,
    pub pages: Vec<Url>,
    /// Whether a POST to a page is enough.
    pub is_one_click: bool,
    pub mails: Vec<Mailto>,
}

/// All that is taken from a `mailto:`, which could also name more recipients and any header.
pub struct Mailto {
    pub address: String,
    pub subject: String,
    pub body: String,
}

impl Mail {
    pub fn list(&self) -> List {
        let header = |name| self.fields.first(name).unwrap_or_default();
        let offered = header("list-unsubscribe");
        let entries: Vec<_> = match offered.contains('<') {
            true => offered.split('<').skip(1).filter_map(|entry| Some(entry.split_once('>')?.0)).collect(),
            false => offered.split(", ").collect(),
        };
        let entries = entries.into_iter().filter(|entry| entry.len() <= MAX_URL_BYTES).take(MAX_WAYS);
        // Folding may have put spaces in a web address. In a subject, they are more likely meant.
        let parse = |entry: &str| {
            let url = Url::parse(entry).ok().filter(|url| url.scheme() == "mailto");
            url.or_else(|| Url::parse(&entry.replace(' ', "")).ok())
        };
        let urls: Vec<_> = entries.filter_map(parse).collect();
        let id = header("list-id").rsplit('<').next().and_then(|id| id.split('>').next()).unwrap_or_default();
        List {
            id: Some(one_line(first_chars(id, MAX_ID_CHARS)).to_lowercase()).filter(|id| !id.is_empty()),
            is_one_click: header("list-unsubscribe-post").eq_ignore_ascii_case("List-Unsubscribe=One-Click"),
            mails: urls.iter().filter_map(Mailto::read).collect(),
            pages: urls.into_iter().filter(|url| matches!(url.scheme(), "http" | "https")).collect(),
        }
    }
}

impl Mailto {
    fn read(url: &Url) -> Option<Self> {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let field = |wanted: &str| {
            let mut fields = url.query()?.split('&').filter_map(|field| field.split_once('='));
            fields.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| decode(value))
        };
        let [subject, body] = ["subject", "body"]
            .map(|name| field(name).filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "unsubscribe".into()));
        let (address, subject, body) = (decode(url.path()).trim().to_owned(), one_line(&subject), visible(&body));
        let is_small = subject.chars().count() <= MAX_SUBJECT_CHARS && body.chars().count() <= MAX_BODY_CHARS;
        let is_usable = url.scheme() == "mailto" && address.matches('@').count() == 1 && is_small;
        is_usable.then_some(Self { address, subject, body })
    }
}
