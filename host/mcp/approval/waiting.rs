//! From 2026-07-28, answers come with a repeat of the call. Until then, all about it is kept here,
//! and the client holds only a random name for it.

use std::collections::VecDeque;

use parking_lot::Mutex;
use rmcp::model::CallToolRequestParams;
use serde_json::Value;
use tokio::time::Instant;

use super::question::Question;
use crate::digest::{fingerprint, random};
use crate::error::Result;
use crate::heavy;
use crate::mcp::result::Finished;

/// Past this the oldest is forgotten, and its mail stays held.
const MAX_ROUNDS: usize = 100;

pub struct Round {
    pub call: Finished,
    pub questions: Vec<Question>,
    pub until: Instant,
}

#[derive(PartialEq)]
pub struct Ticket {
    state: String,
    /// A hash of the tool and its arguments.
    call: String,
}

#[derive(Default)]
pub struct Waiting(Mutex<VecDeque<(Ticket, Round)>>);

impl Waiting {
    /// Gives the `requestState`.
    pub fn keep(&self, ticket: Ticket, round: Round) -> String {
        let (mut rounds, state) = (self.0.lock(), ticket.state.clone());
        if rounds.len() == MAX_ROUNDS {
            rounds.pop_front();
        }
        rounds.push_back((ticket, round));
        state
    }

    /// Gives a round once, and only to a repeat of its own call.
    pub async fn take(&self, mut request: CallToolRequestParams) -> Result<Option<Round>> {
        let Some(state) = request.request_state.take() else { return Ok(None) };
        let ticket = Ticket { state, call: hash(request).await? };
        let mut rounds = self.0.lock();
        let place = rounds.iter().position(|(kept, _)| *kept == ticket);
        Ok(place.and_then(|place| rounds.remove(place)).map(|(_, round)| round))
    }
}

pub async fn ticket(request: CallToolRequestParams) -> Result<Ticket> {
    Ok(Ticket { state: hex::encode(random::<32>()?), call: hash(request).await? })
}

async fn hash(request: CallToolRequestParams) -> Result<String> {
    let hash = move || {
        let mut arguments = Value::Object(request.arguments.unwrap_or_default());
        arguments.sort_all_objects();
        fingerprint([request.name.into_owned(), arguments.to_string()])
    };
    heavy::run(0, hash).await
}
