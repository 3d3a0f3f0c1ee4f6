//! Whether triage keeps up: unread mail from different customers on Dovecot, each ending in a held reply.
//!
//! `make bench-triage` runs it on a release build. Other sizes can be given as arguments, and `prices` measures
//! only price questions in a large catalogue.

#![allow(clippy::unwrap_used)]

#[path = "../tests/support/mod.rs"]
mod support;

use std::fs;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::json;
use support::{Dovecot, Home, Mail};

const SHOP: &str = "shop@mail.test";
const MAX_SECONDS_FOR_1000: f64 = 60.0;
const MAX_MEGABYTES: f64 = 200.0;
const MAX_SLOWDOWN: f64 = 1.2;
const MAX_CATALOG_SLOWDOWN: f64 = 3.0;
const QUESTIONS: usize = 11;

const MAILS: [(&str, &str); 4] = [
    ("Pris på reglar", "Hej! Vad kostar regel C24 45x145 och OSB 12 mm?"),
    ("Damaged boards", "Two of the boards in my order were cracked. Could you replace them?"),
    ("Möte", "Kan vi ses på tisdag kl 10 och gå igenom bygget?"),
    ("見積もりのお願い", "ウッドデッキを作りたいです。材料の見積もりをお願いします。"),
];

fn main() -> ExitCode {
    let given: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let scales = catalog_scales();
    if std::env::args().any(|argument| argument == "prices") {
        return if scales { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    }
    let mut first_pace = None;
    let mut keeps_up = true;
    println!("{:>7} {:>9} {:>10} {:>9}", "mails", "seconds", "ms a mail", "peak MB");
    for count in if given.is_empty() { vec![1_000, 10_000] } else { given } {
        let (seconds, megabytes) = measure(count);
        let pace = 1000.0 * seconds / count as f64;
        println!("{count:>7} {seconds:>9.1} {pace:>10.1} {megabytes:>9.0}");
        keeps_up &= match first_pace {
            None => pace < MAX_SECONDS_FOR_1000 && megabytes < MAX_MEGABYTES,
            Some(first) => pace <= first * MAX_SLOWDOWN,
        };
        first_pace.get_or_insert(pace);
    }
    println!("The targets (1,000 in a minute and 200 MB; ten times as many in 12 times as long) are met: {keeps_up}");
    if keeps_up && scales { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn catalog_scales() -> bool {
    println!("{:>8} {:>9} {:>11} {:>15}", "products", "first ms", "served ms", "new process ms");
    let [small, large] = [10_000, 100_000].map(|count| {
        let [first, served, fresh] = price_question(count);
        println!("{count:>8} {first:>9.0} {served:>11.1} {fresh:>15.1}");
        [served, fresh]
    });
    let scales = small.iter().zip(large).all(|(small, large)| large <= small * MAX_CATALOG_SLOWDOWN);
    println!("The target (ten times the products in at most three times as long) is met: {scales}");
    scales
}

/// Milliseconds for the question that builds the index, and the medians in a running server and in a new process.
fn price_question(products: usize) -> [f64; 3] {
    const THINGS: [&str; 7] = ["helmet", "saddle", "chain", "tyre", "pump", "lock", "lamp"];
    const KINDS: [&str; 5] = ["road", "gravel", "kids", "touring", "city"];
    let home = Home::demo();
    home.run(&["agent", "init"]).ok();
    let row =
        |at: usize| format!("Make{} {} {},{}.50,each,SK-{at}\n", at / 35, KINDS[at % 5], THINGS[at % 7], 1 + at % 90);
    let file = home.write("list.csv", format!("Name,Price,Unit,SKU\n{}", (0..products).map(row).collect::<String>()));
    home.run(&["agent", "import", file.to_str().unwrap()]).ok();
    let mut customers = 0;
    let mut median = |count: usize, call: &dyn Fn(serde_json::Value) -> serde_json::Value| {
        let times = (0..count).map(|_| {
            customers += 1;
            let (from, query) = (format!("c{customers}@mail.test"), "How much are your kids helmets, and SK-9001?");
            let started = Instant::now();
            let result = call(json!({"from_email": from, "subject": "Price", "product_query": query}));
            assert!(result["products"][0].is_object(), "{result}");
            1000.0 * started.elapsed().as_secs_f64()
        });
        let mut times: Vec<f64> = times.collect();
        times.sort_by(f64::total_cmp);
        times[count / 2]
    };
    let fresh = |arguments| home.call("handle_sales_email", arguments).unwrap();
    let (first, client) = (median(1, &fresh), home.serve());
    [first, median(QUESTIONS, &|arguments| client.ok("handle_sales_email", arguments)), median(QUESTIONS, &fresh)]
}

/// The time of one pass, and the peak memory of the agent and its server together.
fn measure(count: usize) -> (f64, f64) {
    let (server, mut home) = (Dovecot::start(), Home::new());
    server.add_account(&mut home, "SHOP", SHOP);
    home.run(&["agent", "init"]).ok();
    let business = fs::read_to_string(home.path().join("config/triage/business.toml")).unwrap();
    home.write("config/triage/business.toml", business.replace("replies_per_hour = 100", "replies_per_hour = 1000000"));
    let mut inbox = server.login(SHOP);
    for (number, (subject, text)) in MAILS.iter().cycle().take(count).enumerate() {
        inbox.add("INBOX", &Mail::new(subject).from(&format!("customer{number}@mail.test")).to(SHOP).text(text));
    }
    inbox.command("SELECT INBOX");
    drop(inbox);

    let results = home.path().join("results.jsonl");
    let started = Instant::now();
    let mut agent = home.command(&["agent", "--json"]).stdout(fs::File::create(&results).unwrap()).spawn().unwrap();
    let mut peak = 0.0_f64;
    while agent.try_wait().unwrap().is_none() {
        peak = peak.max(peak_megabytes(&agent.id().to_string()));
        std::thread::sleep(Duration::from_millis(50));
    }
    let seconds = started.elapsed().as_secs_f64();
    assert_eq!(fs::read_to_string(results).unwrap().matches(r#""status":"held""#).count(), count);
    (seconds, peak)
}

/// Of a process and its descendants.
fn peak_megabytes(pid: &str) -> f64 {
    let own = support::megabytes(pid, "VmHWM");
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    own.unwrap_or(0.0) + children.split_whitespace().map(peak_megabytes).sum::<f64>()
}
