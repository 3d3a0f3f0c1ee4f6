//! HTTP requests, in batches.

use async_trait::async_trait;
use futures::StreamExt;
use tokio::time::Instant;

use super::{Power, TIME_TO_ANSWER, in_time};
use crate::abi::bindings::mailbay::plugin::http;
use crate::abi::{Request, Response};
use crate::error::{Error, Kind, Result};
use crate::net::Batch;
use crate::runtime::imports::Answer;
use crate::runtime::instance::State;

const MAX_REQUESTS: usize = 200;
const REQUESTS_AT_ONCE: usize = 25;

#[async_trait]
pub trait Http: Send + Sync {
    async fn send(&self, request: &Request, batch: &Batch) -> Result<Response>;
}

impl Power for dyn Http {
    const ACTION: &'static str = "use HTTP";
}

impl http::Host for State {
    async fn send(&mut self, requests: Vec<Request>) -> Vec<Answer<Response>> {
        let (call, batch, count) = (&self.call, &Batch::default(), requests.len());
        let sending = requests.into_iter().take(MAX_REQUESTS).enumerate().map(|(index, request)| async move {
            if Instant::now() + TIME_TO_ANSWER >= call.deadline {
                return (index, Err(Error::new(Kind::Timeout, "Timed out before this request was sent.")));
            }
            let response = async { call.powers.get::<dyn Http>()?.send(&request, batch).await };
            (index, in_time(call.deadline, response).await)
        });
        // Unordered, so that a stalled request takes up one place and does not hold back those behind it.
        let mut answers: Vec<_> =
            futures::stream::iter(sending).buffer_unordered(REQUESTS_AT_ONCE).boxed().collect().await;
        answers.sort_by_key(|(index, _)| *index);
        let surplus = std::iter::repeat_with(|| Err(Error::invalid("Over 200 requests at once.")));
        answers.into_iter().map(|(_, answer)| answer).chain(surplus).take(count).map(|answer| Ok(answer?)).collect()
    }
}
