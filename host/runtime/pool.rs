//! The instances that serve one account or one workflow: made when needed, and dropped on any fault.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::instance::{Instance, cause_of};
use super::{Belongings, Call, Plugin};
use crate::abi::bindings::mailbay::plugin::types::Error as PluginError;
use crate::error::{Error, Kind, Result};

/// Routers forget a quiet connection without telling either end, and a call on it would only stall.
const MAX_IDLE: Duration = Duration::from_secs(4 * 60);
/// WebAssembly memory never shrinks, so an instance that has handled a large mail is not kept.
const MAX_KEPT_MEMORY_BYTES: usize = 48 << 20;

pub struct Pool {
    pub plugin: Arc<Plugin>,
    belongings: Arc<Belongings>,
    places: Semaphore,
    /// The last one was used most recently, and so has the warmest connection.
    idle: Arc<Mutex<Vec<Idle>>>,
}

struct Idle {
    instance: Instance,
    /// By both clocks, since the monotonic one stands still while a laptop sleeps.
    since: (Instant, SystemTime),
    /// Drops the instance when its time is up, and so closes its connections.
    _timer: AbortOnDropHandle<()>,
}

type Answer<'a, T> = BoxFuture<'a, wasmtime::Result<Result<T, PluginError>>>;

impl Pool {
    pub fn new(plugin: Arc<Plugin>, belongings: Belongings, size: usize) -> Self {
        Self { plugin, belongings: Arc::new(belongings), places: Semaphore::new(size), idle: Arc::default() }
    }

    /// Further instances, with the same settings, store and cache, which never take a place of this pool's.
    pub fn another(&self, size: usize) -> Self {
        let (plugin, belongings) = (self.plugin.clone(), self.belongings.clone());
        Self { plugin, belongings, places: Semaphore::new(size), idle: Arc::default() }
    }

    pub(super) async fn run<T>(
        &self,
        call: &Call,
        ask: impl for<'a> FnOnce(&'a mut Instance) -> Answer<'a, T>,
    ) -> Result<T> {
        let seconds = call.deadline.duration_since(Instant::now()).as_secs_f32().ceil();
        // Dropping the future drops the instance, and with it its sockets.
        tokio::time::timeout_at(call.deadline, self.run_unlimited(call, ask)).await.unwrap_or_else(|_| {
            let name = self.plugin.name();
            Err(Error::new(
                Kind::Timeout,
                format!("Timed out: the {name} plugin, or its server, gave no answer in {seconds} s."),
            ))
        })
    }

    async fn run_unlimited<T>(
        &self,
        call: &Call,
        ask: impl for<'a> FnOnce(&'a mut Instance) -> Answer<'a, T>,
    ) -> Result<T> {
        let _place = self.places.acquire().await;
        let linked = self.plugin.code.linked().await?;
        let run = async {
            let crashed = |trap| self.crashed(&trap);
            let mut instance = match self.take_idle() {
                Some(instance) => instance,
                None => Instance::new(&linked, self.belongings.clone(), call).await.map_err(crashed)?,
            };
            instance.begin(call);
            let answer = ask(&mut instance).await.map_err(crashed)?.map_err(Error::from);
            Ok((instance, answer))
        };
        let (mut instance, answer) = self.plugin.code.engine.interruptible(run).await?;
        instance.end();
        if answer.as_ref().is_err_and(|error| error.kind == Kind::Interrupted) {
            // What cut this connection has most likely cut the others.
            self.idle.lock().clear();
        } else if instance.memory_bytes() <= MAX_KEPT_MEMORY_BYTES {
            self.keep(instance);
        }
        answer
    }

    fn keep(&self, instance: Instance) {
        let (since, idle) = ((Instant::now(), SystemTime::now()), Arc::downgrade(&self.idle));
        let timer = tokio::spawn(async move {
            tokio::time::sleep(MAX_IDLE).await;
            if let Some(idle) = idle.upgrade() {
                idle.lock().retain(Idle::is_fresh);
            }
        });
        self.idle.lock().push(Idle { instance, since, _timer: AbortOnDropHandle::new(timer) });
    }

    fn take_idle(&self) -> Option<Instance> {
        let mut idle = self.idle.lock();
        idle.retain(Idle::is_fresh);
        idle.pop().map(|idle| idle.instance)
    }

    fn crashed(&self, trap: &wasmtime::Error) -> Error {
        Error::other(format!("The {} plugin crashed: {}.", self.plugin.name(), cause_of(trap)))
            .suggest("The next call starts it afresh. If this happens again, tell the plugin's author.")
    }
}

impl Idle {
    fn is_fresh(&self) -> bool {
        self.since.0.elapsed() < MAX_IDLE && self.since.1.elapsed().is_ok_and(|time| time < MAX_IDLE)
    }
}
