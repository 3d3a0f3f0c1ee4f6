//! Tells whether a person has answered the mail for which an automatic reply still waits.

use tokio::time::Instant;

use super::Opened;
use super::delivery::account_of;
use crate::accounts::Caller;
use crate::decode::Mail;
use crate::error::{Kind, Result};
use crate::heavy;
use crate::runtime::Ability;

pub(super) async fn warning(caller: &Caller, opened: &Opened) -> Option<String> {
    let answers = opened.item.details.as_ref()?.answers.as_ref()?;
    opened.mail.as_ref().filter(|mail| is_automatic(mail))?;
    match is_answered(caller, opened, answers).await {
        Ok(true) => Some("Someone has answered this mail since, so this reply may be out of date.".into()),
        Ok(false) => None,
        Err(error) if error.kind == Kind::NotFound => {
            Some("The mail that it answers has been moved or deleted, so someone may have dealt with it.".into())
        }
        Err(error) => Some(format!("Cannot tell whether someone has answered since. {error}")),
    }
}

async fn is_answered(caller: &Caller, opened: &Opened, id: &str) -> Result<bool> {
    let (account, deadline) = (account_of(caller, &opened.item).await?, Instant::now() + caller.settings.timeout);
    let provider = account.provider()?;
    if !provider.can(Ability::Threads) {
        return Ok(provider.fetch(id, false, deadline).await?.marks.iter().any(|mark| mark == "answered"));
    }
    let (mut thread, own) = (provider.thread(id, deadline).await?.messages, account.own_addresses(deadline).await?);
    let since = thread.iter().find(|message| message.id == id).map_or(opened.item.created_at, |asked| asked.arrival);
    thread.retain(|it| it.id != id && it.arrival >= since && !it.marks.iter().any(|mark| mark == "draft"));
    let size = thread.iter().map(|message| message.content.size()).sum();
    let is_answer =
        move |mail: Mail| mail.envelope().from.iter().any(|from| own.has(&from.address)) && !is_automatic(&mail);
    heavy::run(size, move || thread.into_iter().map(|message| Mail::parse(message.content)).any(is_answer)).await
}

fn is_automatic(mail: &Mail) -> bool {
    let says_so = |(name, value): (&String, &String)| {
        name.eq_ignore_ascii_case("Auto-Submitted") && !value.eq_ignore_ascii_case("no")
    };
    mail.headers().iter().any(says_so)
}
