//! Log lines on their way to a reader that may be slow or gone. Whoever logs never waits for it.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const MAX_WAITING_BYTES: usize = 1 << 20;
/// At the exit, a reader that takes nothing for this long is given up.
const READER_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    lines: VecDeque<Vec<u8>>,
    /// Of `lines`, and of the line that is being written.
    waiting_bytes: usize,
    dropped_lines: usize,
}

impl Queue {
    pub fn to(destination: impl Write + Send + 'static) -> io::Result<Arc<Self>> {
        let queue = Arc::<Self>::default();
        let writer = queue.clone();
        std::thread::Builder::new().name("log".into()).spawn(move || writer.pass_on(destination))?;
        Ok(queue)
    }

    /// Waits until every line is written, for as long as the reader keeps reading.
    pub fn drain(&self) {
        let mut state = self.state.lock();
        while state.waiting_bytes > 0 && !self.changed.wait_for(&mut state, READER_PATIENCE).timed_out() {}
    }

    fn pass_on(&self, mut destination: impl Write) {
        loop {
            let mut state = self.state.lock();
            self.changed.wait_while(&mut state, |state| state.lines.is_empty());
            let line = state.lines.pop_front().unwrap_or_default();
            drop(state);
            drop(destination.write_all(&line));
            let mut state = self.state.lock();
            state.waiting_bytes -= line.len();
            if state.lines.is_empty() && state.dropped_lines > 0 {
                let count = std::mem::take(&mut state.dropped_lines);
                state.push(format!("{count} log lines were dropped, since the log was not read in time.\n").into());
            }
            self.changed.notify_all();
        }
    }
}

impl State {
    fn push(&mut self, line: Vec<u8>) {
        self.waiting_bytes += line.len();
        self.lines.push_back(line);
    }
}

/// The formatter writes a whole line at a time.
impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut state = self.state.lock();
        if state.waiting_bytes < MAX_WAITING_BYTES {
            state.push(line.into());
            self.changed.notify_all();
        } else {
            state.dropped_lines += 1;
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
