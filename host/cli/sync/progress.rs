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
            if status.state == State::Filling || status.waiting > 0 {
                let bar = before.remove(&account.name).unwrap_or_else(|| self.start(entry));
                bar.set_length(u64::from(status.messages) + u64::from(status.waiting));
                bar.set_position(status.messages.into());
                self.bars.insert(account.name.clone(), bar);
            }
        }
        entries.iter().any(|entry| entry.status.state == State::Filling && entry.status.waiting > 0)
    }

    pub fn suspend(&self, print: impl FnOnce()) {
        self.all.suspend(print);
    }

    fn start(&self, Entry { account, status, .. }: &Entry) -> ProgressBar {
        if let Some(note) = slow_filling(&account.kind).filter(|_| status.state == State::Filling) {
            self.suspend(|| terminal::print_note(format!("{}: {note}", account.name)));
        }
        let bar = self.all.add(ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        bar.set_style(ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.set_prefix(account.name.clone());
        // What an earlier run fetched says nothing of the speed.
        bar.set_position(status.messages.into());
        bar.reset_eta();
        bar
    }
}
