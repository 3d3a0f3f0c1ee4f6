//! What a plugin can be lent for one call. Each power is one file: the trait that its lender implements, and its import.

pub mod commit;
pub mod http;
pub mod mail;
pub mod model;
pub mod socket;

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::error::{Error, Kind, Result};

/// A silent server is given up this long before the call is, so that a plugin can answer with what it has.
const TIME_TO_ANSWER: Duration = Duration::from_millis(200);

/// What holds for one call into a plugin.
#[derive(Clone)]
pub struct Call {
    pub deadline: Instant,
    pub powers: Powers,
}

/// Implemented by each power's `dyn` trait.
pub trait Power: Send + Sync + 'static {
    /// Completes the sentence "A plugin of this kind cannot …".
    const ACTION: &'static str;
}

/// Every power that is not in here is refused.
#[derive(Clone, Default)]
pub struct Powers(Vec<Arc<dyn Any + Send + Sync>>);

impl Call {
    pub(super) fn powerless(deadline: Instant) -> Self {
        Self { deadline, powers: Powers::default() }
    }
}

impl Powers {
    /// Lends one more: `powers.with::<dyn Http>(lender)`.
    #[must_use]
    pub fn with<P: Power + ?Sized>(mut self, power: Arc<P>) -> Self {
        self.0.push(Arc::new(power));
        self
    }

    fn get<P: Power + ?Sized>(&self) -> Result<&Arc<P>> {
        let refusal = || Error::denied(format!("A plugin of this kind cannot {}, or not in this call.", P::ACTION));
        self.0.iter().find_map(|power| power.downcast_ref()).ok_or_else(refusal)
    }
}

async fn in_time<T>(deadline: Instant, answer: impl Future<Output = Result<T>>) -> Result<T> {
    let answer = tokio::time::timeout_at(deadline - TIME_TO_ANSWER, answer).await;
    answer.map_err(|_| Error::new(Kind::Timeout, "Timed out: the server gave no answer in time."))?
}
