//! A transcript with seeded oddities gives the clean transcript's answer, or says that something is wrong.

use serde_json::{Value, json};

use super::odd_server::OddServer;
use super::{Account, Server};
use crate::support::{Mail, Proxy, Security};

on_both_servers!(odd_transcripts_never_change_an_answer_in_silence_property);

fn odd_transcripts_never_change_an_answer_in_silence_property(server: Server) {
    let mut account = Account::on(server);
    let calls = fill(&mut account);
    let odd = OddServer::before(account.dovecot.imap_port(Security::Plain));
    account.proxy = Proxy::to(odd.port());
    account.home.set("EMAIL_IMAP_ANN_PORT", account.proxy.port());
    account.client = account.home.serve();
    let call = |(tool, arguments): &(&str, Value)| {
        let mut arguments = arguments.clone();
        arguments["account_name"] = json!("ANN");
        account.client.call(tool, arguments)
    };
    let clean: Vec<Value> = calls.iter().map(|one| call(one).unwrap()).collect();
    assert!(clean.iter().all(|answer| answer["warnings"].is_null()), "{clean:#?}");

    let cases = std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap());
    let mut reported = 0;
    for seed in 0..cases {
        // A new connection forgets which extensions have failed.
        account.proxy.cut();
        odd.seed(seed, [None, Some(12), Some(40), Some(120)][seed as usize % 4]);
        let mut spoilt = Vec::new();
        for (one, clean) in calls.iter().zip(&clean) {
            let answer = call(one);
            spoilt.extend(odd.take_spoilt());
            if answer.as_ref() != Ok(clean) {
                let is_reported = answer.as_ref().map_or(true, shows_trouble);
                assert!(
                    is_reported && !spoilt.is_empty(),
                    "seed {seed}, {one:?}:\n{answer:?}\nnot {clean}\n{spoilt:#?}"
                );
                reported += 1;
            }
        }
    }
    assert!(reported > 0, "no oddity did any harm");
}

/// One message has no room for a provider's warning, and shows an unreadable arrival time as 1970.
fn shows_trouble(answer: &Value) -> bool {
    answer["warnings"].is_array() || answer["receivedAt"] == "1970-01-01T00:00:00+00:00"
}

/// Gives the calls to make.
fn fill(account: &mut Account) -> Vec<(&'static str, Value)> {
    let question = Mail::new("Invoice 1").seen();
    account.imap.add("INBOX", &question);
    account.imap.add("INBOX", &Mail::new("Invoice 2").flag("\\Deleted"));
    account.imap.add("INBOX", &Mail::new("Plans").attach("plan.pdf", "application/pdf", "%PDF"));
    account.receive(&["Invoice 3", "Lunch"]);
    for name in ["Sent", "Alpha", "Beta", "Old mail", "Delta", "Gamma"] {
        let folder = account.folder(name);
        account.imap.add(&folder, &Mail::new("Re: Invoice 1").replying_to(&question));
    }
    let id = account.id_of("INBOX", "Invoice 1");
    vec![
        ("list_emails", json!({"limit": 3})),
        ("list_emails", json!({"limit": 3})),
        ("list_emails", json!({"unread_only": true})),
        ("search_emails", json!({"subject": "invoice", "folder": "INBOX"})),
        ("search_emails", json!({"query": "invoice", "limit": 3})),
        ("search_emails", json!({"subject": "invoice"})),
        ("get_email_detail", json!({"email_id": id})),
        ("get_thread", json!({"email_id": id})),
        ("get_unread_count", json!({})),
        ("list_folders", json!({})),
    ]
}
