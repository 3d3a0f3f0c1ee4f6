//! Builds the workspace's plugins that are not embedded in the executable.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::{Home, Output};

const TARGET: &str = "wasm32-wasip2";
const PROFILE: &str = env!("MAILBAY_GUESTS_PROFILE");

/// The component of a package such as `rogue-workflow` or `mailbay-jmap`, built once per test run.
pub fn build(package: &str) -> PathBuf {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !built.contains(package) {
        let mut cargo = cargo_build(Path::new(env!("CARGO_MANIFEST_DIR")));
        Output::of(cargo.args(["--locked", "--profile", PROFILE, "--package", package]), b"").ok();
        built.insert(package.into());
    }
    component(PROFILE, package)
}

/// Builds offline, with the versions and the profile of our own guests, so that their dependencies are reused.
pub fn build_project(home: &Home, name: &str) -> PathBuf {
    let project = home.path().join(name);
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock"), project.join("Cargo.lock")).unwrap();
    let mut cargo = cargo_build(&project);
    cargo.args(["--offline", "--profile", "plugin", "--config", "profile.plugin.inherits = 'release'"]);
    Output::of(&mut cargo, b"").ok();
    component("plugin", name)
}

/// `cargo build` for the guests' target, into the folder that all tests share.
pub fn cargo_build(project: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(project).args(["build", "--target", TARGET]);
    cargo.env("CARGO_TARGET_DIR", target_folder()).env("CARGO_BUILD_BUILD_DIR", target_folder());
    cargo
}

pub fn component(profile: &str, package: &str) -> PathBuf {
    target_folder().join(TARGET).join(profile).join(format!("{}.wasm", package.replace('-', "_")))
}

fn target_folder() -> PathBuf {
    env!("MAILBAY_GUESTS_FOLDER").into()
}
