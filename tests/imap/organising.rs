//! Flagging, moving and drafts.

use serde_json::{Value, json};

use super::{Account, Server, assert_mentions};
use crate::support::{Direction, Mail};

on_both_servers!(
    flags_change_on_the_named_mail_only,
    moving_gives_new_ids_and_erases_nothing_else,
    a_stale_id_changes_nothing,
    a_move_whose_link_is_cut_is_not_repeated,
    drafts_are_saved_replaced_and_trashed,
);

impl Account {
    #[track_caller]
    fn modify(&self, ids: &[&str], action: &str, folder: Option<&str>) -> Result<Value, Value> {
        let mut arguments = json!({"account_name": "ANN", "email_ids": ids, "action": action});
        if let Some(folder) = folder {
            arguments["folder"] = json!(folder);
        }
        self.client.call("modify_emails", arguments)
    }

    #[track_caller]
    fn subject_of(&self, id: &Value) -> Value {
        self.ok("get_email_detail", json!({"email_id": id}))["subject"].take()
    }
}

fn flags_change_on_the_named_mail_only(server: Server) {
    let mut account = Account::on(server);
    account.receive(&["Other", "Named"]);
    let id = account.id_of("INBOX", "Named");
    for (action, flags) in
        [("mark_read", "\\Seen"), ("flag", "\\Flagged \\Seen"), ("mark_unread", "\\Flagged"), ("unflag", "")]
    {
        assert_eq!(account.modify(&[&id], action, None).unwrap()["changed"], json!([{"id": id}]));
        let stored: Vec<String> =
            account.imap.messages("INBOX").iter().map(|message| message.flags.join(" ")).collect();
        assert_eq!(stored, ["", flags], "after {action}");
        assert_eq!(account.ok("list_emails", json!({}))["emails"][0]["isUnread"], !flags.contains("Seen"));
        assert_eq!(account.ok("get_unread_count", json!({}))["total"], if flags.contains("Seen") { 1 } else { 2 });
    }
}

fn moving_gives_new_ids_and_erases_nothing_else(server: Server) {
    let mut account = Account::on(server);
    account.imap.add("INBOX", &Mail::new("Flagged deleted").flag("\\Deleted"));
    account.receive(&["Stays", "a", "b", "c", "d"]);
    account.folder("請求書");
    for (names, action, folder, lands_in) in [
        (&["b", "a"][..], "move", Some("請求書"), "請求書"),
        (&["c"], "archive", None, "Archive"),
        (&["d"], "trash", None, "Trash"),
    ] {
        let ids: Vec<String> = names.iter().map(|name| account.id_of("INBOX", name)).collect();
        let result = account.modify(&ids.iter().map(String::as_str).collect::<Vec<_>>(), action, folder).unwrap();
        for (index, name) in names.iter().enumerate() {
            assert_eq!(result["changed"][index]["id"], ids[index]);
            assert_eq!(account.subject_of(&result["changed"][index]["newId"]), *name);
            assert_eq!(account.err("get_email_detail", json!({"email_id": ids[index]}))["code"], -32602);
        }
        let landed = account.imap.messages(&server.path(lands_in));
        assert!(landed.len() == names.len() && landed.iter().all(|message| message.flags.is_empty()), "{landed:?}");
    }
    account.ok("get_unread_count", json!({}));
    assert_eq!(account.imap.subjects("INBOX"), ["Flagged deleted", "Stays"]);

    // Trashing what is in the trash does not erase it.
    account.modify(&[&account.id_of("trash", "d")], "trash", None).unwrap();
    assert_eq!(account.imap.subjects(&server.path("Trash")), ["d"]);
}

