//! The entry that makes an assistant start this server.

use serde_json::{Value, json};

use crate::config::Settings;
use crate::error::{Error, Result};

/// A client starts the server in another folder and without the shell's variables, so every path is spelled out.
pub fn command_entry(with_demo_flag: bool, settings: &Settings) -> Result<Value> {
    let program =
        std::env::current_exe().map_err(|error| Error::other(format!("Cannot find this program: {error}.")))?;
    let mut arguments = vec![json!("serve")];
    if with_demo_flag {
        arguments.push(json!("--demo"));
    }
    if settings.env_file != settings.home.env_file() {
        arguments.extend([json!("--env-file"), json!(settings.env_file.to_string_lossy())]);
    }
    let mut entry = json!({ "command": program.to_string_lossy(), "args": arguments });
    if ["MAILBAY_HOME", "XDG_DATA_HOME"].iter().any(|name| std::env::var_os(name).is_some_and(|path| !path.is_empty()))
    {
        entry["env"] = json!({ "MAILBAY_HOME": settings.home.root().to_string_lossy() });
    }
    Ok(entry)
}
