//! Leaving a mailing list.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::Service;
use super::sender::likely_senders;
use crate::accounts::Account;
use crate::compose::{Composed, Letter, deliverable};
use crate::decode::{Address, List, Mail, Mailto, Verdict, site};
use crate::digest::fingerprint;
use crate::error::{Error, Kind, Result};
use crate::identity::Mailbox;
use crate::net::{check_url, is_listed};
use crate::outbox::{Addressing, Details, Identity, ListKeys, NewMail};
use crate::runtime::Ability;
use crate::text::first_chars;

const INSTEAD: &str = "To be rid of such mail, move it to junk or trash with modify_emails.";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UnsubscribeArguments {
    account_name: String,
    email_id: String,
}

enum Way<'a> {
    OneClick(&'a Url),
    Mail(Address, &'a Mailto),
}

impl Service {
    pub async fn unsubscribe(&self, arguments: UnsubscribeArguments) -> Result<Value> {
        self.settings.require_writable()?;
        let account = self.accounts.named(&arguments.account_name)?;
        self.outbox.before_exit(account.track(self.leave_list(&account, &arguments.email_id))).await
    }

    async fn leave_list(&self, account: &Arc<Account>, id: &str) -> Result<Value> {
        let mail = self.trusted_mail(account, id).await?;
        let list = mail.list();
        let Some(way) = self.way_out(&list)? else {
            let none = || Error::new(Kind::Unsupported, "This mail offers no usable way to unsubscribe.");
            let page = list.pages.first().ok_or_else(|| none().suggest(INSTEAD))?;
            return Ok(json!({ "status": "manual", "url": page.as_str() }));
        };
        if matches!(way, Way::Mail(..)) && !self.settings.demo {
            account.provider()?.require(Ability::Send, "send mail")?;
        }
        let (mailbox, own) = (account.mailbox(self.deadline).await?, account.own_addresses(self.deadline).await?);
        let from = self.chosen_sender(account, Some(&own), None, &likely_senders(&mail)).await?;
        let author = mail.envelope().from.first().map(|author| author.address.to_lowercase()).unwrap_or_default();
        let keys = list_keys(&mailbox, (&mail, &author), &from, &list, &way);
        let sender = from.address.clone();
        let content_hash = fingerprint(["unsubscribe", mailbox.as_str(), &sender, &way.request()]);
        let identity = Identity { mailbox, sender, content_hash, key: None, once: None, replaces: None };
        let (composed, details) = way.write(&from, list.id.as_ref().unwrap_or(&author))?;
        let warnings = own.warning.into_iter().collect();
        let request = NewMail { composed, details, about: vec![author], hold: None, warnings };
        let outcome = self.outbox.unsubscribe(&self.caller(), account, identity, keys, request).await?;
        self.sends.lock().push(outcome.clone());
        Ok(outcome)
    }

    /// Answering spam tells its sender that the address is read.
    async fn trusted_mail(&self, account: &Account, id: &str) -> Result<Mail> {
        let provider = account.provider()?;
        let message = provider.fetch(id, false, self.deadline).await?;
        let folders = provider.folders(self.deadline).await?;
        let mut junk = folders.iter().filter(|folder| folder.role.as_deref() == Some("junk"));
        let is_within = |rest: &str| rest.is_empty() || rest.starts_with(['/', '.']);
        if junk.any(|junk| message.folder.strip_prefix(&junk.name).is_some_and(is_within)) {
            return Err(Error::denied("This mail is in junk. Unsubscribing would show that the address is read.")
                .suggest("Leave it there. If it is no junk, the user can move it out first."));
        }
        let mail = self.decode(message).await?.mail;
        let check = mail.sender_check(&account.authserv());
        if check.status == Verdict::Failed {
            let message = format!("This mail's sender check failed, so nothing is sent. {}", check.reason);
            return Err(Error::denied(message).suggest(INSTEAD));
        }
        Ok(mail)
    }

    fn way_out<'a>(&self, list: &'a List) -> Result<Option<Way<'a>>> {
        let origins = &self.settings.unsubscribe_origins;
        let mut pages = list.pages.iter().filter(|_| list.is_one_click);
        if let Some(page) = pages.clone().find(|page| page.scheme() == "https" || is_listed(page, origins)) {
            return check_url(page, origins).map(|()| Some(Way::OneClick(page)));
        }
        let by_mail = list.mails.iter().find_map(Way::by_mail);
        // A page without TLS is left to the user, unless it would be refused with TLS too.
        if let (None, Some(page)) = (&by_mail, pages.next()) {
            let mut secure = page.clone();
            if secure.set_scheme("https").is_err() || check_url(&secure, &[]).is_err() {
                check_url(page, origins)?;
            }
        }
        Ok(by_mail)
    }
}

