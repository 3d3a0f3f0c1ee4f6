//! `agent --watch`. Left alone, its next pass would come long after these tests give up.

use std::process::Command;

use crate::http::server::Server;
use crate::mirror::serve_mirrored;
use crate::support::*;

const SHOP: &str = "shop@mail.test";

fn open_shop() -> (Dovecot, Home) {
    let (server, mut home) = (Dovecot::with().submission().start(), Home::new());
    server.add_account(&mut home, "SHOP", SHOP);
    home.set("SEND_REAL_EMAILS", true).set("MANAGER_EMAIL", "boss@mail.test").run(&["agent", "init"]).ok();
    (server, home)
}

fn answers_each_customer_as_they_write(server: &Dovecot, mut command: Command) {
    command.args(["--watch", "--json"]);
    let agent = Client::spawn(command, Era::Handshake);
    let answered = || server.relay().envelopes().into_iter().flat_map(|envelope| envelope.to).collect::<Vec<_>>();
    let customers = ["ada@mail.test", "bo@mail.test", "cy@mail.test"];
    for (earlier, customer) in customers.into_iter().enumerate() {
        let question = Mail::new("Pris").from(customer).to(SHOP).text("Hej! Vad kostar regel C24 45 × 145?");
        server.login(SHOP).add("INBOX", &question);
        eventually(|| answered().len() > earlier);
    }
    agent.terminate();
    assert!(agent.wait().success());
    assert_eq!(answered(), customers);
}

#[test]
fn it_answers_new_mail_without_a_mirror() {
    let (server, home) = open_shop();
    answers_each_customer_as_they_write(&server, home.command(&["agent"]));
}

#[test]
fn it_answers_new_mail_of_the_served_account_from_a_mirror() {
    let (server, mut home) = open_shop();
    server.add_account(&mut home, "PRIVATE", "bob@mail.test");
    drop(serve_mirrored(home.set("SENDER_EMAIL", SHOP)));
    answers_each_customer_as_they_write(&server, home.command(&["agent"]));
}

#[test]
fn it_answers_new_mail_over_http() {
    let (server, mut home) = open_shop();
    let http = Server::start(home.set("MAILBAY_MIRROR", true));
    let url = format!("http://localhost:{}/mcp", http.port);
    answers_each_customer_as_they_write(&server, Home::new().command(&["agent", "--url", &url]));
}

#[test]
fn it_makes_no_pass_while_nothing_changes() {
    let (_server, mut home) = open_shop();
    let http = Server::start(home.set("MAILBAY_MIRROR", true));
    let proxy = Proxy::to(http.port);
    let url = format!("http://localhost:{}/mcp", proxy.port());
    let elsewhere = Home::new();
    let _agent = Client::spawn(elsewhere.command(&["agent", "--watch", "--json", "--url", &url]), Era::Handshake);
    let calls = |tool| proxy.transcript(Direction::ToServer).matches(tool).count();

    eventually(|| calls("get_unread_count") > 3);

    assert_eq!(calls("get_unread_emails"), 1);
}