#[test]
fn without_uidplus_the_original_stays_flagged_and_hidden() {
    let options = Server::Poor.options().config("protocol imap {\n imap_capability = IMAP4rev1 NAMESPACE\n}");
    let mut account = Account::with(Server::Poor, options, &[]);
    account.imap.add("INBOX", &Mail::new("Flagged deleted").flag("\\Deleted").seen());
    account.receive(&["a", "b"]);
    let (a, b) = (account.id_of("INBOX", "a"), account.id_of("INBOX", "b"));

    let changed = account.modify(&[&b, &a], "archive", None).unwrap()["changed"].take();
    assert_eq!([account.subject_of(&changed[0]["newId"]), account.subject_of(&changed[1]["newId"])], ["b", "a"]);
    assert_eq!(account.imap.subjects("INBOX"), ["Flagged deleted", "a", "b"]);
    assert!(account.list(json!({})).is_empty() && account.ok("get_unread_count", json!({}))["total"] == 0);
    assert!(!account.commands().contains("EXPUNGE") && !account.commands().contains("CLOSE"));

    let draft = account.ok("save_draft", json!({"to": "bob@mail.test", "subject": "Draft", "text": "…"}));
    assert_eq!(account.subject_of(&draft["id"]), "Draft");
}

fn a_stale_id_changes_nothing(server: Server) {
    let mut account = Account::on(server);
    let orders = account.folder("Orders");
    account.imap.add(&orders, &Mail::new("Old"));
    account.receive(&["Gone", "Present"]);
    let (old, gone, present) =
        (account.id_of("Orders", "Old"), account.id_of("INBOX", "Gone"), account.id_of("INBOX", "Present"));
    for command in [
        &format!("DELETE {orders}"),
        &format!("CREATE {orders}"),
        "SELECT INBOX",
        "UID STORE 1 +FLAGS (\\Deleted)",
        "CLOSE",
    ] {
        account.imap.command(command);
    }
    account.imap.add(&orders, &Mail::new("Same UID"));

    for action in ["trash", "flag"] {
        for id in [&old, &gone] {
            assert_eq!(account.modify(&[id], action, None).unwrap_err()["code"], -32602);
        }
    }
    assert_eq!(account.modify(&[&present], "move", Some("Nowhere")).unwrap_err()["code"], -32602);
    assert!([" STORE ", " COPY ", " MOVE "].iter().all(|command| !account.commands().contains(command)));

    let mixed = account.modify(&[&old, &present], "mark_read", None).unwrap();
    assert_eq!(mixed["changed"], json!([{"id": present}]));
    assert_mentions(&mixed["errors"], &old);
    assert!(account.imap.messages(&orders)[0].flags.is_empty());
}

fn a_move_whose_link_is_cut_is_not_repeated(server: Server) {
    let mut account = Account::on(server);
    account.receive(&["Once"]);
    let (archive, id) = (account.folder("Archive"), account.id_of("INBOX", "Once"));
    account.proxy.cut_before(Direction::ToClient, "[COPYUID");
    assert_eq!(account.modify(&[&id], "archive", None).unwrap_err()["code"], -32002);
    assert_eq!(account.imap.subjects(&archive), ["Once"]);
}

fn drafts_are_saved_replaced_and_trashed(server: Server) {
    let mut account = Account::on(server);
    account.receive(&["Not a draft"]);
    let draft = |subject| json!({"to": "bob@mail.test", "bcc": "eve@mail.test", "subject": subject, "text": "下書き"});
    let replacing = |id: &Value| {
        let mut arguments = draft("Second");
        arguments["draft_id"] = id.clone();
        arguments
    };
    let first = account.ok("save_draft", draft("First"))["id"].take();
    let drafts = server.path("Drafts");
    account.imap.add(&drafts, &Mail::new("Flagged deleted").flag("\\Deleted"));
    let second = account.ok("save_draft", replacing(&first))["id"].take();
    assert_eq!(account.id_of("drafts", "Second"), second);

    for wrong in [first, json!(account.id_of("INBOX", "Not a draft"))] {
        assert_eq!(account.err("save_draft", replacing(&wrong))["code"], -32602);
    }
    assert_eq!(account.imap.subjects("INBOX"), ["Not a draft"]);
    assert_eq!(account.imap.subjects(&drafts), ["Flagged deleted", "Second"]);
    let stored = account.imap.messages(&drafts).pop().unwrap();
    assert!(stored.has_flag("\\Draft") && stored.parsed().bcc().is_some());

    account.modify(&[second.as_str().unwrap()], "trash", None).unwrap();
    assert_eq!(account.imap.subjects(&server.path("Trash")), ["Second"]);
}
