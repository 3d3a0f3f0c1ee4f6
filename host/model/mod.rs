//! The one client for language models: any service with OpenAI's chat completions, Gemini included.

mod reply;
mod schema;

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use self::reply::Failure;
use self::schema::AnswerSchema;
use crate::abi::Request;
use crate::config::Settings;
use crate::error::{Error, Kind, Result};
use crate::net::{Authorization, HttpClient, secure_url};
use crate::secrets::{Keyring, Secret};

const GEMINI_URL: &str = "https://generativelanguage.googleapis.com/v1beta/openai";
const GEMINI_MODEL: &str = "gemini-3.5-flash-lite";
const MAX_QUESTION_BYTES: usize = 1 << 20;
const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(500)).with_max_times(2).with_jitter();

pub struct Model {
    url: String,
    /// A server with a single model needs no name.
    name: Option<String>,
    key: Option<Secret>,
    keyring: Keyring,
}

impl Model {
    /// None if no model is set. Gemini's key goes to Google only, so another URL wins over it.
    pub fn from_settings(settings: &Settings) -> Result<Option<Self>> {
        let variables = &settings.variables;
        let url =
            variables.read("MAILBAY_MODEL_URL", "an https URL (or http on loopback) ending in /v1", secure_url)?;
        let (name, key) = (variables.text("MAILBAY_MODEL")?, variables.secret("MAILBAY_MODEL_KEY")?);
        let (base, name, key) = match (url, variables.secret("GEMINI_API_KEY")?) {
            (Some(url), _) => (url.into(), name, key),
            (None, Some(key)) => (GEMINI_URL.to_owned(), name.or_else(|| Some(GEMINI_MODEL.into())), Some(key)),
            (None, None) if name.is_none() && key.is_none() => return Ok(None),
            (None, None) => {
                return Err(Error::misconfigured("A model's name or key is set, but not where to find the model.")
                    .suggest("Set MAILBAY_MODEL_URL, or GEMINI_API_KEY for Gemini."));
            }
        };
        let url = format!("{}/chat/completions", base.trim_end_matches('/').trim_end_matches("/chat/completions"));
        Ok(Some(Self { url, name, key, keyring: settings.keyring()? }))
    }

    /// Gives an answer that fits `schema`. The error is [`Kind::Invalid`] if the model declined or made no sense.
    pub async fn ask(&self, instructions: &str, input: &str, schema: &Value, deadline: Instant) -> Result<Value> {
        let schema = AnswerSchema::new(schema)?;
        let request = self.request(instructions, input, &schema)?;
        let authorization = match &self.key {
            Some(key) => Authorization::Bearer(self.keyring.open(key).await?),
            None => Authorization::None,
        };
        let attempt = || async { reply::text(&HttpClient::default().send(&request, &authorization).await?) };
        let attempts = attempt.retry(BACKOFF).when(|failure: &Failure| failure.may_pass).adjust(|failure, planned| {
            Some(failure.retry_after.unwrap_or_default().max(planned?))
                .filter(|pause| *pause < deadline.saturating_duration_since(Instant::now()))
        });
        let text = timeout_at(deadline, attempts).await.map_err(|_| {
            Error::new(Kind::Timeout, "The model did not answer in time.")
                .suggest("For a slow one, raise MAILBAY_TIMEOUT.")
        })?;
        schema.read(&text.map_err(|failure| failure.error)?)
    }

    /// Sets no temperature and no limit of tokens, since services disagree on how, and some refuse either.
    fn request(&self, instructions: &str, input: &str, schema: &AnswerSchema) -> Result<Request> {
        // A service may enforce the schema without showing it to the model.
        let instructions = format!("{instructions}\n\nAnswer with JSON that fits this schema: {}", schema.portable);
        let mut body = json!({
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": input}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": schema.is_strict, "schema": schema.portable},
            },
        });
        if let Some(name) = &self.name {
            body["model"] = json!(name);
        }
        let body = serde_json::to_vec(&body)?;
        if body.len() > MAX_QUESTION_BYTES {
            return Err(Error::invalid("A question to the model may hold 1 MiB."));
        }
        let headers = vec![("content-type".into(), "application/json".into())];
        Ok(Request { method: "POST".into(), url: self.url.clone(), headers, body })
    }
}
