//! Four clients mix every tool over stdio and HTTP, while links stall and drop, the mail server restarts
//! and plugins are swapped. Their three processes share the mirrors of two accounts; the third has none.
//! `make soak` runs it for ten minutes; `SOAK_SECONDS` sets another length.

mod chaos;
mod usage;
mod worker;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::http::server::{STATELESS, Server};
use crate::support::*;
use worker::{ACCOUNTS, Tally, Worker};

const TIMEOUT: Duration = Duration::from_secs(5);

#[test]
#[ignore = "takes ten minutes"]
fn nothing_crashes_hangs_errs_repeats_or_leaks() {
    let length = Duration::from_secs(std::env::var("SOAK_SECONDS").map_or(600, |text| text.parse().unwrap()));
    let (mut dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    let mut links = Vec::new();
    for account in ACCOUNTS {
        let user = format!("{}@mail.test", account.to_lowercase());
        links.push(dovecot.add_proxied_account(&mut home, account, &user, Security::Tls));
        links.push(dovecot.proxy_smtp(&mut home, account, Security::Tls));
        worker::fill(&mut dovecot.login(&user), account);
    }
    home.set("MAILBAY_TIMEOUT", TIMEOUT.as_secs())
        .set("SEND_REAL_EMAILS", true)
        .set("MAILBAY_SENDS_PER_HOUR", 1_000_000);
    home.set("SENDER_EMAIL", "shop@mail.test").set("MANAGER_EMAIL", "boss@mail.test");
    home.set("MAILBAY_MIRROR", true).set("EMAIL_IMAP_BOB_MIRROR", false);
    home.run(&["agent", "init"]).ok();
    let swaps = chaos::Swaps::prepare(&home);

    let (stdio, http) = ([home.serve(), home.serve_in(Era::Stateless)], Server::start(&home));
    let sessions = [http.session("2025-11-25"), http.session(STATELESS)];
    let processes = [&stdio[0], &stdio[1], &http.process];
    let (start, mut samples) = (Instant::now(), Vec::new());
    let tallies: Vec<Tally> = std::thread::scope(|scope| {
        let over_stdio = stdio
            .iter()
            .map(|client| Box::new(|call| client.request("tools/call", call).unwrap()) as worker::Transport);
        let over_http = sessions.iter().map(|session| {
            Box::new(|call| session.request("tools/call", call).message()["result"].take()) as worker::Transport
        });
        let workers = over_stdio.chain(over_http).zip(0..).map(|(transport, seed)| Worker::new(transport, seed, start));
        let workers: Vec<_> = workers.map(|worker| scope.spawn(move || worker.run(length))).collect();
        let mut rng = fastrand::Rng::with_seed(7);
        while start.elapsed() < length && !workers.iter().any(|worker| worker.is_finished()) {
            chaos::strike(&mut rng, &mut dovecot, &links, &swaps);
            samples.push(usage::sample(&processes, &links));
        }
        workers.into_iter().map(|worker| worker.join().unwrap()).collect()
    });

    check_mirrors(&home, &dovecot, &stdio[0]);
    for process in processes {
        process.terminate();
        assert!(process.wait().success() && !process.log().contains("panicked"));
        assert!(!process.log().contains("is made anew"), "{}", process.log());
    }
    let (calls, faults) = tallies.iter().fold((0, 0), |sum, tally| (sum.0 + tally.calls, sum.1 + tally.faults));
    println!("{calls} calls, of which {faults} reported a connection fault");
    assert!(faults * 4 < calls);
    check_deliveries(&home, &dovecot);
    usage::assert_level(&samples);
}

/// Once caught up, each mirror holds as much as the server does.
fn check_mirrors(home: &Home, dovecot: &Dovecot, client: &Client) {
    // Cuts that were set up may still be to come.
    let synced = wait_for(|| Some(home.run(&["sync", "--json"])).filter(|output| output.code == 0)).json();
    for account in ["ANN", "SHOP"] {
        let mut imap = dovecot.login(&format!("{}@mail.test", account.to_lowercase()));
        let mails =
            ["INBOX", "Sent", "Drafts", "Archive", "Junk", "Trash", worker::FOLDER].map(|name| imap.messages(name));
        let held = mails.iter().flatten().filter(|mail| !mail.has_flag("\\Deleted")).count();
        let mirror = synced["accounts"].as_array().unwrap().iter().find(|mirror| mirror["accountName"] == account);
        assert_eq!(mirror.unwrap()["messages"], held, "{synced}");
        let search = json!({"account_name": account, "folder": worker::FOLDER, "query": "本文"});
        eventually(|| client.call("search_emails", search.clone()).is_ok_and(|page| page["total"] == worker::MAILS));
    }
}

/// Every item of the outbox arrived as often as its status says, and no subject arrived twice.
fn check_deliveries(home: &Home, dovecot: &Dovecot) {
    let mut arrivals = BTreeMap::<(String, String), usize>::new();
    for envelope in dovecot.relay().envelopes() {
        let subject = mail_parser::MessageParser::new().parse(&envelope.data).unwrap().subject().unwrap().to_owned();
        *arrivals.entry((envelope.to[0].clone(), subject)).or_default() += 1;
    }
    assert_eq!(arrivals.iter().find(|(_, count)| **count > 1), None);
    let mut statuses = BTreeMap::<String, usize>::new();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    for item in home.run(&["outbox", "list", "--json"]).ok().json()["items"].as_array().unwrap() {
        let arrived = arrivals.contains_key(&(text(&item["to"][0]), text(&item["subject"])));
        assert!(item["status"] == "unknown" || arrived == (item["status"] == "sent"), "{item}");
        *statuses.entry(text(&item["status"])).or_default() += 1;
    }
    println!("outbox: {}", json!(statuses));
    assert!(statuses["sent"] > 0 && !statuses.contains_key("sending"));
}
