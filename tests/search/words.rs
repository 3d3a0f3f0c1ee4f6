//! Times, and what a search says when it finds nothing.

use serde_json::json;

use super::*;
use crate::support::{Mail, assert_mentions};

#[test]
fn a_time_without_an_offset_is_the_machines() {
    let (dovecot, mut home) = two_accounts();
    for time in ["22:59:59", "23:00:00"] {
        dovecot.login(ANN).add("INBOX", &Mail::new(time).at(format!("2026-03-09T{time}+09:00")));
    }
    let client = home.set("TZ", "JST-9").serve();
    for time in ["2026-03-09T23:00:00", "2026-03-09 23:00", "2026/03/09 23:00", "2026-03-09T14:00[UTC]"] {
        assert_eq!(found(&client, json!({"since": time})), ["23:00:00"], "{time}");
        assert_eq!(found(&client, json!({"before": time})), ["22:59:59"], "{time}");
    }
    for nonsense in ["2026-03-09T25:00", "2026-03-09T14:00[No/Where]"] {
        assert_eq!(client.err("search_emails", json!({"since": nonsense}))["code"], -32602);
    }
}

#[test]
fn a_search_without_a_hit_says_what_to_try() {
    let home = Home::demo();
    let client = home.serve();
    for (arguments, hint) in [
        (json!({"query": "Kyoto OR Osaka"}), "Use `any_of`"),
        (json!({"query": "regel -word"}), "cannot exclude"),
        (json!({"query": "From:maria"}), "the argument `from`"),
        (json!({"query": "has:attachment"}), "the argument `has_attachment`"),
        (json!({"query": "「見積」"}), "keep a phrase together"),
        (json!({"from": "nobody@shop.example"}), "matches only itself"),
        (json!({"before": "2001-01-01"}), "by arrival"),
    ] {
        let page = client.ok("search_emails", arguments);
        assert_mentions(&page["warnings"], hint);
        assert_mentions(&page["warnings"], "Junk and trash were left out");
    }
    for clear in [json!({"query": "regel"}), json!({"query": "chainsaw", "folder": "inbox"})] {
        assert!(client.ok("search_emails", clear)["warnings"].is_null());
    }
}
