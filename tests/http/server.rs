//! `mailbay serve --http`, and a client that speaks raw HTTP/1.0 to it, so that any header can be sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{Client, Era, Home, PATIENCE, tcp, wait_for};

pub const STATELESS: &str = "2026-07-28";

pub struct Server {
    /// For its log, signals and exit status.
    pub process: Client,
    pub port: u16,
}

pub struct Reply {
    pub status: u16,
    headers: Vec<String>,
    body: BufReader<TcpStream>,
}

pub struct Session<'a> {
    server: &'a Server,
    revision: &'a str,
    id: Option<String>,
}

impl Server {
    pub fn start(home: &Home) -> Self {
        let mut command = home.command(&["serve", "--http"]);
        command.env("MCP_HTTP_PORT", "0");
        let process = Client::spawn(command, Era::Handshake);
        let port = wait_for(|| process.log().split_once("http://localhost:")?.1.split_once('/')?.0.parse().ok());
        Self { process, port }
    }

    /// `request` is like `GET /health`. Headers that are given replace the usual ones.
    pub fn send(&self, request: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        self.send_on(tcp::connect(self.port).unwrap(), request, headers, body)
    }

    pub fn send_on(&self, mut stream: TcpStream, request: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let (host, length) = (format!("localhost:{}", self.port), body.len().to_string());
        let usual = [
            ("Host", host.as_str()),
            ("Content-Length", &length),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
        ];
        let all = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name)).chain(headers);
        let lines: String = all.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(format!("{request} HTTP/1.0\r\n{lines}\r\n{body}").as_bytes()).unwrap();

        let mut body = BufReader::new(stream);
        let headers: Vec<_> = body.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        Reply { status: headers[0].split(' ').nth(1).unwrap().parse().unwrap(), headers, body }
    }

    pub fn initialize(&self, revision: &str, headers: &[(&str, &str)]) -> Reply {
        let params =
            json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
        self.send(
            "POST /mcp",
            headers,
            &json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}).to_string(),
        )
    }

    /// Shakes hands, if the revision has a handshake.
    pub fn session<'a>(&'a self, revision: &'a str) -> Session<'a> {
        let mut session = Session { server: self, revision, id: None };
        if revision != STATELESS {
            let mut reply = self.initialize(revision, &[]);
            assert_eq!(reply.message()["result"]["protocolVersion"], revision);
            session.id = reply.header("mcp-session-id").map(String::from);
            let done = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
            assert_eq!(session.send("POST /mcp", &[], &done.to_string()).status, 202);
        }
        session
    }
}

impl Session<'_> {
    pub fn send(&self, request: &str, extra: &[(&str, &str)], body: &str) -> Reply {
        let mut headers = vec![("MCP-Protocol-Version", self.revision)];
        headers.extend(self.id.as_deref().map(|id| ("Mcp-Session-Id", id)));
        self.server.send(request, &[&headers, extra].concat(), body)
    }

    pub fn request(&self, method: &str, mut params: Value) -> Reply {
        let name = params["name"].as_str().map(String::from);
        let mut headers = Vec::new();
        if self.revision == STATELESS {
            params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": {}});
            headers.push(("Mcp-Method", method));
            headers.extend(name.as_deref().map(|name| ("Mcp-Name", name)));
        }
        let message = json!({"jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params});
        self.send("POST /mcp", &headers, &message.to_string())
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let mut message = self.request("tools/call", json!({"name": tool, "arguments": arguments})).message();
        assert!(message["result"]["structuredContent"].is_object(), "{message}");
        message["result"]["structuredContent"].take()
    }

    /// Opens the stream that notifications come on.
    pub fn listen(&self) -> Reply {
        if self.revision != STATELESS {
            return self.send("GET /mcp", &[], "");
        }
        let mut stream = self.request("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
        assert_eq!(stream.message()["method"], "notifications/subscriptions/acknowledged");
        stream
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The JSON body, or the next message of an event stream.
    #[track_caller]
    pub fn message(&mut self) -> Value {
        let mut lines = self.body.by_ref().lines().map(Result::unwrap);
        let found = lines.find_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok());
        found.unwrap_or_else(|| panic!("no message in a reply with status {}", self.status))
    }

    pub fn text(mut self) -> String {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        text
    }
}
