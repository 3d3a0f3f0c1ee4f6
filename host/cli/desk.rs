//! `mailbay desk`

use secrecy::ExposeSecret;

use super::{Context, terminal};
use crate::desk::Desk;
use crate::error::Result;
use crate::shutdown;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print the page's address instead of opening it
    #[arg(long)]
    no_open: bool,
    /// The port on loopback [default: any free one]
    #[arg(long)]
    port: Option<u16>,
}

pub async fn run(context: Context, Arguments { no_open, port }: Arguments) -> Result<()> {
    let (app, stop) = (context.open().await?, shutdown::listen());
    stop.run_until_cancelled(super::demo_desk::prepare(&app)).await;
    app.watch();
    app.outbox.recover_in_background(app.snapshot().await.service().caller());
    let followers = app.follow_mirrors(None);
    let desk = Desk::start(app.clone(), port.unwrap_or(0)).await?;
    let is_open = !no_open && desk.open().await.inspect_err(|error| terminal::print_note(&error.message)).is_ok();
    if is_open {
        terminal::print_note("The desk is open in your browser. Ctrl-C stops it.");
    } else {
        terminal::print(desk.address().expose_secret());
        terminal::print_note("Whoever has this address can approve mail. Ctrl-C stops the desk.");
    }
    stop.cancelled().await;
    drop((desk, followers));
    app.outbox.finish_sends().await;
    Ok(())
}
