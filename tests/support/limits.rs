//! Runs the executable short of something. A limit on file size stands in for a full disk.

use std::process::Command;

use super::{Client, Home, Output};

/// The limit on file size would kill the process, which a full disk does not, so its signal is ignored.
pub fn on_a_disk_of(bytes: &str, home: &Home, command: &str) -> Command {
    let (mailbay, mut shell) = (home.command(&[]), Command::new("/bin/sh"));
    shell.env_clear().envs(mailbay.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(home.path()).args(["-c", "trap '' XFSZ; exec prlimit --fsize=\"$1\": \"$0\" \"$2\""]);
    shell.arg(mailbay.get_program()).args([bytes, command]);
    shell
}

pub fn set_room(client: &Client, bytes: &str) {
    limit(client, &format!("--fsize={bytes}:"));
}

pub fn limit(client: &Client, option: &str) {
    Output::of(Command::new("prlimit").args([option, "--pid", &client.pid().to_string()]), b"").ok();
}
