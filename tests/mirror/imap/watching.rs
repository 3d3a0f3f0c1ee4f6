//! New mail, while a server is running.

use super::*;

on_each_server!(new_mail_shows_after_two_round_trips_and_other_changes_unasked);

fn inbox(client: &Client) -> Value {
    client.ok("list_emails", json!({}))
}

fn new_mail_shows_after_two_round_trips_and_other_changes_unasked(server: Server) {
    let mut mailbox = Mailbox::on(server);
    mailbox.imap.add("INBOX", &Mail::new("Old"));
    let client = serve_mirrored(&mut mailbox.home);
    eventually(|| {
        let last_reply = mailbox.proxy.transcript(ToClient).lines().last().map(String::from);
        mailbox.commands().ends_with(" IDLE\r\n") && last_reply.is_some_and(|line| line.starts_with('+'))
    });

    // Whatever follows the copying starts by opening a folder, and is held back.
    let before = mailbox.proxy.traffic().round_trips;
    mailbox.proxy.stall_at(ToServer, "BODY.PEEK");
    mailbox.imap.add("INBOX", &Mail::new("New").attach("plan.png", "image/png", "PNG"));
    eventually(|| mailbox.proxy.is_stalled());
    assert_eq!(mailbox.commands().rsplit("DONE\r\n").next().unwrap().matches("EXAMINE").count(), 1);
    assert!(mailbox.proxy.traffic().round_trips <= before + 1, "{}", mailbox.commands());
    mailbox.proxy.stall_at(ToServer, "EXAMINE");
    mailbox.proxy.resume();
    eventually(|| mailbox.proxy.is_stalled() && subjects(&inbox(&client)) == ["New", "Old"]);
    assert_eq!(mailbox.commands().rsplit("DONE\r\n").next().unwrap().matches("BODY").count(), 2);

    // This falls between the last check and the next IDLE.
    mailbox.change("INBOX", &[r"UID STORE 2 +FLAGS (\Seen)"]);
    mailbox.proxy.resume();
    eventually(|| inbox(&client)["emails"][0]["isUnread"] == false);
    eventually(|| mailbox.commands().ends_with(" IDLE\r\n"));
    mailbox.change("INBOX", &[r"UID STORE 2 +FLAGS (\Deleted)", "EXPUNGE"]);
    eventually(|| subjects(&inbox(&client)) == ["Old"]);
}

#[test]
fn a_quiet_wait_ends_with_one_renewal_of_idle() {
    let mut mailbox = Mailbox::on(Server::Poor);
    let client = serve_mirrored(&mut mailbox.home);
    eventually(|| mailbox.commands().contains("DONE\r\n") && mailbox.commands().ends_with(" IDLE\r\n"));
    let commands = mailbox.commands();
    assert_eq!(commands.rsplit(" IDLE\r\n").nth(1).unwrap().lines().count(), 2, "{commands}");
    mailbox.imap.add("INBOX", &Mail::new("New"));
    eventually(|| subjects(&inbox(&client)) == ["New"]);
}

#[test]
fn without_a_working_idle_the_inbox_is_polled() {
    for server in [Server::Offering("UIDPLUS"), Server::Full] {
        let mut mailbox = Mailbox::on(server);
        mailbox.proxy.rewrite(ToServer, " IDLE\r\n", " UNKNOWN\r\n");
        let client = serve_mirrored(&mut mailbox.home);
        eventually(|| mailbox.commands().ends_with(" NOOP\r\n"));
        mailbox.imap.add("INBOX", &Mail::new("New"));
        eventually(|| subjects(&inbox(&client)) == ["New"]);
        assert_eq!(mailbox.commands().matches(" IDLE").count(), usize::from(server == Server::Full));
    }
}
