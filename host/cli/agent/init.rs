//! `mailbay agent init`

use serde_json::{Value, json};

use crate::agent::PLUGIN;
use crate::cli::{Context, terminal};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write another workflow's starter files instead
    #[arg(long, value_name = "NAME", default_value = PLUGIN)]
    plugin: String,
    /// Write short files for your own shop in this language (en, ja or sv), and not the sample
    #[arg(long, conflicts_with = "plugin")]
    language: Option<String>,
    /// The shop's name
    #[arg(long, requires = "language")]
    name: Option<String>,
    /// Such as EUR; by default the language's own
    #[arg(long, value_name = "CODE", requires = "language")]
    currency: Option<String>,
}

pub async fn run(context: Context, Arguments { plugin, language, name, currency }: Arguments) -> Result<()> {
    let plugin = plugin.as_str();
    let is_for_real_triage = plugin == PLUGIN && !context.settings.demo;
    let app = context.open().await?;
    if let Some(language) = language {
        let shop = json!({"language": language, "name": name, "currency": currency});
        print_start(&app.run_command(PLUGIN, "the command line", "start", shop).await?);
        return Ok(());
    }
    let written = app.write_starter_files(plugin).await?;
    written.iter().for_each(|path| terminal::print(format!("Wrote {}", path.display())));
    if written.is_empty() {
        terminal::print(format!("The files in {} were kept as they are.", app.home.configs().join(plugin).display()));
    }
    if is_for_real_triage {
        terminal::print(
            "Describe your business in them, set MANAGER_EMAIL, and run `mailbay agent`.\n\
             Replies wait in `mailbay outbox review` until SEND_REAL_EMAILS is true.",
        );
    }
    Ok(())
}

fn print_start(result: &Value) {
    let list = |field: &str| result[field].as_array().into_iter().flatten();
    for path in list("written").filter_map(|file| file["path"].as_str()) {
        terminal::print(format!("Wrote {path}"));
    }
    for file in list("kept").filter_map(Value::as_str) {
        terminal::print(format!("{file} was kept as it is. To start it afresh, remove it and run this again."));
    }
    terminal::print(
        "Check business.toml, read your prices with `mailbay agent import FILE`, and write a few answers.\n\
         Then set MANAGER_EMAIL, and run `mailbay doctor` and `mailbay agent`.\n\
         Replies wait in `mailbay outbox review` until SEND_REAL_EMAILS is true.",
    );
}
