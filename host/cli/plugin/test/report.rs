//! Prints each check as it ends, and the sum of them.

use crate::cli::terminal;
use crate::error::{Error, Result};

pub type Outcome<T = ()> = Result<T, Stop>;

/// Why a check did not pass.
pub enum Stop {
    Failed(Error),
    /// The plugin lacks the ability, or the mailbox the mail, for this check.
    Skipped(String),
}

#[derive(Default)]
pub struct Report {
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl Report {
    pub async fn check(&mut self, title: &str, check: impl Future<Output = Outcome>) {
        self.prerequisite(title, check).await;
    }

    /// A check whose result later ones need.
    pub async fn prerequisite<T>(&mut self, title: &str, check: impl Future<Output = Outcome<T>>) -> Option<T> {
        let outcome = Box::pin(check).await;
        let (count, line) = match &outcome {
            Ok(_) => (&mut self.passed, format!("ok    {title}")),
            Err(Stop::Failed(error)) => (&mut self.failed, format!("FAIL  {title}: {error}")),
            Err(Stop::Skipped(reason)) => (&mut self.skipped, format!("skip  {title}: {reason}")),
        };
        *count += 1;
        terminal::print(format!("  {line}"));
        outcome.ok()
    }

    pub fn finish(self) -> Result<()> {
        let Self { passed, failed, skipped } = self;
        terminal::print(format!("{passed} passed, {failed} failed, {skipped} skipped"));
        if failed > 0 {
            return Err(
                Error::other("The plugin did not pass.").suggest("The comments in the WIT say what is expected.")
            );
        }
        Ok(())
    }
}

pub fn skip(reason: impl Into<String>) -> Stop {
    Stop::Skipped(reason.into())
}

/// Fails the check with this message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::other(format!($($message)+)).into());
        }
    };
}
pub(super) use require;

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
