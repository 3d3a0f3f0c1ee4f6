//! The samples together with the user's changes, which live in the plugin's store.

use std::collections::BTreeMap;

use mail_parser::DateTime;
use mailbay_sdk::provider::{Content, Message};
use mailbay_sdk::{Error, Result, Timestamp, host, store};
use serde::{Deserialize, Serialize};

use crate::samples::{ANSWERED, DAY, DRAFTS, MINUTE, SAMPLES, Sample};

const STATE_KEY: &str = "state";
/// With this file, as `mailbay agent try` writes it, the mailbox holds nothing else.
const ONLY_MAIL: &str = "only.eml";

/// Dates stay put for this long. Then they move up, before the unread mail becomes too old for triage.
const ANCHOR_LIFE: Timestamp = 6 * DAY;

pub struct Mail {
    pub id: String,
    pub arrival: Timestamp,
    pub place: Place,
    pub raw: Vec<u8>,
}

/// What can change about a mail.
#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Place {
    pub folder: String,
    pub is_unread: bool,
    pub is_flagged: bool,
    #[serde(default)]
    pub is_answered: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// The moment that the samples' ages count back from.
    anchor: Timestamp,
    /// The mail that has been changed or added, by id. None for a discarded draft.
    places: BTreeMap<String, Option<Place>>,
    /// When each saved draft was written, by id. Entries stay, so that no id is used twice.
    drafts: BTreeMap<String, Timestamp>,
}

/// All mail, newest first.
pub fn all() -> Result<Vec<Mail>> {
    let state = anchored_state()?;
    if let Some(raw) = host::read_config(ONLY_MAIL)? {
        let unread = Place { folder: "INBOX".into(), is_unread: true, ..Place::default() };
        let place = state.places.get(ONLY_MAIL).cloned().flatten().unwrap_or(unread);
        return Ok(vec![Mail { id: ONLY_MAIL.into(), arrival: state.anchor, place, raw }]);
    }
    let mut mails: Vec<_> = SAMPLES.iter().filter_map(|sample| state.dated(sample)).collect();
    for (id, &arrival) in &state.drafts {
        if let (Some(Some(place)), Some(raw)) = (state.places.get(id), store::get(id)?) {
            mails.push(Mail { id: id.clone(), arrival, place: place.clone(), raw });
        }
    }
    mails.sort_unstable_by(|a, b| (b.arrival, &b.id).cmp(&(a.arrival, &a.id)));
    Ok(mails)
}

/// The moment that the samples' ages count back from.
pub fn anchor() -> Result<Timestamp> {
    Ok(anchored_state()?.anchor)
}

pub fn find<'a>(mails: &'a [Mail], id: &str) -> Result<&'a Mail> {
    mails.iter().find(|mail| mail.id == id).ok_or_else(|| {
        Error::not_found(format!("There is no message {id:?}."))
            .suggest("Take an id from list_emails or search_emails.")
    })
}

pub fn change(mail: &Mail, edit: impl Fn(&mut Place)) -> Result<()> {
    store::update(STATE_KEY, None, |state: &mut State| {
        if let Some(place) = state.places.entry(mail.id.clone()).or_insert_with(|| Some(mail.place.clone())) {
            edit(place);
        }
    })
}

/// `recipient` is the person whose history the draft belongs to.
pub fn add_draft(raw: &[u8], recipient: Option<&str>) -> Result<String> {
    let id = store::update(STATE_KEY, None, |state: &mut State| {
        let id = format!("draft-{}", state.drafts.len() + 1);
        state.drafts.insert(id.clone(), host::now());
        state.places.insert(id.clone(), Some(Place { folder: DRAFTS.into(), ..Place::default() }));
        id
    })?;
    store::set(&id, raw, recipient)?;
    Ok(id)
}

pub fn remove_draft(id: &str) -> Result<()> {
    store::update(STATE_KEY, None, |state: &mut State| state.places.insert(id.into(), None))?;
    store::delete(id)
}

fn anchored_state() -> Result<State> {
    let now = host::now();
    // Another process may have read the clock a moment later than this one.
    let is_fresh = |state: &State| (-MINUTE..ANCHOR_LIFE).contains(&(now - state.anchor));
    if let Some(state) = store::load(STATE_KEY)?.filter(is_fresh) {
        return Ok(state);
    }
    store::update(STATE_KEY, None, |state: &mut State| {
        if !is_fresh(state) {
            state.anchor = now - now % MINUTE;
        }
    })?;
    Ok(store::load(STATE_KEY)?.unwrap_or_default())
}

impl State {
    fn dated(&self, sample: &Sample) -> Option<Mail> {
        let original = || {
            Some(Place {
                folder: sample.folder.into(),
                is_unread: sample.is_unread,
                is_flagged: false,
                is_answered: ANSWERED.contains(&sample.id),
            })
        };
        let place = self.places.get(sample.id).cloned().unwrap_or_else(original)?;
        let arrival = self.anchor - sample.age;
        let date = format!("Date: {}", DateTime::from_timestamp(arrival / 1000).to_rfc822());
        let lines = [date.as_str()].into_iter().chain(sample.text.lines());
        let raw = lines.flat_map(|line| [line, "\r\n"]).collect::<String>().into_bytes();
        Some(Mail { id: sample.id.into(), arrival, place, raw })
    }
}

impl Mail {
    pub fn is_in(&self, folder: &str) -> bool {
        self.place.folder == folder
    }

    pub fn is_thrown_away(&self) -> bool {
        self.is_in("Junk") || self.is_in("Trash")
    }

    pub fn to_message(&self) -> Message {
        Message::new(&self.id, &self.place.folder, self.arrival, Content::Raw(self.raw.clone()))
            .marked("unread", self.place.is_unread)
            .marked("flagged", self.place.is_flagged)
            .marked("answered", self.place.is_answered)
            .marked("draft", self.is_in(DRAFTS))
    }
}
