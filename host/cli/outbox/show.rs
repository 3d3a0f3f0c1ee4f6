//! Prints an outbox item for the person who decides on it.

use crate::cli::terminal::{self, print};
use crate::outbox::{Html, Item, Opened};

pub fn mail(opened: &Opened) {
    outcome(&opened.item);
    opened.lines(Html::Source).iter().for_each(print);
}

pub fn with_trail(opened: &Opened) {
    mail(opened);
    print("");
    let rows =
        opened.trail.iter().map(|line| vec![terminal::local_time(line.at), line.event.clone(), line.actor.clone()]);
    terminal::print_table(&["when", "what", "by"], rows);
}

pub fn outcome(item: &Item) {
    print(format!("{}: {}. {}", item.id, item.status, item.state.reason.as_deref().unwrap_or_default()).trim_end());
    warnings(item);
}

pub fn warnings(item: &Item) {
    item.state.warnings.iter().for_each(|warning| print(format!("Warning: {warning}")));
}
