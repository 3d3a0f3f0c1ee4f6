//! One client, which calls tools at random and checks every answer.

use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::TIMEOUT;
use crate::support::*;

pub const ACCOUNTS: [&str; 3] = ["ANN", "BOB", "SHOP"];
/// A folder whose mail nobody changes, but for flags, so that every answer about it is known.
pub const FOLDER: &str = "保存";
pub const MAILS: usize = 12;

/// Takes the parameters of `tools/call`, and gives its result.
pub type Transport<'a> = Box<dyn Fn(Value) -> Value + Send + 'a>;

pub struct Worker<'a> {
    transport: Transport<'a>,
    rng: Rng,
    start: Instant,
    tally: Tally,
}

#[derive(Default)]
pub struct Tally {
    pub calls: usize,
    pub faults: usize,
}

pub fn fill(mailbox: &mut Imap, account: &str) {
    mailbox.create(FOLDER);
    for number in 0..MAILS {
        let mail = Mail::new(&subject(account, number)).text(&format!("本文 word{number}x"));
        mailbox.add(FOLDER, &mail.attach("note.txt", "text/plain", subject(account, number)));
    }
}

fn subject(account: &str, number: usize) -> String {
    format!("{account} {number}")
}

impl<'a> Worker<'a> {
    pub fn new(transport: Transport<'a>, seed: u64, start: Instant) -> Self {
        Self { transport, rng: Rng::with_seed(seed), start, tally: Tally::default() }
    }

    pub fn run(mut self, length: Duration) -> Tally {
        while self.start.elapsed() < length {
            let account = self.rng.choice(ACCOUNTS).unwrap();
            match self.rng.u8(..8) {
                0 | 1 => self.list(account),
                2 | 3 => self.read(account),
                4 => self.overview(account),
                5 => self.write(account),
                6 => self.triage(),
                _ => self.call("misbehave", json!({"act": "version"})).map(|result| {
                    assert!(result["outcome"] == "1.0.0" || result["outcome"] == "2.0.0");
                }),
            };
            std::thread::sleep(Duration::from_millis(40));
        }
        self.tally
    }

    fn list(&mut self, account: &str) -> Option<()> {
        let is_fresh = self.rng.u8(..4) == 0;
        let page = self.call("list_emails", json!({"account_name": account, "folder": FOLDER, "fresh": is_fresh}))?;
        assert_eq!(
            column(&page["emails"], "subject"),
            (0..MAILS).rev().map(|number| subject(account, number)).collect::<Vec<_>>()
        );
        let counts = self.call("get_unread_count", json!({"folder": FOLDER}))?;
        assert_eq!(counts["total"], MAILS * (ACCOUNTS.len() - counts["errors"].as_array().map_or(0, Vec::len)));
        Some(())
    }

    fn read(&mut self, account: &str) -> Option<()> {
        let number = self.rng.usize(..MAILS);
        let found = self.call(
            "search_emails",
            json!({"account_name": account, "folder": FOLDER, "query": format!("本文 word{number}x")}),
        )?;
        found.get("warnings").is_none().then_some(())?;
        assert_eq!(column(&found["emails"], "subject"), [subject(account, number)]);
        let id = &found["emails"][0]["id"];
        let detail = self
            .call("get_email_detail", json!({"account_name": account, "email_id": id, "include_attachments": true}))?;
        assert_eq!(detail["body"], format!("本文 word{number}x"));
        let file =
            json!({"account_name": account, "email_id": id, "attachment_id": detail["attachments"][0]["attachmentId"]});
        assert_eq!(self.call("get_attachment", file)?["text"], subject(account, number));
        let thread = self.call("get_thread", json!({"account_name": account, "email_id": id}))?;
        assert!(thread.get("warnings").is_some() || column(&thread["emails"], "id") == [id], "{thread}");
        let action = self.rng.choice(["flag", "unflag"]);
        let changed =
            self.call("modify_emails", json!({"account_name": account, "email_ids": [id], "action": action}))?;
        assert_eq!(changed["changed"], json!([{"id": id}]));
        Some(())
    }

    fn overview(&mut self, account: &str) -> Option<()> {
        assert_eq!(column(&self.call("list_accounts", json!({}))?["accounts"], "accountName"), ACCOUNTS);
        assert_eq!(self.call("test_connection", json!({"account_name": account}))?["status"], "connected");
        assert!(
            column(&self.call("list_folders", json!({"account_name": account}))?["folders"], "name").contains(&FOLDER)
        );
        Some(())
    }

    /// All workers write the same mail for a few seconds, so that they compete for it.
    fn write(&mut self, account: &str) -> Option<()> {
        let subject = subject(account, self.start.elapsed().as_secs() as usize / 4);
        let mail = json!({"account_name": account, "to": "sink@mail.test", "subject": subject, "text": "Hej"});
        self.call("send_email", mail.clone())?;
        let draft = self.call("save_draft", mail)?;
        let drafts = self.call("list_emails", json!({"account_name": account, "folder": "drafts", "limit": 100}))?;
        let is_listed = drafts["emails"].as_array()?.iter().any(|listed| listed["id"] == draft["id"]);
        assert!(is_listed || drafts["warnings"].is_array(), "{draft} is not in {drafts}");
        self.call("modify_emails", json!({"account_name": account, "email_ids": [draft["id"]], "action": "trash"}))
            .map(drop)
    }

    /// They compete for the oldest customer too.
    fn triage(&mut self) -> Option<()> {
        let unread = self.call("get_unread_emails", json!({"limit": 1}))?;
        let mail = unread["emails"].get(0)?;
        let mut arguments = json!({"email_id": mail["id"], "from_email": mail["from"], "subject": mail["subject"]});
        let choices = [
            ("handle_sales_email", json!({"product_query": "regel 45x145"})),
            ("handle_support_email", json!({"body": "Trasig"})),
            ("handle_estimate_email", json!({"project_description": "Altan"})),
            ("handle_meeting_email", json!({})),
            ("notify_manager", json!({"body": "Trasig", "email_type": "support"})),
        ];
        let Some((tool, more)) = choices.get(self.rng.usize(..=choices.len())) else {
            return self.call("skip_email", json!({"email_id": mail["id"], "reason": "Unsure"})).map(drop);
        };
        arguments.as_object_mut()?.extend(more.as_object()?.clone());
        self.call(tool, arguments).map(drop)
    }

    /// None after a connection fault, which is the only error that the chaos excuses.
    fn call(&mut self, tool: &str, arguments: Value) -> Option<Value> {
        let started = Instant::now();
        let mut result = (self.transport)(json!({"name": tool, "arguments": arguments}));
        assert!(started.elapsed() < TIMEOUT * 3, "{tool} hung");
        self.tally.calls += 1;
        if result["isError"] == false {
            return Some(result["structuredContent"].take());
        }
        let error: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(error["error"]["code"], -32002, "{tool}: {error}");
        self.tally.faults += 1;
        None
    }
}
