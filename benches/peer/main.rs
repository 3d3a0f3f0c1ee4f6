//! mailbay beside its fastest peer, notmuch and hand-pipelined IMAP, on Dovecot over TLS behind a 50 ms round trip.
//! Every answer is checked.

#![allow(clippy::unwrap_used)]

mod attachments;
mod chart;
mod contenders;
mod filling;
mod floor;
mod following;
mod language;
mod letter;
mod mailbox;
mod million;
mod mirrored;
mod notmuch;
mod report;
#[path = "../../tests/support/mod.rs"]
mod support;
mod timing;
mod unmirrored;
mod world;

use clap::{Parser, ValueEnum};
use report::Table;
use world::World;

#[derive(Parser)]
struct Options {
    /// The groups of rows to measure. Without it, all but the million.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Group>,
    /// Puts each table that was measured whole into docs/performance.md.
    #[arg(long)]
    write: bool,
    /// Drops the mirrors that earlier runs have left.
    #[arg(long)]
    refill: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Unmirrored,
    /// Times `notmuch new` again. Without it, `fill` takes the time of an earlier run.
    Notmuch,
    Fill,
    List,
    Search,
    Arrival,
    Idle,
    Attachments,
    Million,
}

fn main() {
    use Group::*;

    let options = Options::parse();
    let wants = |group| if options.only.is_empty() { group != Million } else { options.only.contains(&group) };
    let divisor = std::env::var("BENCH_DIVISOR").map_or(1, |text| text.parse().expect("BENCH_DIVISOR is no number"));
    assert!(divisor == 1 || !options.write, "Only a run at full size may be written to the manual.");
    let mut world = World::open(divisor);
    if options.refill {
        world.drop_mirrors();
    }

    let mut off = Table::new("bench", &["Peer", "Floor"]);
    let mut on = Table::new("mirror", &["Against"]);
    let mut files = Table::new("attachments", &["Against"]);
    let mut million = Table::new("million", &["At 100,000"]);
    if wants(Unmirrored) {
        unmirrored::measure(&mut world, &mut off);
    }
    // Its minute passes while notmuch indexes, which a process that sleeps does not disturb.
    let idling = wants(Idle).then(|| following::start_idling(&world));
    if wants(Notmuch) {
        notmuch::Notmuch::index_anew(&world);
    }
    let idle = idling.map(|idling| idling.join().unwrap());
    if wants(Fill) {
        filling::measure(&world, &mut on);
    }
    if wants(List) {
        mirrored::lists(&world, &mut on);
    }
    if wants(Search) {
        mirrored::searches(&world, &mut on);
    }
    if wants(Arrival) {
        on.add(following::arrival(&mut world));
    }
    on.extend(idle.into_iter().collect());
    if wants(Attachments) {
        attachments::measure(divisor, &mut files);
    }
    if wants(Million) {
        million::measure(&world, &mut million);
    }

    let mirror_groups = [Fill, List, Search, Arrival, Idle];
    for (table, groups) in
        [(&off, &[Unmirrored][..]), (&on, &mirror_groups), (&files, &[Attachments]), (&million, &[Million])]
    {
        table.print();
        if options.write && groups.iter().copied().all(wants) {
            table.write();
        }
    }
    if options.write && wants(Unmirrored) {
        off.write_chart();
    }
}
