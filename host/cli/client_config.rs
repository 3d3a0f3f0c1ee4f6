//! `mailbay client-config`: the entry that makes an MCP client start or reach this server.

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use crate::config::{Settings, Source};
use crate::error::Result;
use crate::mcp::http::Options;

#[derive(Args)]
pub struct Arguments {
    client: Client,
    /// Print the URL form, for a running `mailbay serve --http`
    #[arg(long)]
    http: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Client {
    Cursor,
    ClaudeDesktop,
    ClaudeCode,
    Vscode,
}

/// The entry goes to stdout and the advice to stderr, so that the output can be redirected to a file.
pub fn run(Arguments { client, http }: Arguments, source: &Source, settings: &Settings) -> Result<()> {
    let options = http.then(|| Options::read(&settings.variables)).transpose()?;
    let entry = match &options {
        Some(options) => client.url_entry(options),
        None => client.typed("stdio", command_entry(source, settings)?),
    };
    let section = if client == Client::Vscode { "servers" } else { "mcpServers" };
    println!("{:#}", json!({ section: { "mailbay": entry } }));
    eprintln!("Add this to {}.", client.file());
    if let Some(options) = options {
        eprintln!("Keep `mailbay serve --http{}` running.", if source.demo { " --demo" } else { "" });
        if options.token.is_some() {
            eprintln!("{}", client.token_advice());
        }
    }
    Ok(())
}

fn command_entry(source: &Source, settings: &Settings) -> Result<Value> {
    let entry = crate::onboarding::command_entry(source.demo, settings)?;
    if std::env::vars_os().any(|(name, _)| name.to_string_lossy().starts_with("EMAIL_")) {
        eprintln!("The client may not get this shell's EMAIL_ variables. Put them in {}.", settings.env_file.display());
    }
    Ok(entry)
}

impl Client {
    /// Never holds the token itself: these files are often committed.
    fn url_entry(self, options: &Options) -> Value {
        if self == Self::ClaudeDesktop {
            // Its file takes only commands, so a bridge is needed. On Windows it splits arguments at spaces.
            let mut arguments = vec!["-y".to_owned(), "mcp-remote".to_owned(), options.url()];
            if options.token.is_none() {
                return json!({ "command": "npx", "args": arguments });
            }
            arguments.extend(["--header", "Authorization:${AUTHORIZATION}"].map(String::from));
            return json!({ "command": "npx", "args": arguments, "env": { "AUTHORIZATION": "Bearer YOUR_TOKEN" } });
        }
        let mut entry = self.typed("http", json!({ "url": options.url() }));
        if options.token.is_some() {
            let variable = if self == Self::ClaudeCode { "${MCP_HTTP_TOKEN}" } else { "${env:MCP_HTTP_TOKEN}" };
            entry["headers"] = json!({ "Authorization": format!("Bearer {variable}") });
        }
        entry
    }

    fn typed(self, transport: &str, mut entry: Value) -> Value {
        if matches!(self, Self::ClaudeCode | Self::Vscode) {
            entry["type"] = transport.into();
        }
        entry
    }

    fn file(self) -> &'static str {
        match self {
            Self::Cursor => "~/.cursor/mcp.json, or to .cursor/mcp.json in a project",
            Self::ClaudeDesktop => {
                "claude_desktop_config.json (Settings > Developer > Edit Config), and restart Claude"
            }
            Self::ClaudeCode => ".mcp.json in a project",
            Self::Vscode => ".vscode/mcp.json, or to the file that \"MCP: Open User Configuration\" opens",
        }
    }

    fn token_advice(self) -> &'static str {
        match self {
            Self::ClaudeDesktop => "Replace YOUR_TOKEN with the value of MCP_HTTP_TOKEN.",
            _ => "Set MCP_HTTP_TOKEN in the client's environment too.",
        }
    }
}
