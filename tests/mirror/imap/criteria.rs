//! The filters that came with the mirror, served by the server alone.

use super::*;

on_each_server!(the_server_narrows_by_each_filter);

fn filled(server: Server) -> Mailbox {
    let mut mailbox = Mailbox::on(server);
    for mail in [
        Mail::new("Oak").text("Två plankor.").flag(r"\Flagged"),
        Mail::new("Pine").text("杉板の納期").from("Åsa Öberg <asa@shop.test>"),
        Mail::new("Birch").text("Next week, then."),
    ] {
        mailbox.imap.add("INBOX", &mail);
    }
    mailbox.home.set("MAILBAY_MIRROR", false);
    mailbox
}

#[track_caller]
fn assert_each_narrows(client: &Client) {
    for (arguments, expected) in [
        (json!({"flagged": true}), &["Oak"][..]),
        (json!({"not_from": "öberg"}), &["Birch", "Oak"]),
        (json!({"none_of": ["next week", "納期"]}), &["Oak"]),
        (json!({"any_of": ["birch", "納期", "\") ALL ("]}), &["Birch", "Pine"]),
        (json!({"any_of": ["plankor", "week"], "none_of": ["oak"], "not_from": "shop.test"}), &["Birch"]),
    ] {
        assert_eq!(subjects(&client.ok("search_emails", arguments.clone())), expected, "{arguments}");
    }
}

fn the_server_narrows_by_each_filter(server: Server) {
    assert_each_narrows(&filled(server).home.serve());
}

#[test]
fn filters_are_applied_here_when_the_server_refuses_or_ignores_their_words() {
    for (pattern, replacement) in
        [("CHARSET UTF-8", "CHARSET UNKNOWN"), (r#"(SUBJECT|FROM|TO|CC|BODY|TEXT) ""#, r#"OR ALL $1 ""#)]
    {
        let mailbox = filled(Server::Poor);
        mailbox.proxy.rewrite(ToServer, pattern, replacement);
        let client = mailbox.home.serve();
        assert_each_narrows(&client);
        assert_mentions(
            &client.ok("search_emails", json!({"none_of": ["oak", "納期"]})),
            "were looked for in the start",
        );
    }
}
