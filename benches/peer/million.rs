//! Ten accounts of 100,000 mails beside ten of 10,000.

use std::collections::HashSet;

use crate::contenders::Mailbay;
use crate::language::common_word;
use crate::mailbox::{Mailbox, PAGE, newest_of};
use crate::mirrored::Search;
use crate::report::{Row, Table, Target};
use crate::timing::{checked, medians, timed};
use crate::world::{HUGE, LARGE, World, slow_link};

pub fn measure(world: &World, table: &mut Table) {
    let sides = [HUGE, LARGE].map(|index| {
        let (twins, link) = (world.twins(&world.mailboxes[index]), slow_link(&world.dovecot));
        let (time, (ours, home)) = timed(|| world.serve_mirrored(&link, &twins.iter().collect::<Vec<_>>()));
        eprintln!("Ten mirrors of {} mails were current after {:.0} s", twins[0].count(), time / 1e3);
        (ours, twins, home, link)
    });
    let mut compare = |work, time: &dyn Fn(&Mailbay, &[Mailbox], usize) -> f64| {
        let times = medians(|run| sides.each_ref().map(|(ours, twins, ..)| time(ours, twins, run)));
        table.add(Row::time(work, &times, Target::AtMostTimesPeer(3.0)).against("ten accounts"));
    };
    compare("Newest 20 of 1,000,000", &|ours, twins, _| {
        checked(|| ours.newest_of_all(), newest_of(&twins.iter().collect::<Vec<_>>()))
    });
    for (work, search) in [
        ("A common word", Search::Common),
        ("A rare word", Search::Rare),
        ("A Japanese word", Search::Japanese),
        ("Two words", Search::TwoWords),
    ] {
        compare(work, &|ours, twins, run| search.in_mirrors(ours, &twins[0], twins.len(), run));
    }
    compare("A common word, by relevance", &|ours, twins, run| by_relevance(ours, &twins[0], common_word(run)));
}

/// Every hit must hold the word, and the first must have it in its subject if any recent mail does.
fn by_relevance(ours: &Mailbay, mailbox: &Mailbox, word: &str) -> f64 {
    let (time, found) = timed(|| ours.search_mirrors(word, "relevance"));
    assert_eq!(found.len(), PAGE);
    let terms = [word];
    let subjects = || mailbox.holding(&terms, |word, term| word.contains(term)).map(|number| mailbox.subject(number));
    let mut unconfirmed: HashSet<&String> = found.iter().collect();
    assert!(subjects().any(|subject| unconfirmed.remove(&subject) && unconfirmed.is_empty()), "{word}: {found:?}");
    assert!(
        found[0].contains(word) || !subjects().take(100).any(|subject| subject.contains(word)),
        "{word}: {found:?}"
    );
    time
}
