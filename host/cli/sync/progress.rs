//! A bar with the time left, for each mirror that has mail to fetch.

use std::collections::BTreeMap;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::report::Entry;
use crate::cli::terminal;
use crate::mirror::State;
use crate::onboarding::slow_filling;

const TEMPLATE: &str = "{prefix} {wide_bar} {human_pos} of {human_len} mails, {eta} left";

pub struct Progress {
    all: MultiProgress,
    bars: BTreeMap<String, ProgressBar>,
}

impl Progress {
    pub fn new(is_hidden: bool) -> Self {
        let target = if is_hidden { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        Self { all: MultiProgress::with_draw_target(target), bars: BTreeMap::new() }
    }

    /// Tells whether any mirror is being filled.
    pub fn show(&mut self, entries: &[Entry]) -> bool {
        let mut before = std::mem::take(&mut self.bars);
        for entry @ Entry { account, status, .. } in entries {
            let (mails, files) = (u64::from(status.messages), u64::from(status.attachments_waiting));
            let is_fetching = status.state == State::Filling || status.waiting > 0;
            if is_fetching || files > 0 {
                let title = if is_fetching { account.name.clone() } else { format!("{}, attachments", account.name) };
                let bar = before
                    .remove(&title)
                    .unwrap_or_else(|| self.start(entry, &title, if is_fetching { mails } else { 0 }));
                let length =
                    if is_fetching { mails + u64::from(status.waiting) } else { files.max(bar.length().unwrap_or(0)) };
                bar.set_length(length);
                bar.set_position(if is_fetching { mails } else { length - files });
                self.bars.insert(title, bar);
            }
        }
        entries.iter().any(|entry| entry.status.state == State::Filling && entry.status.waiting > 0)
    }

    pub fn suspend(&self, print: impl FnOnce()) {
        self.all.suspend(print);
    }

    fn start(&self, Entry { account, status, .. }: &Entry, title: &str, position: u64) -> ProgressBar {
        if let Some(note) = slow_filling(&account.kind).filter(|_| status.state == State::Filling) {
            self.suspend(|| terminal::print_note(format!("{}: {note}", account.name)));
        }
        let bar = self.all.add(ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        bar.set_style(ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.set_prefix(title.to_owned());
        // What an earlier run fetched says nothing of the speed.
        bar.set_position(position);
        bar.reset_eta();
        bar
    }
}
