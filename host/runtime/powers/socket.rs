//! Connections that the host has secured and logged in to.

use std::collections::BTreeMap;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::time::Instant;
use wasmtime::component::Resource;

use super::{Power, in_time};
use crate::abi::bindings::mailbay::plugin::socket::{self, Connection};
use crate::error::{Error, Kind, Result};
use crate::net::Wire;
use crate::runtime::imports::Answer;
use crate::runtime::instance::State;

const MAX_CONNECTIONS: usize = 4;

#[async_trait]
pub trait Socket: Send + Sync {
    async fn connect(&self, protocol: &str) -> Result<Wire>;
}

impl Power for dyn Socket {
    const ACTION: &'static str = "open connections";
}

/// Lent to a call that waits for news: a read ends at this time once, though the call goes on.
pub struct Alarm(pub Mutex<Option<Instant>>);

impl Power for Alarm {
    const ACTION: &'static str = "wait for news";
}

/// An instance's connections. Dropping it closes them.
#[derive(Default)]
pub struct Connections {
    /// By the number in their handles.
    open: BTreeMap<u32, Wire>,
    made: u32,
}

impl Connections {
    /// SMTP is lent for one call only.
    pub fn end_call(&mut self) {
        self.open.retain(|_, wire| !wire.is_smtp());
    }

    fn wire(&mut self, connection: &Resource<Connection>) -> Result<&mut Wire> {
        let wire = self.open.get_mut(&connection.rep());
        wire.ok_or_else(|| Error::new(Kind::Interrupted, "The host closed this connection when its send ended."))
    }
}

impl socket::Host for State {
    async fn connect(&mut self, protocol: String) -> Answer<Resource<Connection>> {
        if self.connections.open.len() >= MAX_CONNECTIONS {
            return Err(Error::denied("A plugin instance may hold at most 4 connections.").into());
        }
        let wire = self.call.powers.get::<dyn Socket>()?.connect(&protocol).await?;
        self.connections.made = self.connections.made.wrapping_add(1);
        self.connections.open.insert(self.connections.made, wire);
        Ok(Resource::new_own(self.connections.made))
    }
}

impl socket::HostConnection for State {
    async fn capabilities(&mut self, connection: Resource<Connection>) -> Vec<String> {
        self.connections.wire(&connection).map(|wire| wire.capabilities().to_vec()).unwrap_or_default()
    }

    async fn write(&mut self, connection: Resource<Connection>, bytes: Vec<u8>) -> Answer<()> {
        Ok(self.connections.wire(&connection)?.write(&bytes).await?)
    }

    async fn read(&mut self, connection: Resource<Connection>) -> Answer<Vec<u8>> {
        let alarm = self.call.powers.get::<Alarm>().ok().cloned();
        let set = alarm.as_ref().and_then(|alarm| *alarm.0.lock());
        let read = in_time(set.unwrap_or(self.call.deadline), self.connections.wire(&connection)?.read()).await;
        if let Some(alarm) = alarm.filter(|_| read.is_err()) {
            alarm.0.lock().take();
        }
        Ok(read?)
    }

    async fn drop(&mut self, connection: Resource<Connection>) -> wasmtime::Result<()> {
        self.connections.open.remove(&connection.rep());
        Ok(())
    }
}
