//! Lists and searches from mirrors that are current.

use crate::contenders::{Mailbay, Peer};
use crate::language::{common_word, middling_word};
use crate::mailbox::{Mailbox, PAGE, newest_of};
use crate::notmuch::Notmuch;
use crate::report::{Row, Table, Target};
use crate::support::Home;
use crate::timing::{checked, medians, newest, timed};
use crate::world::{HUGE, LARGE, World, slow_link};

/// Each run asks for other words, so that nobody can remember the answer.
#[derive(Clone, Copy)]
pub enum Search {
    Common,
    Rare,
    Japanese,
    TwoWords,
}

impl Search {
    /// Its words, and the newest of the mails in which each has a word that `fits` it.
    fn case(self, mailbox: &Mailbox, run: usize, fits: fn(&str, &str) -> bool) -> (Vec<String>, Vec<usize>) {
        let words = match self {
            Self::Common => vec![common_word(run)],
            Self::TwoWords => vec![common_word(run), middling_word(run)],
            Self::Rare | Self::Japanese => {
                let (word, hits) = mailbox.rare(run, matches!(self, Self::Japanese));
                return (vec![word], hits);
            }
        };
        (words.iter().map(|word| word.to_string()).collect(), mailbox.holding(&words, fits).take(2 * PAGE).collect())
    }

    /// `ours` has `accounts` accounts, each with the mail of `mailbox`.
    pub fn in_mirrors(self, ours: &Mailbay, mailbox: &Mailbox, accounts: usize, run: usize) -> f64 {
        let (words, hits) = self.case(mailbox, run, |word, term| word.contains(term));
        let subjects = hits.iter().flat_map(|number| vec![mailbox.subject(*number); accounts]);
        checked(|| ours.search_mirrors(&words.join(" "), "newest"), subjects.take(PAGE).collect())
    }

    fn in_notmuch(self, notmuch: &Notmuch, mailbox: &Mailbox, run: usize) -> f64 {
        let (words, hits) = self.case(mailbox, run, |word, term| word == term);
        notmuch.search(mailbox, &words, hits)
    }
}

pub fn lists(world: &World, table: &mut Table) {
    let (large, huge) = (&world.mailboxes[LARGE], &world.mailboxes[HUGE]);
    for (work, accounts, factor) in [
        ("Newest 20 of 10,000", vec![large], 20.0),
        ("Newest 20 of 100,000", vec![huge], 50.0),
        ("Newest 20 over ten accounts", world.small(10), 20.0),
    ] {
        let link = slow_link(&world.dovecot);
        let (ours, _home) = world.serve_mirrored(&link, &accounts);
        let peer_home = Peer::home(world, &accounts);
        let peer = Peer::start(&peer_home);
        let [time, round_trips, peer_time] = medians(|_| {
            let expected = newest_of(&accounts);
            link.reset();
            [
                checked(|| ours.newest_of_all(), expected),
                link.traffic().round_trips as f64,
                checked(|| peer.newest_of_each(&accounts), accounts.iter().map(|mailbox| mailbox.newest()).collect()),
            ]
        });
        let row = Row::time(work, &[time, peer_time], Target::Faster(factor)).against("the peer");
        table.add(row.and(Target::RoundTrips { counted: round_trips as usize, most: 0 }));
    }
}

pub fn searches(world: &World, table: &mut Table) {
    let (notmuch, huge, link) = (Notmuch::open(world), &world.mailboxes[HUGE], slow_link(&world.dovecot));
    let (ours, _home) = world.serve_mirrored(&link, &[huge]);
    let [_, rare, _] = [
        ("A common word: newest 20 of 100,000", Search::Common),
        ("A rare word: newest 20 of 100,000", Search::Rare),
        ("Two words: newest 20 of 100,000", Search::TwoWords),
    ]
    .map(|(work, search)| {
        let times = medians(|run| [search.in_mirrors(&ours, huge, 1, run), search.in_notmuch(&notmuch, huge, run)]);
        table.add(Row::time(work, &times, Target::Faster(1.0)).against("notmuch"));
        times[0]
    });
    let [japanese] = medians(|run| [Search::Japanese.in_mirrors(&ours, huge, 1, run)]);

    // Last, since the server may search on after mailbay has given up.
    table.add(beside_the_server(world, "A rare word in the bodies of 100,000", rare, false));
    table.add(beside_the_server(world, "A Japanese word in the bodies of 100,000", japanese, true));
}

/// The server is asked only once, since that takes seconds.
fn beside_the_server(world: &World, work: &'static str, mirrored: f64, is_japanese: bool) -> Row {
    let huge = &world.mailboxes[HUGE];
    let home = world.mailbay_home(Home::new(), &[huge]);
    let ours = Mailbay::start(&home);
    newest(&ours, huge);
    let (word, hits) = huge.rare(1, is_japanese);
    let expected: Vec<String> = hits.iter().map(|number| huge.subject(*number)).collect();
    let (time, (found, has_warned)) = timed(|| ours.search_server(&word));
    assert!(found == expected || has_warned && found.iter().all(|subject| expected.contains(subject)), "{found:?}");
    let rival = if found == expected { "mirror off" } else { "mirror off; a lower bound, as it gave up" };
    Row::time(work, &[mirrored, time], Target::Faster(100.0)).against(rival)
}
