//! `mailbay plugin new`

use std::path::{Path, PathBuf};
use std::{fs, io};

use include_dir::{Dir, include_dir};

use crate::cli::terminal;
use crate::error::{Error, Result};
use crate::os::{Home, ensure_folder};
use crate::registry::is_plugin_name;

/// What the templates say in place of the plugin's name.
const PLACEHOLDER: &str = "myplugin";

/// The SDK finds the WIT by a relative path, so the copy keeps this layout.
static COPIED: [(&str, Dir); 2] = [
    ("mailbay/plugins/sdk", include_dir!("$CARGO_MANIFEST_DIR/plugins/sdk")),
    ("mailbay/wit", include_dir!("$CARGO_MANIFEST_DIR/wit")),
];

macro_rules! template {
    ($path:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/plugins/templates/", $path))
    };
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Lower-case letters and digits; also the name of the new folder
    name: String,
    #[arg(long, value_enum, default_value_t = Kind::Workflow)]
    kind: Kind,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Offers MCP tools that build on mail
    Workflow,
    /// Serves mail accounts
    Provider,
    /// Turns attachments into text
    Extractor,
}

pub fn run(home: &Home, Arguments { name, kind }: Arguments) -> Result<()> {
    if !is_plugin_name(&name) {
        return Err(Error::invalid(format!("{name:?} cannot name a plugin."))
            .suggest("Use up to 32 lower-case letters and digits, starting with a letter."));
    }
    let folder = PathBuf::from(&name);
    fs::create_dir(&folder).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::invalid(format!("./{name} already exists."))
            .suggest("Choose another name, or run this in another folder."),
        _ => Error::file("create", &folder, error),
    })?;
    write_project(&folder, &name, kind).map_err(|error| Error::file("write to", &folder, error))?;
    ensure_folder(&home.plugins())?;

    let component = format!("target/wasm32-wasip2/release/{name}.wasm");
    terminal::print(format!("Wrote ./{name}. Its code is in src/lib.rs. To build, test and install it:\n"));
    terminal::print(format!("  cd {name}\n  rustup target add wasm32-wasip2"));
    terminal::print(format!("  cargo build --release --target wasm32-wasip2\n  mailbay plugin test {component}"));
    terminal::print(format!("  cp {component} \"{}\"", home.plugins().display()));
    if matches!(kind, Kind::Provider) {
        terminal::print(format!("  mailbay plugin allow {name}"));
    }
    Ok(())
}

fn write_project(folder: &Path, name: &str, kind: Kind) -> io::Result<()> {
    let source = match kind {
        Kind::Workflow => template!("workflow/src/lib.rs"),
        Kind::Provider => template!("provider/src/lib.rs"),
        Kind::Extractor => template!("extractor/src/lib.rs"),
    };
    let files = [
        (".gitignore", "/target\n"),
        ("Cargo.toml", template!("project/Cargo.toml.in")),
        ("README.md", template!("project/README.md")),
        ("src/lib.rs", source),
    ];
    fs::create_dir(folder.join("src"))?;
    for (path, text) in files {
        fs::write(folder.join(path), text.replace(PLACEHOLDER, name))?;
    }
    for (path, copied) in &COPIED {
        fs::create_dir_all(folder.join(path))?;
        copied.extract(folder.join(path))?;
    }
    Ok(())
}
