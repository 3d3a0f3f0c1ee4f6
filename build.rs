//! Builds the bundled plugins for `wasm32-wasip2`, and lists them for the host to embed.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const BUNDLED: [&str; 4] = ["demo", "gmail", "imap", "triage"];
const TARGET: &str = "wasm32-wasip2";

/// Set for the outer build, and wrong for the guests'.
const OUTER_BUILD_VARIABLES: [&str; 4] =
    ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CLIPPY_ARGS"];

fn main() {
    if let Err(error) = embed_plugins() {
        println!("cargo::error={error}");
    }
}

fn embed_plugins() -> Result<(), Box<dyn Error>> {
    for path in ["wit", "plugins/sdk", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={path}");
    }
    for name in BUNDLED {
        println!("cargo::rerun-if-changed=plugins/{name}");
    }
    require_target()?;

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    let built = build_guests(&out_dir.join("guests"))?;
    let mut list = String::from("&[");
    for name in BUNDLED {
        write!(list, "({name:?}, include_bytes!({:?})),", built.join(format!("mailbay_{name}.wasm")))?;
    }
    fs::write(out_dir.join("bundled.rs"), list + "]")?;
    Ok(())
}

fn require_target() -> Result<(), Box<dyn Error>> {
    let output = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8(output.stdout)?.trim()).exists() {
        return Ok(());
    }
    Err(format!("The bundled plugins need the {TARGET} target. Run: rustup target add {TARGET}").into())
}

/// The outer cargo holds the lock on its own folders, so this one gets others.
fn build_guests(folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args(["build", "--locked", "--profile", "plugin", "--target", TARGET]);
    cargo.args(BUNDLED.map(|name| format!("--package=mailbay-{name}")));
    cargo.env("CARGO_TARGET_DIR", folder).env("CARGO_BUILD_BUILD_DIR", folder);
    for variable in OUTER_BUILD_VARIABLES {
        cargo.env_remove(variable);
    }
    if !cargo.status()?.success() {
        // An exit code, unlike `cargo::error`, makes cargo show the compiler's messages.
        std::process::exit(1);
    }
    Ok(folder.join(TARGET).join("plugin"))
}
