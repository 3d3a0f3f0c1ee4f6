//! The host's side of the imported interfaces. A refusal is a value; only a broken plugin traps.

use std::io::ErrorKind;
use std::time::Duration;

use futures::StreamExt;
use serde_json::Value;
use tokio::fs::File;
use tokio::io::AsyncReadExt;
use tokio::time::Instant;
use wasmtime::component::Resource;

use super::abi::{Question, Request, Response, SendOptions, note};
use super::bindings::mailbay::plugin::socket::Connection;
use super::bindings::mailbay::plugin::{cache, commit, host, http, mail, messages, model, socket, store, types};
use super::check_json;
use super::instance::State;
use crate::error::{Error, Kind};
use crate::heavy;
use crate::net::{Batch, Wire};
use crate::store::Entries;
use crate::util::{is_plain_file_name, lock};

const MAX_LOG_LINES_PER_CALL: usize = 1000;
const MAX_CONFIG_FILE_BYTES: u64 = 16 << 20;
const MAX_CONNECTIONS: usize = 4;
const MAX_REQUESTS: usize = 200;
const REQUESTS_AT_ONCE: usize = 25;
/// A silent server is given up this long before the call is, so that a plugin can answer with what it has.
const TIME_TO_ANSWER: Duration = Duration::from_millis(200);

type Answer<T> = Result<T, types::Error>;

impl types::Host for State {}
impl messages::Host for State {}

impl host::Host for State {
    async fn log(&mut self, level: host::Level, message: String) {
        self.lines_logged += 1;
        if self.lines_logged > MAX_LOG_LINES_PER_CALL {
            return;
        }
        let (plugin, account) = (&self.belongings.plugin, self.belongings.account.as_deref());
        let message = note(&message).replace('\n', " ");
        match level {
            host::Level::Error => tracing::error!(plugin, account, "{message}"),
            host::Level::Warn => tracing::warn!(plugin, account, "{message}"),
            host::Level::Info => tracing::info!(plugin, account, "{message}"),
            host::Level::Debug => tracing::debug!(plugin, account, "{message}"),
        }
    }

    async fn setting(&mut self, key: String) -> Option<String> {
        self.belongings.settings.get(&key).cloned()
    }

    async fn read_config(&mut self, file_name: String) -> Answer<Option<Vec<u8>>> {
        let folder = self.belongings.config_folder.as_ref().filter(|_| is_plain_file_name(&file_name));
        let path = folder.ok_or_else(|| Error::denied("A plugin can read only the files in its own config folder."))?;
        let path = path.join(file_name);
        let mut bytes = Vec::new();
        let read = async { File::open(&path).await?.take(MAX_CONFIG_FILE_BYTES + 1).read_to_end(&mut bytes).await };
        match read.await {
            Ok(length) if length as u64 > MAX_CONFIG_FILE_BYTES => {
                Err(Error::misconfigured(format!("{} is over the limit of 16 MiB.", path.display())).into())
            }
            Ok(_) => Ok(Some(bytes)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(Error::file("read", &path, error).into()),
        }
    }

    async fn time_left(&mut self) -> u64 {
        self.call.deadline.duration_since(Instant::now()).as_millis().try_into().unwrap_or(u64::MAX)
    }
}

impl store::Host for State {
    async fn get(&mut self, key: String) -> Answer<Option<Vec<u8>>> {
        Ok(self.entries()?.get(key).await?)
    }

    async fn set(&mut self, key: String, value: Vec<u8>, about: Option<String>) -> Answer<()> {
        Ok(self.entries()?.replace(key, Some(value), about, |_| true).await.map(drop)?)
    }

    async fn swap(
        &mut self,
        key: String,
        expected: Option<Vec<u8>>,
        value: Option<Vec<u8>>,
        about: Option<String>,
    ) -> Answer<bool> {
        Ok(self.entries()?.replace(key, value, about, move |present| present == expected).await?)
    }

    async fn delete(&mut self, key: String) -> Answer<()> {
        Ok(self.entries()?.replace(key, None, None, |_| true).await.map(drop)?)
    }

    async fn scan(&mut self, prefix: String, after: Option<String>, limit: u32) -> Answer<Vec<(String, Vec<u8>)>> {
        Ok(self.entries()?.scan(prefix, after, limit).await?)
    }
}

impl cache::Host for State {
    async fn get(&mut self, key: String) -> Option<Vec<u8>> {
        lock(&self.belongings.cache).get(&key)
    }

