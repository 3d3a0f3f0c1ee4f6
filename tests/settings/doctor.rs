use crate::support::*;

#[test]
fn it_logs_in_for_sending_too_and_only_warns_of_a_fault_there() {
    let (dovecot, mut home) = (Dovecot::with().submission().start(), Home::new());
    dovecot.add_account(&mut home, "WORK", "ann@mail.test");
    assert!(!home.run(&["doctor"]).ok().text().contains("warn"));

    home.set("EMAIL_IMAP_WORK_SAVE_SENT", "alway").run(&["doctor"]).says("account WORK: SAVE_SENT has an unknown");
    home.unset("EMAIL_IMAP_WORK_SAVE_SENT").set("EMAIL_IMAP_WORK_SMTP_PASS", "wrong");
    home.run(&["doctor"]).ok().says("account WORK: reading works, but sending does not").says("WORK_SMTP_PASS");
    assert!(!home.set("MAILBAY_READ_ONLY", true).run(&["doctor"]).ok().text().contains("warn"));
}

#[test]
fn it_finds_faults_in_the_http_settings_and_in_a_workflows_files() {
    let mut home = Home::demo();
    home.run(&["doctor"]).ok();
    home.write("demo/config/triage/catalog.csv", "name,price,unit\nBoard,1.234,m\n");
    let report = home.set("MCP_HTTP_PORT", "abc").run(&["doctor"]).failed();
    report.says("FAIL  HTTP settings: MCP_HTTP_PORT").says("FAIL  resource products://catalog").says("line 2");
}

#[test]
fn the_command_that_it_gives_for_an_inactive_workflow_turns_it_on() {
    let mut home = Home::new();
    home.set("EMAIL_DEMO_SHOP_ADDRESS", "shop@mail.test");
    home.run(&["doctor"]).ok().says("plugin triage: inactive. Run `mailbay agent init --plugin triage`");
    home.run(&["agent", "init", "--plugin", "triage"]).ok();
    home.run(&["doctor"]).ok().says("plugin triage: active");
    home.run(&["agent", "init", "--plugin", "imap"]).failed().says("No plugin named imap with starter files");
}

#[test]
fn it_names_the_addresses_that_triage_lacks() {
    let mut home = Home::new();
    home.set("EMAIL_DEMO_SHOP_ADDRESS", "shop@mail.test").set("EMAIL_DEMO_OWN_ADDRESS", "me@mail.test");
    assert!(!home.run(&["doctor"]).ok().text().contains("_EMAIL is"));
    home.run(&["agent", "init"]).ok();
    home.run(&["doctor"]).says("SENDER_EMAIL is not set").says("MANAGER_EMAIL is not set");
    home.set("SENDER_EMAIL", "shp@mail.test").run(&["doctor"]).says("SENDER_EMAIL is the address of no account");
    home.set("SENDER_EMAIL", "Shop@mail.test").set("MANAGER_EMAIL", "me@mail.test");
    assert!(!home.run(&["doctor"]).ok().text().contains("_EMAIL is"));
}
