//! Finds a conversation in a mirror.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::abi::Message;
use crate::store::mirror::{Copies, Member, Outcome};

/// The newest `most` messages of the conversation around `id`, newest first, and how many it has in all.
/// None if the mirror does not have that mail.
pub fn conversation(copies: &Copies, id: &str, most: usize) -> Outcome<Option<(Vec<Message>, usize)>> {
    let mut others = copies.relatives(id)?;
    let Some(seed) = others.iter().position(|member| member.id == id).map(|at| others.swap_remove(at)) else {
        return Ok(None);
    };
    let (home, is_by_headers) = (seed.folder, seed.links.thread.is_none());
    others.retain(|member| member.is_threaded || member.folder == home);
    let mut members = linked(seed, others);
    let order = copies.order()?;
    if is_by_headers {
        // Several folders may hold the same mail. The seed comes first, and so stays.
        members[1..].sort_by(|a, b| (a.folder != home).cmp(&(b.folder != home)).then_with(|| order(&a.id, &b.id)));
        let mut seen = HashSet::new();
        members.retain(|member| member.links.own.clone().is_none_or(|own| seen.insert(own)));
    }
    // Within one second, a reply comes after what it answers.
    let place =
        |member: &Member| Reverse((member.arrival, if is_by_headers { member.links.ancestors.len() } else { 0 }));
    members.sort_by(|a, b| place(a).cmp(&place(b)).then_with(|| order(&b.id, &a.id)));
    let messages = members.iter().take(most).filter_map(|member| copies.message(&member.id).transpose());
    Ok(Some((messages.collect::<Outcome<_>>()?, members.len())))
}

/// The seed, and all that a chain of shared ids leads to from it.
fn linked(seed: Member, mut others: Vec<Member>) -> Vec<Member> {
    let (mut members, mut known, mut looked_at) = (vec![seed], HashSet::new(), 0);
    while looked_at < members.len() {
        known.extend(members[looked_at..].iter().flat_map(|member| member.links.all()).cloned());
        looked_at = members.len();
        members.extend(others.extract_if(.., |other| other.links.all().any(|link| known.contains(link))));
    }
    members
}