    async fn set(&mut self, key: String, value: Vec<u8>) {
        lock(&self.belongings.cache).set(key, value);
    }
}

impl http::Host for State {
    async fn send(&mut self, requests: Vec<Request>) -> Vec<Answer<Response>> {
        let (call, batch, count) = (&self.call, &Batch::default(), requests.len());
        let sending = requests.into_iter().take(MAX_REQUESTS).enumerate().map(|(index, request)| async move {
            if Instant::now() + TIME_TO_ANSWER >= call.deadline {
                return (index, Err(Error::new(Kind::Timeout, "Timed out before this request was sent.")));
            }
            (index, in_time(call.deadline, call.powers.http(&request, batch)).await)
        });
        // Unordered, so that a stalled request takes up one place and does not hold back those behind it.
        let mut answers: Vec<_> =
            futures::stream::iter(sending).buffer_unordered(REQUESTS_AT_ONCE).boxed().collect().await;
        answers.sort_by_key(|(index, _)| *index);
        let surplus = std::iter::repeat_with(|| Err(Error::invalid("Over 200 requests at once.")));
        answers.into_iter().map(|(_, answer)| answer).chain(surplus).take(count).map(|answer| Ok(answer?)).collect()
    }
}

impl socket::Host for State {
    async fn connect(&mut self, protocol: String) -> Answer<Resource<Connection>> {
        if self.connections.len() >= MAX_CONNECTIONS {
            return Err(Error::denied("A plugin instance may hold at most 4 connections.").into());
        }
        let wire = self.call.powers.connect(&protocol).await?;
        self.connections_made = self.connections_made.wrapping_add(1);
        self.connections.insert(self.connections_made, wire);
        Ok(Resource::new_own(self.connections_made))
    }
}

impl socket::HostConnection for State {
    async fn capabilities(&mut self, connection: Resource<Connection>) -> Vec<String> {
        self.wire(&connection).map(|wire| wire.capabilities().to_vec()).unwrap_or_default()
    }

    async fn write(&mut self, connection: Resource<Connection>, bytes: Vec<u8>) -> Answer<()> {
        Ok(self.wire(&connection)?.write(&bytes).await?)
    }

    async fn read(&mut self, connection: Resource<Connection>) -> Answer<Vec<u8>> {
        Ok(in_time(self.call.deadline, self.wire(&connection)?.read()).await?)
    }

    async fn drop(&mut self, connection: Resource<Connection>) -> wasmtime::Result<()> {
        self.connections.remove(&connection.rep());
        Ok(())
    }
}

impl commit::Host for State {
    async fn begin(&mut self) -> Answer<()> {
        Ok(self.call.powers.begin_commit().await?)
    }

    async fn abandon(&mut self) {
        self.call.powers.abandon_commit().await;
    }
}

impl mail::Host for State {
    async fn call(&mut self, tool: String, arguments: String) -> Answer<String> {
        Ok(self.call.powers.mail_call(&tool, json(arguments).await?).await?.to_string())
    }

    async fn ids(&mut self, arguments: String, limit: u32) -> Answer<Vec<String>> {
        Ok(self.call.powers.mail_ids(json(arguments).await?, limit).await?)
    }

    async fn send(&mut self, arguments: String, options: SendOptions) -> Answer<String> {
        Ok(self.call.powers.mail_send(json(arguments).await?, options).await?.to_string())
    }

    async fn status(&mut self, once: String) -> Answer<Option<String>> {
        Ok(self.call.powers.mail_status(&once).await?.map(|status| status.to_string()))
    }
}

impl model::Host for State {
    async fn available(&mut self) -> bool {
        self.call.powers.has_model()
    }

    async fn ask(&mut self, question: Question) -> Answer<String> {
        Ok(self.call.powers.ask_model(question).await?.to_string())
    }
}

impl State {
    fn entries(&self) -> Result<Entries, Error> {
        self.belongings.entries.clone().ok_or_else(|| Error::denied("There is no store during `describe`."))
    }

    fn wire(&mut self, connection: &Resource<Connection>) -> Result<&mut Wire, Error> {
        let wire = self.connections.get_mut(&connection.rep());
        wire.ok_or_else(|| Error::new(Kind::Interrupted, "The host closed this connection when its send ended."))
    }
}

async fn in_time<T>(deadline: Instant, answer: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    let answer = tokio::time::timeout_at(deadline - TIME_TO_ANSWER, answer).await;
    answer.map_err(|_| Error::new(Kind::Timeout, "Timed out: the server gave no answer in time."))?
}

async fn json(text: String) -> Result<Value, Error> {
    let parsed = heavy::run(text.len(), move || check_json(text.as_bytes()).and_then(|()| serde_json::from_str(&text)));
    parsed.await?.map_err(|error| Error::invalid(format!("The arguments are no JSON that can be used: {error}.")))
}
