//! The definitions that keep the agent running.

use std::process::Command;

use crate::support::home::binary;
use crate::support::*;

const ODD_FILE: &str = "Åsa's 100% $shop & <co>.env";

fn printed(home: &Home, manager: &[&str]) -> String {
    home.write(ODD_FILE, "");
    home.run(&[&["--env-file", ODD_FILE, "service", "print"], manager].concat()).ok().stdout
}

#[test]
fn systemd_finds_no_fault_in_the_unit() {
    let home = Home::new();
    let unit = printed(&home, &[]);

    let verified =
        Command::new("systemd-analyze").arg("verify").arg(home.write("mailbay.service", &unit)).output().unwrap();

    let complaints = String::from_utf8_lossy(&verified.stderr);
    assert!(verified.status.success() && !complaints.contains("mailbay.service"), "{complaints}");
    assert!(unit.contains(r#"/Åsa's 100%% $$shop & <co>.env" "agent" "--watch""#), "{unit}");
}

#[test]
fn the_other_two_are_xml_that_keeps_every_path() {
    let home = Home::new();
    for manager in ["launchd", "task-scheduler"] {
        let definition = printed(&home, &[manager]);
        let document = roxmltree::Document::parse(&definition).unwrap();
        let text: String =
            document.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect();
        for part in
            [binary().to_str().unwrap(), home.path().join(ODD_FILE).to_str().unwrap(), "MAILBAY_HOME", "--watch"]
        {
            assert!(text.contains(part), "{definition}");
        }
    }
}
