//! A scripted stand-in for an OpenAI-compatible model service.

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::Home;

pub const MODEL_KEY: &str = "sk-scripted-model-key";

/// Serves on loopback until dropped.
pub struct FakeModel {
    url: String,
    questions: Arc<Mutex<Vec<Question>>>,
    _runtime: Runtime,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub instructions: String,
    pub input: String,
    pub authorization: String,
    pub body: Value,
}

#[derive(Clone)]
pub enum Answer {
    Json(Value),
    Text(&'static str),
    /// No content, and this `finish_reason`.
    Finish(&'static str),
    Status(u16, Value),
    Silence,
}

impl FakeModel {
    pub fn start(script: impl Fn(&Question) -> Answer + Send + Sync + 'static) -> Self {
        let (questions, script) = (Arc::new(Mutex::new(Vec::new())), Arc::new(script));
        let log = questions.clone();
        let complete = move |headers: HeaderMap, Json(body): Json<Value>| {
            let message = |index: usize| body["messages"][index]["content"].as_str().unwrap().to_owned();
            let authorization = headers.get("authorization").map_or("", |value| value.to_str().unwrap()).into();
            let question = Question { instructions: message(0), input: message(1), authorization, body };
            log.lock().unwrap().push(question.clone());
            script(&question).response()
        };
        let app = Router::new().route("/v1/chat/completions", post(complete));
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        runtime.spawn(async { axum::serve(listener, app).await });
        Self { url, questions, _runtime: runtime }
    }

    pub fn configure(&self, home: &mut Home) {
        home.set("MAILBAY_MODEL_URL", &self.url).set("MAILBAY_MODEL", "scripted").set("MAILBAY_MODEL_KEY", MODEL_KEY);
    }

    pub fn questions(&self) -> Vec<Question> {
        self.questions.lock().unwrap().clone()
    }

    /// The questions whose answer must have this property.
    pub fn asked_for(&self, property: &str) -> Vec<Question> {
        self.questions().into_iter().filter(|question| question.asks_for(property)).collect()
    }
}

impl Question {
    pub fn asks_for(&self, property: &str) -> bool {
        self.body["response_format"]["json_schema"]["schema"]["properties"].get(property).is_some()
    }
}

impl Answer {
    async fn response(self) -> Response {
        let (content, finish_reason) = match self {
            Self::Json(value) => (json!(value.to_string()), "stop"),
            Self::Text(text) => (json!(text), "stop"),
            Self::Finish(reason) => (Value::Null, reason),
            Self::Status(status, body) => return (StatusCode::from_u16(status).unwrap(), Json(body)).into_response(),
            Self::Silence => std::future::pending().await,
        };
        let choice = json!({"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason});
        Json(json!({"choices": [choice]})).into_response()
    }
}
