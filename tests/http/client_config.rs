use std::process::Command;

use serde_json::json;

use crate::support::{Client, Era, Home};

#[test]
fn each_entry_starts_the_same_server_from_another_folder_and_environment() {
    let home = Home::new();
    home.write("my accounts.env", "EMAIL_DEMO_SHOP_ADDRESS=info@bengtssons.example\n");
    for (client, section) in [
        ("cursor", "mcpServers"),
        ("claude-desktop", "mcpServers"),
        ("claude-code", "mcpServers"),
        ("vscode", "servers"),
    ] {
        let entry =
            &home.run(&["--env-file", "my accounts.env", "client-config", client]).ok().json()[section]["mailbay"];
        let mut command = Command::new(entry["command"].as_str().unwrap());
        command.args(entry["args"].as_array().unwrap().iter().map(|argument| argument.as_str().unwrap()));
        command.env_clear().env("MAILBAY_HOME", entry["env"]["MAILBAY_HOME"].as_str().unwrap()).current_dir("/");
        let accounts = Client::connect(command, Era::Handshake).ok("list_accounts", json!({"include_status": false}));
        assert_eq!(accounts["accounts"][0]["accountName"], "SHOP", "{client}");
    }
}

#[test]
fn the_url_form_follows_the_settings_and_never_shows_the_token() {
    let mut home = Home::new();
    let plain = home.run(&["client-config", "cursor", "--http"]).ok().json();
    assert_eq!(plain, json!({"mcpServers": {"mailbay": {"url": "http://localhost:3456/mcp"}}}));

    home.set("MCP_HTTP_HOST", "::1").set("MCP_HTTP_PORT", 4000).set("MCP_HTTP_TOKEN", "open-sesame");
    for client in ["cursor", "claude-desktop", "claude-code", "vscode"] {
        let output = home.run(&["client-config", client, "--http"]).ok().says("http://[::1]:4000/mcp").says("Bearer");
        assert!(!output.text().contains("open-sesame"));
    }
}
