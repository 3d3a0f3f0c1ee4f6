//! The compiler, its cache on disk, and the clock that interrupts a busy plugin.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Cache, CacheConfig, Config};

use super::bindings::Everything;
use super::instance::State;
use crate::config::Home;
use crate::error::{Error, Result};

/// How often running code yields, so that other calls go on and a time limit can end it.
const TICK: Duration = Duration::from_millis(10);

/// Costs nothing until a plugin is needed.
pub struct Engine {
    pub(super) cache_folder: PathBuf,
    started: OnceLock<Result<Started>>,
}

struct Started {
    linker: Linker<State>,
    ticker: Thread,
    running_calls: Arc<AtomicUsize>,
}

/// Keeps the clock ticking. An idle server has no reason to wake up.
pub(super) struct Ticking(Arc<AtomicUsize>);

impl Engine {
    pub fn new(home: &Home) -> Self {
        Self { cache_folder: home.cache(), started: OnceLock::new() }
    }

    /// Takes seconds, unless these bytes have been compiled before.
    pub(super) fn link(&self, bytes: &[u8]) -> Result<InstancePre<State>> {
        let linker = &self.started()?.linker;
        let component = Component::from_binary(linker.engine(), bytes).map_err(|error| {
            Error::other(format!(
                "It is no valid WebAssembly component: {}.",
                headline(&error.root_cause().to_string())
            ))
            .suggest("If the file is still being copied, wait. Otherwise build it for wasm32-wasip2.")
        })?;
        linker.instantiate_pre(&component).map_err(|error| {
            Error::other(format!("It needs something that this mailbay does not offer: {error:#}."))
                .suggest("Upgrade mailbay, or build the plugin against this release's WIT.")
        })
    }

    pub(super) fn tick(&self) -> Result<Ticking> {
        let started = self.started()?;
        started.running_calls.fetch_add(1, Ordering::SeqCst);
        started.ticker.unpark();
        Ok(Ticking(started.running_calls.clone()))
    }

    fn started(&self) -> Result<&Started> {
        let start =
            || self.start().map_err(|error| Error::other(format!("The plugin runtime cannot start: {error:#}.")));
        self.started.get_or_init(start).as_ref().map_err(Clone::clone)
    }

    fn start(&self) -> wasmtime::Result<Started> {
        let mut config = Config::new();
        config.epoch_interruption(true).cache(self.cache());
        let engine = wasmtime::Engine::new(&config)?;
        let mut linker = Linker::new(&engine);
        // All of WASI, since Python guests import all of it. Its context is empty.
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        Everything::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;

        let running_calls = Arc::new(AtomicUsize::new(0));
        let calls = running_calls.clone();
        // A thread of its own, because looping plugins could occupy every async worker.
        let ticker = thread::Builder::new().name("epoch".into()).spawn(move || {
            loop {
                while calls.load(Ordering::SeqCst) == 0 {
                    thread::park();
                }
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        })?;
        Ok(Started { linker, ticker: ticker.thread().clone(), running_calls })
    }

    fn cache(&self) -> Option<Cache> {
        let folder = self.cache_folder.join("compiled");
        let mut config = CacheConfig::new();
        // Recompressing much-used entries would cost a short-lived process seconds and tens of megabytes.
        config.with_directory(&folder).with_optimized_compression_usage_counter_threshold(u64::MAX);
        let cache = Home::ensure(&folder).map_err(wasmtime::Error::new).and_then(|()| Cache::new(config));
        cache.map_err(|error| tracing::warn!("Plugins are compiled at every start. {error}")).ok()
    }
}

impl Drop for Ticking {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

/// The parser follows some causes with a dump of bytes.
fn headline(cause: &str) -> &str {
    cause.split(" - ").next().unwrap_or_default()
}
