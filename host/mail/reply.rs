//! What a reply or a forward takes from the mail that it follows, and what its writer may not have meant.

use std::collections::HashSet;

use crate::accounts::OwnAddresses;
use crate::compose::{Letter, deliverable};
use crate::decode::{Address, Envelope, WholeAddress};
use crate::text::first_chars;

/// As mail programs write them in English, Swedish, German and Japanese. Ours is the first.
const REPLY_PREFIXES: [&str; 4] = ["Re", "SV", "AW", "返信"];
const FORWARD_PREFIXES: [&str; 5] = ["Fwd", "FW", "VB", "WG", "転送"];
const MAX_NAMED: usize = 10;

/// Gives everyone whom the reply should reach, those with no usable address too.
pub fn answer(letter: &mut Letter, original: &Envelope, own: &OwnAddresses, to_all: bool) -> Vec<Address> {
    let is_ours = |address: &Address| own.has(&address.address);
    let senders = if original.reply_to.is_empty() { &original.from } else { &original.reply_to };
    // Answering our own mail continues it, to those whom it went to.
    let is_follow_up = senders.iter().all(is_ours) && !senders.is_empty() && !original.to.iter().all(is_ours);
    letter.to =
        if is_follow_up { original.to.iter().filter(|to| !is_ours(to)).cloned().collect() } else { senders.clone() };
    let mut meant = letter.to.clone();
    if to_all {
        let mut seen: HashSet<_> = meant.iter().map(key).collect();
        let others = original.to.iter().chain(&original.cc).filter(|other| !is_ours(other) && seen.insert(key(other)));
        meant.extend(others.cloned());
        letter.cc = meant[letter.to.len()..].iter().filter_map(deliverable).collect();
    }
    letter.subject = prefixed(&REPLY_PREFIXES, &original.subject);
    // RFC 5322, section 3.6.4.
    let ancestors = if original.references.is_empty() { &original.in_reply_to } else { &original.references };
    letter.references = ancestors.iter().chain(&original.message_id).cloned().collect();
    letter.in_reply_to = original.message_id.iter().cloned().collect();
    meant
}

/// For a reply to all whose recipients are settled.
pub fn left_out(letter: &Letter, meant: &[Address]) -> Vec<String> {
    let reached: HashSet<_> = letter.to.iter().chain(&letter.cc).chain(&letter.bcc).map(key).collect();
    let (replaced, unusable): (Vec<_>, Vec<_>) =
        meant.iter().filter(|one| !reached.contains(&key(one))).partition(|one| deliverable(one).is_some());
    let causes = [
        (replaced, "since `to` or `cc` takes the place of what reply_all fills in"),
        (unusable, "since mail cannot be sent to such an address"),
    ];
    let causes = causes.into_iter().filter(|(left_out, _)| !left_out.is_empty());
    causes.map(|(left_out, cause)| format!("Left out, {cause}: {}.", named(&left_out))).collect()
}

/// For a reply whose `to` was filled in.
pub fn diverted(letter: &Letter, original: &Envelope) -> Option<String> {
    let senders: HashSet<_> = original.from.iter().map(key).collect();
    let asked: HashSet<_> = original.reply_to.iter().map(key).filter(|asked| !senders.contains(asked)).collect();
    let elsewhere: Vec<_> = letter.to.iter().filter(|to| asked.contains(&key(to))).collect();
    let (to, from) = (named(&elsewhere), named(&original.from.iter().collect::<Vec<_>>()));
    (!elsewhere.is_empty())
        .then(|| format!("The reply goes to {to}, which the mail gives as its Reply-To. The mail is from {from}."))
}

fn key(address: &Address) -> String {
    WholeAddress::new(&address.address).spelling()
}

fn named(addresses: &[&Address]) -> String {
    let first: Vec<_> =
        addresses.iter().take(MAX_NAMED).map(|one| first_chars(&one.to_string(), 200).to_owned()).collect();
    let more = addresses.len() - first.len();
    first.join(", ") + &if more == 0 { String::new() } else { format!(" and {more} more") }
}

pub fn forward_subject(original: &Envelope) -> String {
    prefixed(&FORWARD_PREFIXES, &original.subject)
}

/// One prefix takes the place of any run of them. Ours stays as it was spelt.
fn prefixed(prefixes: &[&str], subject: &str) -> String {
    let subject = first_chars(subject, 1000);
    let (mut prefix, mut rest) = (None, subject);
    while let Some((word, after)) = rest.split_once([':', '：'])
        && prefixes.iter().any(|known| known.eq_ignore_ascii_case(word.trim()))
    {
        prefix = prefix.or(Some(word).filter(|word| word.eq_ignore_ascii_case(prefixes[0])));
        rest = after.trim_start();
    }
    format!("{}: {rest}", prefix.unwrap_or(prefixes[0])).trim_end().into()
}

#[cfg(test)]
mod tests {
    use super::{REPLY_PREFIXES, prefixed};

    #[test]
    fn prefixes_do_not_pile_up() {
        for subject in ["Offert: tak", "SV: Offert: tak", "Re: SV: sv: Re:Offert: tak", "返信： Offert: tak"] {
            assert_eq!(prefixed(&REPLY_PREFIXES, subject), "Re: Offert: tak");
        }
        assert_eq!(prefixed(&REPLY_PREFIXES, "Fwd: SV: x"), "Re: Fwd: SV: x");
    }
}
