//! What another program does to a mailbox reaches the mirror.

use super::*;

on_each_server!(each_kind_of_change_is_followed, mail_of_one_second_keeps_the_servers_order);

fn each_kind_of_change_is_followed(server: Server) {
    let mut mailbox = Mailbox::on(server);
    let [work, trash, drafts] = ["Kunder/木材", "Trash", "Drafts"].map(|name| mailbox.folder(name));
    let question = Mail::new("Question").text("> Quoted.\n杉板はいつ届きますか。");
    for (folder, mail) in [
        ("INBOX", question.clone()),
        ("INBOX", Mail::new("Plan").attach("plan.pdf", "application/pdf", "%PDF").seen()),
        ("INBOX", Mail::new("Last").html("<p>Hello <b>there</b></p>")),
        (&work, Mail::new("Re: Question").replying_to(&question)),
        (&drafts, Mail::new("Unsent").replying_to(&question)),
        (&trash, Mail::new("Binned").replying_to(&question)),
    ] {
        mailbox.imap.add(folder, &mail);
    }
    assert_eq!(mailbox.agreed(), ["Unsent", "Re: Question", "Last", "Plan", "Question"]);

    mailbox.change("INBOX", &[r"UID STORE 1 +FLAGS (\Seen \Answered)", r"UID STORE 2 FLAGS (\Flagged)"]);
    mailbox.change(&work, &[r"UID STORE 1 +FLAGS (\Deleted)"]);
    mailbox.change("INBOX", &[&format!("UID MOVE 3 {}", quoted(&trash))]);
    let commands = mailbox.sync();
    assert_eq!(commands.contains(" VANISHED)"), matches!(server, Server::Full | Server::Cyrus), "{commands}");
    assert_eq!(commands.contains("1:* (UID FLAGS)\r\n"), server == Server::Poor, "{commands}");
    assert_eq!(commands.matches("BODY.PEEK").count(), 1, "only the moved mail is new:\n{commands}");
    assert_eq!(mailbox.agreed(), ["Unsent", "Plan", "Question"]);

    mailbox.change(&work, &[r"UID STORE 1 -FLAGS (\Deleted)"]);
    mailbox.change("INBOX", &[r"UID STORE 1:* +FLAGS (\Deleted)", "EXPUNGE"]);
    assert_eq!(mailbox.agreed(), ["Unsent", "Re: Question"]);

    // The same name and UID come to mean another mail.
    mailbox.imap.command(&format!("RENAME {} {}", quoted(&work), quoted(&work.replace("木材", "Old"))));
    mailbox.imap.create(&work);
    assert_eq!(mailbox.imap.add(&work, &Mail::new("Rebuilt")), 1);
    assert_eq!(mailbox.agreed(), ["Rebuilt", "Unsent", "Re: Question"]);
}

#[test]
fn removals_are_found_without_qresync() {
    each_kind_of_change_is_followed(Server::Offering("IDLE ENABLE CONDSTORE ESEARCH"));
}

fn mail_of_one_second_keeps_the_servers_order(server: Server) {
    let mut mailbox = Mailbox::on(server);
    let folders = ["INBOX".into(), mailbox.folder("One"), mailbox.folder("Two")];
    // From 36 on, a UID has two digits in an id.
    for (number, folder) in [&folders[0]; 38].into_iter().chain(&folders).enumerate() {
        mailbox.imap.add(folder, &Mail::new(&format!("Mail {number}")).at("2026-03-01T09:00:00Z"));
    }
    assert_eq!(mailbox.agreed().len(), 41);
}

#[test]
fn a_folder_that_becomes_the_trash_leaves_searches() {
    let mut mailbox = Mailbox::on(Server::Poor);
    let bin = mailbox.folder("Bin");
    let trash = mailbox.folder("Trash");
    mailbox.imap.add(&bin, &Mail::new("Kept"));
    assert_eq!(mailbox.agreed(), ["Kept"]);
    mailbox.imap.command(&format!("DELETE {trash}"));
    assert!(mailbox.agreed().is_empty());
}

#[test]
fn a_large_folder_is_compared_by_searches_unless_they_are_capped() {
    let mut mailbox = Mailbox::on(Server::Poor);
    mailbox.imap.add("INBOX", &Mail::new("Many").seen());
    mailbox.change("INBOX", &["COPY 1:* INBOX"; 11]);
    mailbox.sync();
    let changes = [r"2048 FLAGS (\Flagged)", r"2047 FLAGS (\Answered \Draft)", r"2046 FLAGS (\Deleted)"];
    changes.iter().for_each(|change| mailbox.change("INBOX", &[&format!("UID STORE {change}")]));
    let commands = mailbox.sync();
    assert!(commands.contains("UID SEARCH UNSEEN") && commands.matches("FETCH").count() == 1, "{commands}");
    mailbox.agreed();

    mailbox.change("INBOX", &["UID EXPUNGE 2046", r"UID STORE 2045 FLAGS ()"]);
    mailbox.proxy.rewrite(ToServer, "UID SEARCH (ALL|UNSEEN)", "UID SEARCH 1:1000 $1");
    mailbox.agreed();
}

#[test]
fn a_refused_or_partial_answer_removes_nothing() {
    for (pattern, replacement) in [(r"\* 2 FETCH[^\n]*\n", ""), (r"(?s)\* 1 FETCH.*(m\d+) OK Fetch", "$1 NO Fetch")] {
        let mut mailbox = Mailbox::on(Server::Poor);
        for subject in ["One", "Two"] {
            mailbox.imap.add("INBOX", &Mail::new(subject));
        }
        mailbox.sync();
        mailbox.proxy.rewrite(ToClient, pattern, replacement);
        let mirror = &mailbox.home.run(&["sync", "--json"]).failed().json()["accounts"][0];
        assert_eq!((&mirror["state"], &mirror["messages"]), (&json!("stale"), &json!(2)), "{mirror}");
    }
}

#[test]
fn qresync_is_done_without_when_refused_and_on_icloud() {
    for server in [Server::Full, Server::Offering("ENABLE CONDSTORE QRESYNC XAPPLEPUSHSERVICE")] {
        let mut mailbox = Mailbox::on(server);
        mailbox.proxy.rewrite(ToServer, "ENABLE QRESYNC", "NOOP");
        for subject in ["One", "Two"] {
            mailbox.imap.add("INBOX", &Mail::new(subject));
        }
        mailbox.sync();
        mailbox.change("INBOX", &["UID MOVE 2 Trash"]);
        assert_eq!(mailbox.agreed(), ["One"]);
        assert_eq!(mailbox.commands().contains("CHANGEDSINCE"), server == Server::Full);
    }
}
