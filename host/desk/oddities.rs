//! What a person should notice before approving a mail.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};

use super::frame::Framed;
use crate::decode::{Mail, addresses_in};
use crate::mail::Service;
use crate::outbox::{Details, Item};

const MAX_LOOKED_UP: usize = 20;
/// The mail is shown without the answer if the server is slower than this.
const LOOK_UP_TIME: Duration = Duration::from_millis(1500);

fn oddity(kind: &str, text: String) -> Value {
    json!({ "kind": kind, "text": text })
}

pub async fn of_recipients(service: &Service, item: &Item, details: &Details) -> Vec<Value> {
    let answered = details.original.iter().flat_map(|original| addresses_in(&original.from)).collect::<Vec<_>>();
    let is_answered =
        |address: &str| details.answers.is_some() && answered.iter().any(|it| it.eq_ignore_ascii_case(address));
    let others: Vec<_> = details.recipients.iter().filter(|address| !is_answered(address)).collect();
    let look_up = |address| tokio::time::timeout(LOOK_UP_TIME, service.has_written_to(&item.account, address));
    let mut known = join_all(others.iter().take(MAX_LOOKED_UP).map(|address| look_up(address))).await.into_iter();
    let (mut new, mut unknown) = (Vec::new(), Vec::new());
    for address in others {
        match known.next() {
            Some(Ok(Ok(true))) => {}
            Some(Ok(Ok(false))) => new.push(address.as_str()),
            _ => unknown.push(address.as_str()),
        }
    }
    let blind: Vec<_> = details.blind.iter().map(String::as_str).collect();
    let kinds = [
        ("firstTime", "This is the first mail from this account to", new),
        ("unchecked", "It could not be checked whether you have written before to", unknown),
        ("blind", "A blind copy goes to", blind),
    ];
    let kinds = kinds.into_iter().filter(|(.., people)| !people.is_empty());
    kinds.map(|(kind, text, people)| oddity(kind, format!("{text} {}.", people.join(", ")))).collect()
}

pub fn of_content(mail: &Mail, framed: Option<&Framed>) -> Vec<Value> {
    let files: Vec<_> =
        mail.attachments().iter().filter(|file| !file.embedded).map(|file| file.name_or_default()).collect();
    let attached =
        (!files.is_empty()).then(|| oddity("attachments", format!("It has attached: {}.", files.join(", "))));
    let remote = framed.map_or(0, |framed| framed.remote_pictures.len());
    let fetches = "It has pictures that the recipient's program fetches from the web. They are not shown here.";
    // What the reader of a mail is warned of, such as hidden text, its sender should know too.
    let hidden = mail.body().warnings.into_iter().map(|warning| {
        oddity(
            "content",
            format!("In its text: {warning} That is how a reader would tidy it; the mail leaves as it is."),
        )
    });
    attached.into_iter().chain((remote > 0).then(|| oddity("remotePictures", fetches.into()))).chain(hidden).collect()
}
