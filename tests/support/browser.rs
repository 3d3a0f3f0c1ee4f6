//! `mailbay desk`, and the scenarios in `desk/tests` that drive Chromium against it.

use std::env;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Home;

pub struct Desk {
    /// With the token in its fragment.
    pub address: String,
    process: Mutex<Child>,
}

impl Desk {
    pub fn start(home: &Home) -> Self {
        let mut process = home.command(&["desk", "--no-open"]).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(process.stdout.as_mut().unwrap()).lines().next();
        Self { address: address.expect("the desk did not start").unwrap(), process: Mutex::new(process) }
    }

    /// Runs `desk/tests/SCENARIO.js`, which finds the JSON in `given`.
    #[track_caller]
    pub fn play(&self, scenario: &str, given: Value) {
        self.play_with(scenario, given, |request| panic!("the scenario asked for {request}"));
    }

    /// Also answers each `ask` of the scenario.
    #[track_caller]
    pub fn play_with(&self, scenario: &str, given: Value, mut answer: impl FnMut(Value) -> Value) {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let mut command = Command::new(root.join("target/tools/node/bin/node"));
        command.arg(root.join(format!("desk/tests/{scenario}.js"))).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut node = command.spawn().expect("Has scripts/install-test-deps.sh been run?");
        let mut answers = node.stdin.take().unwrap();
        writeln!(answers, "{}", json!({ "address": self.address, "given": given, "browser": chromium() })).unwrap();
        for request in BufReader::new(node.stdout.take().unwrap()).lines() {
            writeln!(answers, "{}", answer(serde_json::from_str(&request.unwrap()).unwrap())).unwrap();
        }
        assert!(node.wait().unwrap().success(), "the scenario {scenario} failed");
    }

    pub fn stop(&self) {
        let mut process = self.process.lock();
        process.kill().ok();
        process.wait().ok();
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.stop();
    }
}

fn chromium() -> PathBuf {
    let on_path =
        || env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("chromium")).find(|file| file.is_file());
    env::var_os("CHROMIUM").map(PathBuf::from).or_else(on_path).expect("Install chromium, or name it in CHROMIUM.")
}