impl<'a> Way<'a> {
    fn by_mail(mailto: &'a Mailto) -> Option<Self> {
        Some(Self::Mail(deliverable(&Address { name: None, address: mailto.address.clone() })?, mailto))
    }

    fn request(&self) -> String {
        match self {
            Self::OneClick(url) => url.to_string(),
            Self::Mail(to, Mailto { subject, body, .. }) => format!("{}\n{subject}\n{body}", to.address),
        }
    }

    /// The request often differs with each mail of a list.
    fn names(&self, list: &List) -> Vec<String> {
        let place = match self {
            Self::OneClick(url) => url.host_str().unwrap_or_default(),
            Self::Mail(to, _) => &to.address,
        };
        list.id.iter().map(|id| at_site(id, place)).chain([self.request()]).collect()
    }

    fn write(&self, from: &Address, list: &str) -> Result<(Composed, Details)> {
        let (to, subject, preview, composed) = match self {
            Self::OneClick(url) => {
                let subject = format!("Unsubscribe from {}", first_chars(list, 200));
                let nothing = Composed { raw: Vec::new(), message_id: String::new() };
                (url.to_string(), subject, "One-click web request, not a mail".into(), nothing)
            }
            Self::Mail(to, Mailto { subject, body, .. }) => {
                let (subject, text) = (subject.clone(), Some(body.clone()));
                let letter = Letter { to: vec![to.clone()], subject: subject.clone(), text, ..Letter::default() };
                (to.address.clone(), subject, letter.preview(), letter.compose(from, false)?)
            }
        };
        let details = Details {
            sender: from.address.clone(),
            recipients: vec![to.clone()],
            blind: Vec::new(),
            subject,
            answers: None,
            original: None,
            draft: None,
            mark_read: None,
            mark_answered: None,
            addressing: Some(Addressing { from: from.to_string(), to: vec![to], cc: Vec::new() }),
            preview: Some(preview),
        };
        Ok((composed, details))
    }
}

/// Each own address is a subscriber of its own. The one in To counts too, as it stays the same when aliases change.
fn list_keys(mailbox: &Mailbox, (mail, author): (&Mail, &str), from: &Address, list: &List, way: &Way) -> ListKeys {
    let only_to = mail.envelope().to.first().filter(|_| mail.envelope().to.len() == 1);
    let subscribers: Vec<_> = [from].into_iter().chain(only_to).map(|own| own.address.to_lowercase()).collect();
    let keys = |name: String| {
        subscribers.iter().map(move |subscriber| fingerprint(["list", mailbox.as_str(), subscriber, &name]))
    };
    let by_author = list.id.as_ref().map_or_else(|| author.into(), |id| at_site(id, author));
    let offered = list.pages.iter().map(Way::OneClick).chain(list.mails.iter().filter_map(Way::by_mail));
    ListKeys {
        own: way.names(list).into_iter().chain((!author.is_empty()).then_some(by_author)).flat_map(keys).collect(),
        others: offered.flat_map(|way| way.names(list)).flat_map(keys).collect(),
    }
}

/// Anyone can copy a list's id, so it counts only together with the site of a host or an address.
fn at_site(id: &str, place: &str) -> String {
    format!("{id} {}", site(place.rsplit('@').next().unwrap_or(place)))
}
