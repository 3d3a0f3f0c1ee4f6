//! Requests that cannot be read, or that would cost too much to read.

use serde_json::json;

use crate::http::server::Server;
use crate::support::*;

const REVISION: &str = "2025-11-25";

/// Each with the id 7, which comes last, and with the code of its error.
fn bad_requests() -> [(String, i32); 4] {
    let search = |query: &str| {
        let params = format!(r#"{{"name":"search_emails","arguments":{{"query":{query}}}}}"#);
        format!(r#"{{"jsonrpc":"2.0","method":"tools/call","params":{params},"id":7}}"#)
    };
    [
        (search(&format!("[{}0]", "0,".repeat(2_000_000))), -32600),
        (search(r#""a\ud83d""#), -32700),
        (search(&("[".repeat(200) + &"]".repeat(200))), -32700),
        (r#"{"jsonrpc":"1.0","method":"ping","id":7}"#.into(), -32600),
    ]
}

#[test]
fn over_stdio_each_gets_an_error_under_its_id() {
    let home = Home::new();
    let client = home.serve();
    let before = megabytes(client.pid(), "VmHWM").unwrap();
    for (request, code) in bad_requests() {
        client.send_line(&request);
        assert_eq!(client.response(7).unwrap_err()["code"], code);
    }
    assert!(megabytes(client.pid(), "VmHWM").unwrap() < before + 50.0);

    client.send_line(r#"{"id":"cut","method":"tools/call","params":{"na"#);
    assert_eq!(client.receive(|message| message["id"] == "cut")["error"]["code"], -32700);
    client.send_line(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"reason":"\ud83d"}}"#);
    client.send_line("");
    client.send_line("[]");
    assert_eq!(client.receive(|message| message["id"].is_null())["error"]["code"], -32600);
    client.send_line("\u{feff}{\"jsonrpc\":\"2.0\",\"method\":\"ping\",\"id\":8}\r");
    assert_eq!(client.response(8).unwrap(), json!({}));
}

#[test]
fn over_http_each_gets_an_error_under_its_id() {
    let home = Home::new();
    let server = Server::start(&home);
    let session = server.session(REVISION);
    let before = megabytes(server.process.pid(), "VmHWM").unwrap();
    for (request, code) in bad_requests() {
        let mut reply = session.send("POST /mcp", &[], &request);
        let answer = reply.message();
        assert_eq!((reply.status, &answer["id"], &answer["error"]["code"]), (400, &json!(7), &json!(code)));
    }
    assert!(megabytes(server.process.pid(), "VmHWM").unwrap() < before + 50.0);
}

#[test]
fn abandoned_sessions_make_way_for_new_ones_and_those_in_use_stay() {
    let home = Home::new();
    let server = Server::start(&home);
    let [listening, abandoned, active] = [REVISION; 3].map(|revision| server.session(revision));
    let _stream = listening.listen();
    for count in 0..1010 {
        server.initialize(REVISION, &[]).message();
        if count % 400 == 0 {
            active.request("ping", json!({})).message();
        }
    }
    assert_eq!(
        [listening, abandoned, active].map(|session| session.request("ping", json!({})).status),
        [200, 404, 200]
    );
}
