//! An MCP client that speaks raw JSON-RPC over stdio, so that the server is not judged by its own library.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};

use super::{PATIENCE, wait_for};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Era {
    /// Up to 2025-11-25: `initialize` opens a session.
    Handshake,
    /// From 2026-07-28: every request carries `_meta`.
    Stateless,
}

/// Shareable between threads. Dropping it kills the server.
pub struct Client {
    /// The result of `initialize`; null if there was no handshake.
    pub initialized: Value,
    era: Era,
    child: Mutex<Child>,
    stdin: Mutex<Option<ChildStdin>>,
    next_id: AtomicU64,
    inbox: Arc<(Mutex<Inbox>, Condvar)>,
    log: Arc<Mutex<String>>,
    log_reader: JoinHandle<()>,
}

#[derive(Default)]
struct Inbox {
    messages: Vec<Value>,
    /// Why no more messages will come.
    ended: Option<String>,
}

impl Client {
    pub fn connect(command: Command, era: Era) -> Self {
        let mut client = Self::spawn(command, era);
        if era == Era::Handshake {
            let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client_info()});
            client.initialized = client.request("initialize", hello).unwrap();
            client.notify("notifications/initialized", json!({}));
        }
        client
    }

    /// Starts the server and says nothing yet.
    pub fn spawn(mut command: Command, era: Era) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) = (child.stdout.take().unwrap(), child.stderr.take().unwrap());
        let inbox = Arc::<(Mutex<Inbox>, Condvar)>::default();
        let log = Arc::<Mutex<String>>::default();
        let (inbox_end, log_end) = (inbox.clone(), log.clone());
        thread::spawn(move || read_messages(BufReader::new(stdout), &inbox_end));
        let log_reader = thread::spawn(move || {
            for line in BufReader::new(stderr).lines().map_while(Result::ok) {
                log_end.lock().unwrap().push_str(&(line + "\n"));
            }
        });
        let stdin = Mutex::new(child.stdin.take());
        let (initialized, child) = (Value::Null, Mutex::new(child));
        Self { initialized, era, child, stdin, next_id: AtomicU64::new(1), inbox, log, log_reader }
    }

    /// A tool's `structuredContent`, or its inner `{code, message, data}`.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, Value> {
        self.finish_call(self.start_call(tool, arguments))
    }

    #[track_caller]
    pub fn ok(&self, tool: &str, arguments: Value) -> Value {
        match self.call(tool, arguments) {
            Ok(result) => result,
            Err(error) => panic!("{tool} failed: {error:#}\n{}", self.log()),
        }
    }

    #[track_caller]
    pub fn err(&self, tool: &str, arguments: Value) -> Value {
        match self.call(tool, arguments) {
            Ok(result) => panic!("{tool} should have failed, but gave {result:#}"),
            Err(error) => error,
        }
    }

    /// Sends a tool call without waiting, and gives the request's id.
    pub fn start_call(&self, tool: &str, arguments: Value) -> u64 {
        self.start_request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn finish_call(&self, id: u64) -> Result<Value, Value> {
        let mut result = self.response(id)?;
        if result["isError"] != true {
            return Ok(result["structuredContent"].take());
        }
        let mut text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        Err(text["error"].take())
    }

    #[track_caller]
    pub fn tool_names(&self) -> Vec<String> {
        let listed = self.request("tools/list", json!({})).unwrap();
        super::column(&listed["tools"], "name").into_iter().map(String::from).collect()
    }

    /// The JSON-RPC `result` or `error`.
    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Result<Value, Value> {
        self.response(self.start_request(method, params))
    }

    pub fn start_request(&self, method: &str, mut params: Value) -> u64 {
        if self.era == Era::Stateless {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
            meta["io.modelcontextprotocol/clientInfo"] = client_info();
            meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        }
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        self.send_line(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string());
        id
    }

    #[track_caller]
    pub fn response(&self, id: u64) -> Result<Value, Value> {
        let mut message = self.receive(|message| message["id"] == id && message["method"].is_null());
        if message["error"].is_null() { Ok(message["result"].take()) } else { Err(message["error"].take()) }
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// Waits for the oldest such notification that has not been taken yet.
    #[track_caller]
    pub fn notification(&self, method: &str) -> Value {
        self.receive(|message| message["method"] == method)
    }

    pub fn send_line(&self, line: &str) {
        // If the server is gone, waiting for the answer says so, with its log.
        self.stdin.lock().unwrap().as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).ok();
    }

    /// Waits for a message and takes it.
    #[track_caller]
    pub fn receive(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let (inbox, arrival) = &*self.inbox;
        let pending = |inbox: &mut Inbox| inbox.ended.is_none() && !inbox.messages.iter().any(&wanted);
        let (mut inbox, _) = arrival.wait_timeout_while(inbox.lock().unwrap(), PATIENCE, pending).unwrap();
        if let Some(index) = inbox.messages.iter().position(&wanted) {
            return inbox.messages.remove(index);
        }
        let cause = inbox.ended.clone().unwrap_or_else(|| "timed out".into());
        drop(inbox);
        panic!("no answer: {cause}\n{}", self.log());
    }

    /// What the server has written to stderr so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    pub fn close_stdin(&self) {
        self.stdin.lock().unwrap().take();
    }

    pub fn terminate(&self) {
        terminate(self.pid());
    }

    /// `name` is like `INT`.
    pub fn signal(&self, name: &str) {
        signal(self.pid(), name);
    }

    pub fn has_exited(&self) -> bool {
        self.child.lock().unwrap().try_wait().unwrap().is_some()
    }

    /// SIGKILL, as in a crash.
    pub fn kill(&self) {
        let mut child = self.child.lock().unwrap();
        child.kill().ok();
        child.wait().ok();
    }

    /// Waits until the server has exited and its log is complete.
    #[track_caller]
    pub fn wait(&self) -> ExitStatus {
        wait_for(|| self.child.lock().unwrap().try_wait().unwrap().filter(|_| self.log_reader.is_finished()))
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Sends SIGTERM to a child of this process.
pub fn terminate(pid: u32) {
    signal(pid, "TERM");
}

fn signal(pid: u32, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]).status().unwrap().success());
}

fn client_info() -> Value {
    json!({"name": "tests", "version": "1"})
}

fn read_messages(stdout: impl BufRead, (inbox, arrival): &(Mutex<Inbox>, Condvar)) {
    let mut cause = String::from("the server closed stdout");
    for line in stdout.lines().map_while(Result::ok) {
        let Ok(message) = serde_json::from_str(&line) else {
            cause = format!("stdout carried something other than the protocol: {line}");
            break;
        };
        inbox.lock().unwrap().messages.push(message);
        arrival.notify_all();
    }
    inbox.lock().unwrap().ended = Some(cause);
    arrival.notify_all();
}
