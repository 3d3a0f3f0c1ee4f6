//! One call must not hold up the others.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, RwLock};

use serde_json::json;

use super::Mailbox;
use crate::sandbox::{act, rogue};
use crate::support::*;

/// Passes IMAP on, but holds each link that asks for an attachment while `gate` is locked.
fn slow_downloads(port: u16, gate: Arc<RwLock<()>>, asked: Arc<AtomicUsize>) -> tcp::Listener {
    tcp::Listener::start(move |client| {
        let server = tcp::connect(port).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| std::io::copy(&mut &server, &mut &client).ok());
            for line in BufReader::new(&client).lines().map_while(Result::ok) {
                if line.contains("BODY.PEEK[2]") {
                    asked.fetch_add(1, Ordering::SeqCst);
                    drop(gate.read());
                }
                (&server).write_all(format!("{line}\r\n").as_bytes()).ok();
            }
            server.shutdown(Shutdown::Both).ok();
        });
    })
}

#[test]
fn small_reads_get_past_large_downloads() {
    let text = "Many words. ".repeat(5000);
    let mail = Mail::new("Plan").text(&text).attach("plan.bin", "application/octet-stream", vec![200; 600_000]);
    let mut mailbox = Mailbox::with(&mail);
    let (gate, asked) = (Arc::<RwLock<()>>::default(), Arc::<AtomicUsize>::default());
    let (id, link) = (mailbox.newest_id(), slow_downloads(mailbox.proxy.port(), gate.clone(), asked.clone()));
    let client = mailbox.home.set("EMAIL_IMAP_ANN_PORT", link.port).serve();
    mailbox.proxy.reset();

    let closed = gate.write().unwrap();
    let download = json!({"account_name": "ANN", "email_id": id, "attachment_id": "2"});
    let downloads = [0, 1, 2].map(|_| client.start_call("get_attachment", download.clone()));
    eventually(|| asked.load(Ordering::SeqCst) > 0);
    for _ in 0..3 {
        assert_eq!(client.ok("get_unread_count", json!({"account_name": "ANN"}))["total"], 1);
        assert_mentions(&client.ok("get_email_detail", json!({"account_name": "ANN", "email_id": id})), "Many words");
    }
    assert_eq!(asked.load(Ordering::SeqCst), 1);

    drop(closed);
    assert_eq!(downloads.map(|call| client.finish_call(call).unwrap()["size"].take()), [600_000; 3]);
    assert_eq!(mailbox.proxy.traffic().connections, 2);
}

#[test]
fn cancelled_reads_stop() {
    let mailbox = Mailbox::with(&Mail::new("Hello"));
    let client = mailbox.home.serve();
    mailbox.proxy.stall_at(Direction::ToServer, "needle");
    let search = |number| json!({"account_name": "ANN", "folder": "INBOX", "query": format!("needle{number}x")});
    let searches: Vec<_> = (0..40).map(|number| client.start_call("search_emails", search(number))).collect();
    eventually(|| mailbox.proxy.is_stalled());
    searches.iter().for_each(|id| client.notify("notifications/cancelled", json!({"requestId": id})));
    client.request("ping", json!({})).unwrap();
    mailbox.proxy.resume();

    assert_eq!(client.ok("get_unread_count", json!({}))["total"], 1);
    let commands = mailbox.proxy.transcript(Direction::ToServer);
    let asked = (0..40).filter(|number| commands.contains(&format!("needle{number}x"))).count();
    assert!(asked <= 2, "{asked} searches reached the server");
}

#[test]
fn a_cancelled_move_is_finished() {
    let mut mailbox = Mailbox::with(&Mail::new("Hello"));
    let client = mailbox.home.serve();
    let call = client.start_call("modify_emails", mailbox.stalling_move());
    eventually(|| mailbox.proxy.is_stalled());
    client.notify("notifications/cancelled", json!({"requestId": call}));
    client.request("ping", json!({})).unwrap();
    mailbox.proxy.resume();
    eventually(|| client.log().contains("Called modify_emails"));
    assert_eq!(mailbox.counts(), [0, 1]);
}

#[test]
fn a_stalled_request_of_a_batch_loses_no_other() {
    let service = tcp::Listener::start(|mut stream| {
        let head: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        match head.first().and_then(|line| line.split(['/', ' ']).nth(2)) {
            Some("1") | None => drop(stream.read(&mut [0])),
            Some(number) => drop(write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{number}")),
        }
    });
    let (origin, mut home) = (format!("http://127.0.0.1:{}", service.port), Home::demo());
    home.set("MAILBAY_PLUGIN_ROGUE_TOKEN", PASSWORD).set("MAILBAY_TIMEOUT", 8);
    home.install_plugin_bytes(&rogue(&[&format!("origin={origin}")]), "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();
    let client = home.serve();

    let mut expected: Vec<_> = (0..60).map(|number| number.to_string()).collect();
    expected[1] = "timeout".into();
    assert_eq!(act(&client, "http-each", &origin).unwrap(), json!(expected));
}
