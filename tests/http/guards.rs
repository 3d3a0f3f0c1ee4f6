use serde_json::json;

use super::server::Server;
use crate::support::Home;

const REVISION: &str = "2025-11-25";

#[test]
fn a_token_guards_everything_but_health() {
    let mut home = Home::new();
    let server = Server::start(home.set("MCP_HTTP_TOKEN", "open-sesame").set("MAILBAY_LOG", "debug"));
    assert_eq!(server.send("GET /health", &[], "").status, 200);
    for wrong in ["", "Bearer ", "Bearer open", "Bearer open-sesame2", "Basic open-sesame"] {
        for request in ["POST /mcp", "GET /mcp", "GET /metrics", "GET /other"] {
            let reply = server.send(request, &[("Authorization", wrong)], "");
            assert_eq!((reply.status, reply.header("www-authenticate")), (401, Some("Bearer")), "{request} {wrong}");
        }
    }
    assert_eq!(server.initialize(REVISION, &[]).status, 401);
    assert_eq!(server.initialize(REVISION, &[("Authorization", "bearer open-sesame")]).status, 200);
    assert!(!server.process.log().contains("open-sesame"));
}

#[test]
fn unsafe_or_mistaken_settings_keep_the_server_from_starting() {
    for (name, value, fix) in [
        ("MCP_HTTP_HOST", "192.0.2.1", "Set MCP_HTTP_TOKEN"),
        ("MCP_HTTP_PORT", "http", "a port number"),
        ("MCP_HTTP_ALLOWED_ORIGINS", "*", "no wildcards"),
        ("MCP_HTTP_ALLOWED_HOSTS", "https://mail.test", "host names"),
    ] {
        Home::new().set(name, value).run(&["serve", "--http"]).failed().says(fix);
    }
}

#[test]
fn foreign_hosts_and_origins_are_refused() {
    let mut home = Home::new();
    home.set("MCP_HTTP_ALLOWED_HOSTS", "Mail.test, proxy.test:8443")
        .set("MCP_HTTP_ALLOWED_ORIGINS", "https://app.test/");
    let server = Server::start(&home);
    let own = format!("http://127.0.0.1:{}", server.port);
    for (name, value, status) in [
        ("Host", "127.0.0.1", 200),
        ("Host", "mail.test:80", 200),
        ("Host", "proxy.test:8443", 200),
        ("Host", "proxy.test", 403),
        ("Host", "localhost.other.test", 403),
        ("Origin", &own, 200),
        ("Origin", "https://app.test", 200),
        ("Origin", "http://app.test", 403),
        ("Origin", "https://app.test:8443", 403),
        ("Origin", "http://localhost:1", 403),
        ("Origin", "null", 403),
    ] {
        assert_eq!(server.initialize(REVISION, &[(name, value)]).status, status, "{value}");
        let metrics = server.send("GET /metrics", &[(name, value)], "");
        assert_eq!((metrics.status, metrics.header("x-content-type-options")), (status, Some("nosniff")), "{value}");
    }
}

#[test]
fn only_allowed_origins_get_cors_and_their_preflight_needs_no_token() {
    let mut home = Home::new();
    let server = Server::start(home.set("MCP_HTTP_ALLOWED_ORIGINS", "https://app.test").set("MCP_HTTP_TOKEN", "t"));
    let preflight = |origin| {
        let asks = [("Access-Control-Request-Method", "POST"), ("Access-Control-Request-Headers", "authorization")];
        server.send("OPTIONS /mcp", &[("Origin", origin), asks[0], asks[1]], "")
    };
    let allowed = preflight("https://app.test");
    assert_eq!((allowed.status, allowed.header("access-control-allow-origin")), (200, Some("https://app.test")));
    assert_eq!(allowed.header("access-control-allow-headers"), Some("authorization"));
    let foreign = preflight("https://other.test");
    assert_eq!((foreign.status, foreign.header("access-control-allow-origin")), (403, None));

    let reply = server.initialize(REVISION, &[("Origin", "https://app.test"), ("Authorization", "Bearer t")]);
    assert!(reply.header("access-control-expose-headers").unwrap().contains("mcp-session-id"));
}

#[test]
fn a_body_may_hold_48_mib() {
    let home = Home::new();
    let server = Server::start(&home);
    let session = server.session(REVISION);
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"}).to_string();
    let padded = |size: usize| ping.clone() + &" ".repeat(size - ping.len());
    assert_eq!(session.send("POST /mcp", &[], &padded(48 << 20)).message()["result"], json!({}));
    assert_eq!(session.send("POST /mcp", &[], &padded((48 << 20) + 1)).status, 413);
    assert_eq!(session.send("POST /mcp", &[("Content-Length", "9000000000")], "").status, 413);
}
