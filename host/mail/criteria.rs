//! Turns a filter into what a provider is asked, and what is checked here afterwards.

use super::matches::People;
use crate::abi::Criterion;
use crate::accounts::Account;
use crate::decode::WholeAddress;
use crate::error::{Error, Kind, Result};
use crate::store::mirror::{Filter, Person};

pub fn criteria(filter: &Filter) -> Result<(Vec<Criterion>, People)> {
    let Filter { filename, bulk, awaiting, domain, list, .. } = filter;
    let local = [
        ("filename", filename.is_some()),
        ("bulk", bulk.is_some()),
        ("awaiting", awaiting.is_some()),
        ("domain", domain.is_some()),
        ("list", list.is_some()),
    ];
    if let Some((name, _)) = local.into_iter().find(|(_, is_given)| *is_given) {
        return Err(needs_mirror(name));
    }
    let other = |name: &str, value: &str| Criterion::Other((name.into(), value.into()));
    let mut criteria: Vec<_> = filter.all_of.iter().cloned().map(Criterion::Text).collect();
    criteria.extend(terms(&filter.from).into_iter().map(Criterion::Sender));
    criteria.extend(terms(&filter.to).into_iter().map(Criterion::Recipient));
    criteria.extend(filter.subject.clone().map(Criterion::Subject));
    criteria.extend(filter.since.map(Criterion::Since).into_iter().chain(filter.before.map(Criterion::Before)));
    criteria.extend(filter.has_attachment.map(Criterion::HasAttachment));
    criteria.extend(filter.is_unread.then_some(Criterion::Unread));
    criteria.extend(filter.is_flagged.then(|| other("flagged", "")));
    criteria.extend((!filter.any_of.is_empty()).then(|| other("any-text", &filter.any_of.join("\n"))));
    criteria.extend(filter.none_of.iter().map(|words| other("not-text", words)));
    if let Some(Person::Part(part)) = &filter.not_from {
        criteria.push(other("not-sender", part));
    }
    let [senders, recipients, unwanted] = [&filter.from, &filter.to, &filter.not_from].map(|person| match person {
        Some(Person::Addresses(addresses)) => addresses.clone(),
        _ => Vec::new(),
    });
    Ok((criteria, People { senders, recipients, unwanted }))
}

fn terms(person: &Option<Person>) -> Vec<String> {
    match person {
        Some(Person::Addresses(addresses)) => addresses.iter().flat_map(WholeAddress::search_terms).collect(),
        Some(Person::Part(part)) => vec![part.clone()],
        None => Vec::new(),
    }
}

pub fn needs_mirror(argument: &str) -> Error {
    Error::new(Kind::Unsupported, format!("`{argument}` needs a filled mirror of the account."))
}

/// Adds the way to a search that the server cannot make.
pub fn with_mirror_advice(account: &Account, error: Error) -> Error {
    if error.kind != Kind::Unsupported {
        return error;
    }
    let setting = account.config.variable("MIRROR");
    error.suggest(format!("Set MAILBAY_MIRROR=true, or {setting}=true for this account alone, and run `mailbay sync`."))
}
