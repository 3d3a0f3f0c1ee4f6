//! Only the person can approve: the listener, and opening it from a chat.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::http::server::Server;
use crate::support::*;

const MCP_TOKEN: &str = "an-mcp-token-that-is-long-enough";

/// A client that has held a mail and opened the desk, with a browser that only notes the address.
fn opened(home: &mut Home) -> (Server, String, String) {
    let browser = home.write("browser", "#!/bin/sh\necho \"$1\" >>\"$HOME/opened\"\n");
    std::fs::set_permissions(&browser, std::fs::Permissions::from_mode(0o755)).unwrap();
    home.set("BROWSER", browser.display()).set("MAILBAY_LOG", "debug").set("MCP_HTTP_TOKEN", MCP_TOKEN);
    let process = home.serve();
    let held =
        process.ok("send_email", json!({"account_name": "DEMO", "to": "bob@mail.test", "subject": "Secret plan"}));
    assert_mentions(&held["reason"], "open_desk");

    assert_eq!(process.ok("open_desk", json!({})), json!({"opened": true}));

    let address = wait_for(|| std::fs::read_to_string(home.path().join("opened")).ok().filter(|it| it.ends_with('\n')));
    let (port, token) = address.trim().strip_prefix("http://127.0.0.1:").unwrap().split_once("/#token=").unwrap();
    (Server { process, port: port.parse().unwrap() }, token.into(), held["outboxId"].as_str().unwrap().into())
}

#[test]
fn nothing_is_told_or_done_without_the_token_or_to_another_site() {
    let mut home = Home::demo();
    let (desk, token, id) = opened(&mut home);
    let (ours, mcp) = (format!("Bearer {token}"), format!("Bearer {MCP_TOKEN}"));
    let (rebound, neighbour) = (format!("shop.example:{}", desk.port), format!("http://localhost:{}", desk.port ^ 1));
    let refused: [(&[(&str, &str)], u16); 7] = [
        (&[], 401),
        (&[("Authorization", &mcp)], 401),
        (&[("Authorization", &ours[..ours.len() - 1])], 401),
        (&[("Authorization", &ours), ("Host", &rebound)], 403),
        (&[("Authorization", &ours), ("Origin", "https://shop.example")], 403),
        (&[("Authorization", &ours), ("Origin", &neighbour)], 403),
        (&[("Authorization", &ours), ("Origin", "null")], 403),
    ];
    let (show, reject) = (format!("GET /api/outbox/{id}"), format!("POST /api/outbox/{id}/reject"));

    for request in ["GET /api/overview", "GET /api/outbox", "GET /api/accounts", "GET /api/plugins", &show, &reject] {
        for (headers, status) in refused {
            let reply = desk.send(request, headers, "");
            assert_eq!(reply.status, status, "{request} with {headers:?}");
            assert!(reply.header("access-control-allow-origin").is_none() && !reply.text().contains("Secret"));
        }
    }

    let shown = desk.send(&show, &[("Authorization", &ours)], "").message();
    assert_eq!((&shown["subject"], &shown["status"]), (&json!("Secret plan"), &json!("held")));
    assert_eq!(desk.send("GET /", &[("Host", &rebound)], "").status, 403);
    let page = desk.send("GET /", &[], "");
    assert!(page.header("content-security-policy").unwrap().contains("frame-ancestors 'none'"));
    assert!(!page.text().contains(&token));
}

#[test]
fn the_token_is_in_no_result_log_or_file() {
    let mut home = Home::demo();
    let (desk, token, id) = opened(&mut home);
    let reject =
        desk.send(&format!("POST /api/outbox/{id}/reject"), &[("Authorization", &format!("Bearer {token}"))], "");
    assert_eq!(reject.status, 200);

    let results = [("open_desk", json!({})), ("manage_outbox", json!({"action": "status", "outbox_id": id}))];
    let told = results.map(|(tool, arguments)| desk.process.ok(tool, arguments).to_string()).concat();
    let shown = home.run(&["outbox", "show", &id]).ok().says("a person at the desk").text();

    assert!(![told, shown, desk.process.log()].concat().contains(&token));
    let mut search = std::process::Command::new("grep");
    search.args(["--recursive", "--files-with-matches", "--exclude=opened", &token]).arg(home.path());
    assert_eq!(search.output().unwrap().stdout, b"");
}

#[test]
fn with_no_screen_the_assistant_is_told_what_the_user_can_do() {
    let home = Home::demo();

    for answer in [home.serve().ok("open_desk", json!({})), home.call("open_desk", json!({})).unwrap()] {
        assert_eq!(answer["opened"], false);
        assert_mentions(&answer["reason"], "mailbay desk");
    }
}

#[test]
fn no_workflow_can_open_the_desk() {
    let home = Home::demo();
    home.install_plugin_bytes(&crate::sandbox::rogue(&["rights=read-mail change-mail send-mail"]), "rogue.wasm");
    home.run(&["plugin", "allow", "rogue", "--yes"]).ok();

    assert_mentions(&crate::sandbox::act(&home.serve(), "mail", "open_desk").unwrap_err(), "no tool named");
}
