//! Builds the workspace's plugins that are not embedded in the executable.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::Output;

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
