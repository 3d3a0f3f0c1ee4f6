//! One mail that cannot be fetched or decoded.

use jiff::Timestamp;
use serde_json::json;

use super::{ANN, Office, subjects};
use crate::support::*;

#[test]
fn mail_that_cannot_be_decoded_is_shown_as_the_server_would_show_it() {
    let mut office = Office::new();
    let open = |level| format!("Content-Type: multipart/mixed; boundary=b{level}-\r\n\r\n--b{level}-\r\n");
    let mails = [
        format!("Subject: Too deep\r\n{}\r\nCore", (0..90).map(open).collect::<String>()).into_bytes(),
        b"Subject: =?x-none?Q?=ZZ?=\r\nContent-Type: text/plain; charset=x-none\r\nContent-Transfer-Encoding: base64\r\n\r\n*!*".into(),
        format!("Content-Type: text/html\r\n\r\n<p>Start</p>{}Core", "<div>\r\n".repeat(900)).into_bytes(),
        (128..=255).cycle().take(700).collect(),
        b"\r\n".into(),
    ];
    for raw in mails {
        office.dovecot.login(ANN).append("INBOX", &raw, "", Timestamp::now());
    }
    let client = office.serve();
    assert_eq!(office.status()["messages"], 8);
    let truth_home = super::unmirrored(&office.home);
    // Not the snippets: of such mail the server has none, and the mirror may.
    let texts = |client: &Client| {
        let page = client.ok("list_emails", json!({}));
        let read = |id| client.ok("get_email_detail", json!({"account_name": "ANN", "email_id": id}));
        column(&page["emails"], "id").into_iter().map(read).collect::<Vec<_>>()
    };
    assert_eq!(texts(&client), texts(&truth_home.serve()));
}

#[test]
fn a_mail_that_the_server_cannot_read_keeps_no_other_out_of_the_mirror() {
    let office = Office::new();
    office.deliver("INBOX", &Mail::new("Newest"));
    // Dovecot can then list the mail from its cache, without the file.
    let truth = super::unmirrored(&office.home);
    let listed = truth.call("list_emails", json!({})).unwrap();
    let folder = office.dovecot.path().join("home").join(ANN).join("Maildir");
    let mut files = ["cur", "new"].into_iter().flat_map(|name| std::fs::read_dir(folder.join(name)).unwrap());
    let is_offer = |file: &std::fs::DirEntry| std::fs::read_to_string(file.path()).unwrap().contains("Subject: Offer");
    let file = files.find(|file| is_offer(file.as_ref().unwrap())).unwrap().unwrap();
    let set_mode = |mode| std::fs::set_permissions(file.path(), std::os::unix::fs::PermissionsExt::from_mode(mode));
    set_mode(0).unwrap();

    office.home.run(&["sync"]);
    assert_eq!(office.status()["messages"], 3, "{}", office.status());
    let ids = |page: serde_json::Value| column(&page["emails"], "id").join(" ");
    let [ours, theirs] = [&office.home, &truth].map(|home| home.call("list_emails", json!({})).map(ids).ok());
    assert_eq!(ours, theirs);
    office.home.run(&["doctor"]).says(listed["emails"][1]["id"].as_str().unwrap());

    set_mode(0o600).unwrap();
    office.home.run(&["sync"]).ok();
    assert_eq!(office.status()["messages"], 4);
}

#[test]
fn a_mail_that_gmail_garbles_is_not_left_out_in_silence() {
    let (gmail, mut home) = (FakeGmail::start(), Home::new());
    let ann = gmail.user(ANN);
    ann.add_account(&mut home, "ANN");
    let ids = ["Older", "Garbled", "Newer"].map(|subject| ann.add(&Mail::new(subject)));
    gmail.inject(&format!("GET /messages/{}", ids[1]), Fault::Answer(200, json!(["no mail"])), usize::MAX);
    home.set("MAILBAY_MIRROR", true).run(&["sync"]);
    home.run(&["doctor"]).says(&ids[1]);

    let page = home.call("list_emails", json!({}));
    assert!(page.as_ref().map_or(true, |page| page["warnings"].is_array()), "{page:?}");
    gmail.clear_faults();
    assert_eq!(subjects(&home.serve(), "list_emails", json!({})), ["Newer", "Garbled", "Older"]);
    assert_eq!(home.run(&["sync", "--json"]).ok().json()["accounts"][0]["messages"], 3);
}
