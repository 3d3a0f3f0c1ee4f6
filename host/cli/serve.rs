//! `mailbay serve`

use std::time::Duration;

use super::Context;
use crate::app::App;
use crate::error::Result;
use crate::mcp;

/// How long the start waits for plugin files that are not compiled yet. Clients hear of later ones.
const COMPILE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Arguments {
    /// Serve Streamable HTTP instead of stdio
    #[arg(long)]
    http: bool,
}

pub async fn run(context: Context, arguments: Arguments) -> Result<()> {
    let app = App::open(context.source, context.settings, COMPILE_PATIENCE).await?;
    app.watch();
    if arguments.http {
        return mcp::http::serve(app, crate::shutdown::requested()).await;
    }
    tokio::select! {
        outcome = mcp::serve_stdio(app.clone()) => outcome,
        () = crate::shutdown::requested() => Ok(()),
    }
}
