//! `mailbay outbox review`: held mail, one at a time, with one key for each decision.

use console::{Key, Term};

use super::{send, show};
use crate::cli::terminal::{self, print};
use crate::error::{Error, Result};
use crate::mail::Service;
use crate::outbox::{Edit, Status};

pub async fn run(service: &Service) -> Result<()> {
    if !terminal::is_interactive() {
        return Err(Error::denied("A review needs a terminal.")
            .suggest("Use `mailbay outbox list`, `show` and `approve --yes`."));
    }
    let items = service.outbox.list(false).await?;
    let held: Vec<_> = items.iter().filter(|item| item.status == Status::Held).collect();
    for (item, number) in held.iter().zip(1..) {
        print(format!("\n──── {number} of {} ────", held.len()));
        match decide(service, &item.id).await {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) => terminal::print_error(&error),
        }
    }
    print(if held.is_empty() { "No mail is held." } else { "\nThat was the last one." });
    for item in items.iter().filter(|item| matches!(item.status, Status::Unknown | Status::Failed)) {
        show::outcome(item);
    }
    Ok(())
}

/// Tells whether to go on to the next mail.
async fn decide(service: &Service, id: &str) -> Result<bool> {
    loop {
        let opened = service.outbox.open_to_decide(&service.caller(), id).await?;
        if opened.item.status != Status::Held {
            show::outcome(&opened.item);
            return Ok(true);
        }
        show::mail(&opened);
        let edit = if opened.item.one_click().is_some() { "" } else { "[e]dit   " };
        print(format!("\n[a]pprove and send   {edit}[r]eject   [s]kip   [q]uit"));
        match read_choice() {
            'a' => show::outcome(&send(service, &opened.item).await?),
            'r' => show::outcome(&service.outbox.reject(&service.caller(), id).await?),
            's' => print("Skipped."),
            'e' if edit.is_empty() => continue,
            'e' => {
                if let Some(text) = dialoguer::Editor::default().edit(opened.text.as_deref().unwrap_or_default())? {
                    service
                        .outbox
                        .edit(&service.caller(), &opened, Edit { text: Some(text), ..Edit::default() })
                        .await?;
                }
                continue;
            }
            _ => return Ok(false),
        }
        return Ok(true);
    }
}

/// Ctrl-C, Escape and a terminal that has gone all mean quit.
fn read_choice() -> char {
    loop {
        match Term::stderr().read_key_raw() {
            Ok(Key::Char(key)) if "aersq".contains(key.to_ascii_lowercase()) => return key.to_ascii_lowercase(),
            Ok(Key::CtrlC | Key::Escape) | Err(_) => return 'q',
            Ok(_) => {}
        }
    }
}
