//! Following the server: how soon new mail shows, and what waiting for it costs.

use std::thread::{self, JoinHandle, sleep};
use std::time::{Duration, Instant};

use crate::contenders::{Contender, Mailbay};
use crate::report::{Row, Target};
use crate::support::PATIENCE;
use crate::timing::{checked, medians, timed};
use crate::world::{LARGE, ROUND_TRIP, World, slow_link, wait_until_quiet};

const IDLE: Duration = Duration::from_secs(60);
/// The unit of Linux's figures of processor time.
const TICKS_A_SECOND: f64 = 100.0;

/// From when the server's notice reaches mailbay, until a list has the mail.
pub fn arrival(world: &mut World) -> Row {
    let link = slow_link(&world.dovecot);
    let (ours, _home) = world.serve_mirrored(&link, &[&world.mailboxes[LARGE]]);
    let [time, round_trips] = medians(|_| {
        wait_until_quiet(&link);
        world.deliver(LARGE);
        let (count, page) = (world.mailboxes[LARGE].count(), world.mailboxes[LARGE].newest());
        watch_for(|| link.traffic().bytes_to_client > 0);
        sleep(ROUND_TRIP / 2);
        // A list that came too soon would fetch the mail too, and add round trips that nothing waits for.
        let wait = timed(|| watch_for(|| ours.mirrors()[0]["messages"] == count)).0;
        let round_trips = link.traffic().round_trips;
        [wait + checked(|| ours.newest_of_all(), page), round_trips as f64]
    });
    let target = Target::RoundTrips { counted: round_trips as usize, most: 2 };
    Row::time("A new inbox mail shows, after the server's notice", &[time], target)
}

pub fn start_idling(world: &World) -> JoinHandle<Row> {
    let link = slow_link(&world.dovecot);
    let (ours, home) = world.serve_mirrored(&link, &world.small(10));
    thread::spawn(move || {
        let before = processor_seconds(&ours);
        sleep(IDLE);
        let share = (processor_seconds(&ours) - before) / IDLE.as_secs_f64();
        assert!(ours.mirrors().iter().all(|mirror| mirror["state"] == "current"), "{:?}", ours.mirrors());
        drop((ours, home, link));
        Row::new("Ten accounts, idle for a minute", "% of a core", &[share * 100.0], Target::AtMost(1.0))
    })
}

/// Looks far more often than the tests do, since the wait is what is measured.
fn watch_for(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the new mail never showed");
        sleep(Duration::from_millis(1));
    }
}

fn processor_seconds(ours: &Mailbay) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", ours.process().client.pid())).unwrap();
    let user_and_system = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
    user_and_system.map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>() / TICKS_A_SECOND
}
