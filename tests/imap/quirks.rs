//! Other servers' faults, given to Dovecot by rewriting what passes the proxy.

use serde_json::json;

use super::{Account, Server, assert_mentions, subjects};
use crate::support::Direction::{ToClient, ToServer};
use crate::support::{Dovecot, Mail, column};

on_both_servers!(an_unreadable_reply_spoils_only_its_message, a_server_that_searches_only_ascii_is_helped_out);

fn an_unreadable_reply_spoils_only_its_message(server: Server) {
    let mut account = Account::on(server);
    account.receive(&["Before"]);
    account.imap.add("INBOX", &Mail::new("Bad grammar").attach("a.bin", "application/x-grammar", "a"));
    account.imap.add("INBOX", &Mail::new("Bad quoting").attach("a.bin", "application/x-quoting", "a"));
    account.receive(&["After"]);
    account.proxy.rewrite(ToClient, r#""x-grammar""#, "NIL");
    account.proxy.rewrite(ToClient, r#""x-quoting""#, r#""x-"quoting""#);

    let page = account.ok("list_emails", json!({}));
    assert_eq!(subjects(&page), ["After", "Bad quoting", "Bad grammar", "Before"]);
    assert_eq!(column(&page["emails"], "snippet"), ["Hello."; 4]);
    for id in &column(&page["emails"], "id")[1..3] {
        assert_mentions(&page["warnings"], id);
        assert_mentions(&account.ok("get_email_detail", json!({"email_id": id}))["body"], "Hello.");
    }
}

fn a_server_that_searches_only_ascii_is_helped_out(server: Server) {
    let mut account = Account::on(server);
    for (subject, text) in [("見積", "Timber, 杉板"), ("見積", "Nails"), ("Other", "Timber till Åre")] {
        account.imap.add("INBOX", &Mail::new(subject).text(text));
    }
    account.proxy.rewrite(ToServer, " UTF-8 ", " X-UNKNOWN ");
    for (query, expected) in [("見積 timber 杉板", "見積"), ("åRE", "Other")] {
        let page = account.ok("search_emails", json!({"query": query}));
        assert_eq!(subjects(&page), [expected]);
        assert_mentions(&page["warnings"], "only for ASCII");
    }
    assert!(account.ok("search_emails", json!({"query": "timber"}))["warnings"].is_null());
}

#[test]
fn threads_are_found_where_header_search_finds_nothing() {
    let mut account = Account::on(Server::Poor);
    let question = Mail::new("Delivery");
    let answer = Mail::new("SV: Delivery").replying_to(&question);
    account.imap.add("INBOX", &question);
    account.imap.add("INBOX.Sent", &answer);
    account.imap.add("INBOX", &Mail::new("New subject").replying_to(&answer));
    account.receive(&["Delivery of something else"]);
    account.proxy.rewrite(ToServer, r"HEADER ([A-Za-z-]+) ", "HEADER X-$1 ");

    let thread = account.ok("get_thread", json!({"email_id": account.id_of("INBOX", "Delivery")}));
    assert_eq!(subjects(&thread), ["Delivery", "SV: Delivery", "New subject"]);
}

#[test]
fn the_client_says_who_it_is_before_opening_a_folder() {
    let account = Account::on(Server::Full);
    account.list(json!({}));
    let commands = account.commands();
    assert!(commands.find(" ID (\"name\" \"mailbay\"").unwrap() < commands.find(" EXAMINE ").unwrap(), "{commands}");
}

#[test]
fn a_server_that_saves_every_match_is_not_asked_to_send_them_all() {
    let mut account = Account::on(Server::Full);
    account.receive(&["a", "b", "c"]);
    account.proxy.rewrite(ToServer, r"\(SAVE PARTIAL", "(SAVE COUNT PARTIAL");
    assert_eq!(account.list(json!({"limit": 2})), ["c", "b"]);
    assert_eq!(account.search(json!({"query": "hello", "limit": 2})), ["c", "b"]);
    assert!(!account.commands().contains("FETCH $"));
}

#[test]
fn on_gmail_all_mail_is_searched_without_the_inbox() {
    let config = "protocol imap {\n imap_capability = IMAP4rev1 X-GM-EXT-1\n}\n\
                  namespace inbox {\n mailbox \"[Gmail]/All Mail\" {\n auto = create\n special_use = \\All\n }\n}";
    let mut account = Account::with(Server::Full, Dovecot::with().config(config), &[]);
    let (archived, current) = (Mail::new("Archived"), Mail::new("Current").flag("InInbox"));
    for (folder, mail) in
        [("INBOX", &current), ("[Gmail]/All Mail", &current), ("[Gmail]/All Mail", &archived), ("Sent", &archived)]
    {
        account.imap.add(folder, mail);
    }
    account.proxy.rewrite(ToServer, r#"X-GM-RAW "-in:inbox""#, "UNKEYWORD InInbox");
    assert_eq!(account.search(json!({"query": "hello"})), ["Current", "Archived"]);
}

#[test]
fn a_reply_past_the_size_limit_is_refused_and_the_next_call_works() {
    let mut account = Account::on(Server::Full);
    account.receive(&["Huge"]);
    let id = account.id_of("INBOX", "Huge");
    account.proxy.rewrite(ToClient, r"BODY\[\]<0> \{\d+\}", "BODY[]<0> {3000000000}");
    assert_mentions(&account.err("get_email_detail", json!({"email_id": id})), "64 MiB");
    assert_eq!(account.list(json!({})), ["Huge"]);
}

#[test]
fn throttling_is_reported_rather_than_taken_for_no_mail() {
    let mut account = Account::on(Server::Poor);
    account.receive(&["Hidden"]);
    account.proxy.rewrite(ToClient, "OK Search completed", "BAD Request is throttled. Suggested Backoff Time: 9000 ms");
    assert_mentions(&account.err("search_emails", json!({"query": "hidden å"})), "throttled");
}

#[test]
fn a_read_only_folder_is_not_reported_as_changed() {
    let mut account = Account::on(Server::Full);
    account.receive(&["Shared"]);
    let id = account.id_of("INBOX", "Shared");
    account.proxy.rewrite(ToServer, " SELECT ", " EXAMINE ");
    assert_mentions(&account.err("modify_emails", json!({"email_ids": [id], "action": "flag"})), "only be read");
}

#[test]
fn a_search_that_may_have_been_capped_says_so() {
    let mut account = Account::on(Server::Poor);
    account.receive(&["Invoice"; 1001]);
    account.proxy.rewrite(ToServer, "UID SEARCH UNDELETED", "UID SEARCH 1:1000");
    assert_mentions(&account.ok("search_emails", json!({"subject": "invoice"}))["warnings"], "may have left some out");
}

#[test]
fn a_large_mail_with_an_unreadable_description_still_gives_its_whole_attachment() {
    let mut account = Account::on(Server::Full);
    let content = vec![7; 1_000_000];
    account.imap.add("INBOX", &Mail::new("Large").attach("a.bin", "application/x-grammar", content.clone()));
    account.proxy.rewrite(ToClient, r#""x-grammar""#, "NIL");
    let id = account.id_of("INBOX", "Large");

    let detail = account.ok("get_email_detail", json!({"email_id": id, "include_attachments": true}));
    assert_mentions(&detail["warnings"], "Only the start");
    let wanted = json!({"email_id": id, "attachment_id": detail["attachments"][0]["attachmentId"]});
    assert_eq!(account.ok("get_attachment", wanted)["size"], content.len());

    let held = account.ok("send_email", json!({"to": "bob@mail.test", "forward_id": id}));
    let shown = account.home.run(&["outbox", "show", held["outboxId"].as_str().unwrap(), "--json"]).ok().json();
    assert_eq!(shown["attachments"][0]["size"], content.len());
}

#[test]
fn too_many_connections_are_not_taken_for_a_wrong_password() {
    let account = Account::on(Server::Full);
    account.proxy.rewrite(ToClient, "H OK .*", "H NO [ALERT] Too many simultaneous connections. (Failure)\r");
    for _ in 0..3 {
        assert_eq!(account.err("list_emails", json!({}))["code"], -32002);
    }
}
