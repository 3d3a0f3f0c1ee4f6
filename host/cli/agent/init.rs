//! `mailbay agent init`

use crate::agent::PLUGIN;
use crate::cli::{Context, terminal};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write another workflow's starter files instead
    #[arg(long, value_name = "NAME", default_value = PLUGIN)]
    plugin: String,
}

pub async fn run(context: Context, Arguments { plugin }: Arguments) -> Result<()> {
    let plugin = plugin.as_str();
    let is_for_real_triage = plugin == PLUGIN && !context.settings.demo;
    let app = context.open().await?;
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
