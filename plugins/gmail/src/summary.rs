//! What a list shows of a message, kept in the host's bounded cache so that it is paid for once.

use mailbay_sdk::provider::{Content, Part};
use mailbay_sdk::{Result, Timestamp, cache, host};
use serde::{Deserialize, Serialize};

use crate::resource::{Format, Resource};

pub const FORMAT: Format = Format::Headers(&["From", "To", "Subject", "Date", "Message-ID"]);

#[derive(Deserialize, Serialize)]
pub struct Summary {
    pub id: String,
    pub thread_id: String,
    pub arrival: Timestamp,
    pub size: u64,
    pub preview: String,
    /// Headers alone cannot tell, except of plain text.
    pub has_attachments: Option<bool>,
    /// The one thing here that changes; this is how they were at `fetched`.
    pub labels: Vec<String>,
    pub fetched: Timestamp,
    headers: String,
}

impl Summary {
    pub fn new(resource: Resource) -> Result<Self> {
        Ok(Self {
            arrival: resource.arrival()?,
            preview: resource.preview(),
            has_attachments: matches!(resource.payload.mime_type.as_str(), "text/plain" | "text/html").then_some(false),
            headers: String::from_utf8_lossy(&resource.payload.headers().into_bytes()).into_owned(),
            fetched: host::now(),
            id: resource.id,
            thread_id: resource.thread_id,
            size: resource.size_estimate,
            labels: resource.label_ids,
        })
    }

    pub fn cached(id: &str) -> Option<Self> {
        serde_json::from_slice(&cache::get(&key(id))?).ok()
    }

    pub fn remember(&self) -> Result<()> {
        // A draft can be edited.
        if !self.has("DRAFT") {
            cache::set(&key(&self.id), &serde_json::to_vec(self)?);
        }
        Ok(())
    }

    pub fn has(&self, label: &str) -> bool {
        self.labels.iter().any(|own| own == label)
    }

    pub fn set(&mut self, label: &str, applies: bool) {
        self.labels.retain(|own| own != label);
        self.labels.extend(applies.then(|| label.into()));
    }

    pub fn content(&self) -> Content {
        let headers = self.headers.clone().into_bytes();
        Content::Parts(vec![Part { id: String::new(), depth: 0, headers, size: self.size, body: None }])
    }
}

pub fn thread_of(id: &str) -> Result<String> {
    match Summary::cached(id) {
        Some(summary) => Ok(summary.thread_id),
        None => Ok(Format::Minimal.fetch(id)?.thread_id),
    }
}

fn key(id: &str) -> String {
    format!("summary/{id}")
}
