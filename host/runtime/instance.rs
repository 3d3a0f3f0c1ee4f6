//! One running copy of a plugin, and the limits on it.

use std::sync::Arc;

use wasmtime::component::{InstancePre, ResourceTable};
use wasmtime::{ResourceLimiter, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::imports::Answer;
use super::powers::socket::Connections;
use super::{Belongings, Call};
use crate::abi::bindings::exports::mailbay::plugin as exports;
use crate::abi::{File, Format, Invitation, InvitationAnswer, Limits, Manifest, Reading};

const MAX_MEMORY_BYTES: usize = 256 << 20;
const MAX_TABLE_ELEMENTS: usize = 200_000;
const MAX_HANDLES: usize = 1000;
/// For anything that a plugin hands to the host at once.
const MAX_REPLY_BYTES: usize = 64 << 20;

pub struct Instance {
    pub(super) store: Store<State>,
    pub(super) exports: wasmtime::component::Instance,
    pub(super) linked: InstancePre<State>,
}

pub struct State {
    pub(super) belongings: Arc<Belongings>,
    pub(super) call: Call,
    pub(super) connections: Connections,
    pub(super) lines_logged: usize,
    budget: Budget,
    wasi: WasiCtx,
    table: ResourceTable,
}

/// Calls a function of an exported interface: `export!(instance, mailbox.call_check())`.
macro_rules! export {
    ($instance:expr, $interface:ident.$function:ident($($argument:expr),*)) => {{
        let Instance { store, exports, linked } = $instance;
        let guest = exports::$interface::GuestIndices::new(linked)?.load(&mut *store, exports)?;
        guest.$function(store, $($argument),*).await
    }};
}
pub(super) use export;

impl Instance {
    pub(super) async fn new(
        linked: &InstancePre<State>,
        belongings: Arc<Belongings>,
        call: &Call,
    ) -> wasmtime::Result<Self> {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_HANDLES);
        let state = State {
            belongings,
            call: call.clone(),
            connections: Connections::default(),
            lines_logged: 0,
            budget: Budget::default(),
            wasi: WasiCtx::builder().allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build(),
            table,
        };
        let mut store = Store::new(linked.engine(), state);
        store.limiter(|state| &mut state.budget);
        store.set_hostcall_fuel(MAX_REPLY_BYTES);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|_| {
            Ok(wasmtime::UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let exports = linked.instantiate_async(&mut store).await?;
        Ok(Self { store, exports, linked: linked.clone() })
    }

    pub(super) fn begin(&mut self, call: &Call) {
        let state = self.store.data_mut();
        state.call = call.clone();
        state.lines_logged = 0;
    }

    /// Takes back what was lent for one call.
    pub(super) fn end(&mut self) {
        let state = self.store.data_mut();
        state.call = Call::powerless(state.call.deadline);
        state.connections.end_call();
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.store.data().budget.memory_bytes
    }

    pub(super) async fn describe(&mut self) -> wasmtime::Result<Manifest> {
        export!(self, plugin.call_describe())
    }

    pub(super) async fn starter_files(&mut self) -> wasmtime::Result<Vec<(String, Vec<u8>)>> {
        export!(self, starter.call_files())
    }

    pub(super) async fn formats(&mut self) -> wasmtime::Result<Vec<Format>> {
        export!(self, extract.call_formats())
    }

    pub(super) async fn extract(&mut self, file: &File, limits: &Limits) -> wasmtime::Result<Answer<Reading>> {
        export!(self, extract.call_read(file, limits))
    }

    pub(super) async fn find_invitation(&mut self, calendar: &str) -> wasmtime::Result<Answer<Option<Invitation>>> {
        export!(self, invitations.call_find(calendar))
    }

    pub(super) async fn answer_invitation(
        &mut self,
        calendar: &str,
        answer: &InvitationAnswer,
    ) -> wasmtime::Result<Answer<String>> {
        export!(self, invitations.call_reply(calendar, answer))
    }
}

/// Why an instance was ended.
pub fn cause_of(trap: &wasmtime::Error) -> String {
    match trap.root_cause().to_string() {
        cause if cause.contains("fuel") => "its reply is over the limit of 64 MiB".into(),
        cause => cause,
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

/// Counts over all of a component's memories and tables, where wasmtime's own limits go by each one.
#[derive(Default)]
struct Budget {
    memory_bytes: usize,
    table_elements: usize,
}

impl ResourceLimiter for Budget {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.memory_bytes = self.memory_bytes.saturating_add(desired.saturating_sub(current));
        wasmtime::ensure!(self.memory_bytes <= MAX_MEMORY_BYTES, "it wanted more than its limit of 256 MiB of memory");
        Ok(true)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.table_elements = self.table_elements.saturating_add(desired.saturating_sub(current));
        Ok(self.table_elements <= MAX_TABLE_ELEMENTS)
    }
}
