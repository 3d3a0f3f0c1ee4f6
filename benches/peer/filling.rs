//! A first filling: its time, memory and size, and what it does to a call meanwhile.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::contenders::{Contender, Mailbay};
use crate::mailbox::Mailbox;
use crate::notmuch::Notmuch;
use crate::report::{Row, Table, Target};
use crate::support::{Home, eventually};
use crate::timing::{medians, newest};
use crate::world::{HUGE, World};

/// Between two questions to a process that is filling.
const PAUSE: Duration = Duration::from_millis(200);
const LONGEST: Duration = Duration::from_secs(1200);

pub fn measure(world: &World, table: &mut Table) {
    let (notmuch, huge) = (Notmuch::open(world), &world.mailboxes[HUGE]);
    let folder = world.mirror_folder(&[huge]);
    fs::remove_dir_all(&folder).ok();
    let unmirrored = paced_list(&Mailbay::start(&world.direct_home(&[huge])), huge);

    let home = world.with_kept_mirrors(world.direct_home(&[huge]), &[huge]);
    let (start, ours) = (Instant::now(), Mailbay::start(&home));
    let meanwhile = list_while_filling(&ours, huge);
    while ours.mirrors()[0]["state"] != "current" {
        assert!(start.elapsed() < LONGEST, "{}\n{}", ours.mirrors()[0], ours.process().client.log());
        sleep(PAUSE);
    }
    let seconds = [start.elapsed().as_secs_f64(), notmuch.seconds];
    assert_eq!(ours.mirrors()[0]["messages"], huge.count());
    let no_slower = Target::Faster(1.0);
    table.add(Row::new("Filling 100,000, with no delay", "s", &seconds, no_slower).against("`notmuch new`"));
    table.add(Row::new("Its peak memory", "MB", &[ours.process().peak_megabytes()], Target::AtMost(250.0)));

    // The index may still be being joined, and `sync` waits for that.
    drop(ours);
    home.run(&["sync"]).ok();
    let sizes = [&folder, &notmuch.index()].map(|folder| bytes_below(folder) as f64 / 1e6);
    table.add(Row::new("Its size on disk", "MB", &sizes, Target::AtMostTimesPeer(1.5)).against("notmuch"));
    let mut add_list = |work, times: [f64; 2]| {
        table.add(Row::time(work, &times, Target::AtMostTimesPeer(1.5)).against("mirror off"));
    };
    add_list("A list while that runs, with no delay", [meanwhile, unmirrored]);

    let mut home = world.mailbay_home(Home::new(), &[huge]);
    let unmirrored = paced_list(&Mailbay::start(&home), huge);
    let meanwhile = list_while_filling(&Mailbay::start(home.set("MAILBAY_MIRROR", true)), huge);
    add_list("A list while filling, behind the round trip", [meanwhile, unmirrored]);
}

fn list_while_filling(ours: &Mailbay, mailbox: &Mailbox) -> f64 {
    eventually(|| ours.mirrors()[0]["messages"].as_u64() > Some(0));
    let time = paced_list(ours, mailbox);
    if ours.mirrors()[0]["state"] != "filling" {
        eprintln!("The filling ended before the lists did, so their time says little.");
    }
    time
}

/// The pauses let the lists meet different steps of a filling.
fn paced_list(ours: &Mailbay, mailbox: &Mailbox) -> f64 {
    medians(|_| {
        sleep(PAUSE);
        [newest(ours, mailbox)]
    })[0]
}

fn bytes_below(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_below(&entry.unwrap().path())).sum(),
        Err(_) => fs::metadata(path).unwrap().len(),
    }
}
