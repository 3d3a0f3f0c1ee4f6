//! The protocol over stdio, in both eras, on the demo mailbox.

use serde_json::{Value, json};

use crate::support::*;

fn tools(client: &Client) -> Vec<Value> {
    client.request("tools/list", json!({})).unwrap()["tools"].as_array().unwrap().clone()
}

#[test]
fn both_eras_list_and_call_tools() {
    let home = Home::demo();
    for era in [Era::Handshake, Era::Stateless] {
        let client = home.serve_in(era);
        assert_eq!(client.tool_names()[..2], ["list_emails", "search_emails"]);
        let result = client.request("tools/call", json!({"name": "list_emails", "arguments": {"limit": 2}})).unwrap();
        assert_eq!(result["structuredContent"]["emails"].as_array().unwrap().len(), 2);
        assert_eq!(result["content"][0]["text"], result["structuredContent"].to_string());
    }
}

#[test]
fn every_schema_keeps_to_what_all_clients_accept() {
    fn check(schema: &Value) {
        assert!(schema["type"].is_string(), "{schema}");
        for banned in ["$ref", "$defs", "oneOf", "anyOf", "allOf", "format", "const"] {
            assert!(schema.get(banned).is_none(), "{schema}");
        }
        assert!(schema["enum"].as_array().into_iter().flatten().all(Value::is_string), "{schema}");
        if schema["type"] == "array" {
            check(&schema["items"]);
        }
        schema["properties"].as_object().into_iter().flat_map(|properties| properties.values()).for_each(check);
    }
    let home = Home::demo();
    let tools = tools(&home.serve());
    assert_eq!(tools.len(), 27);
    for tool in &tools {
        check(&tool["inputSchema"]);
        let hints = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
        assert!(hints.iter().all(|hint| tool["annotations"][hint].is_boolean()), "{tool}");
    }
    assert_eq!(tools[0]["inputSchema"]["properties"]["account_name"]["enum"], json!(["ALL", "DEMO"]));
    assert!(json!(tools).to_string().len() <= 24_000);
}

#[test]
fn a_failed_tool_is_a_result_and_an_unknown_one_is_not() {
    let home = Home::demo();
    let client = home.serve();
    let result =
        client.request("tools/call", json!({"name": "list_emails", "arguments": {"account_name": "X"}})).unwrap();
    assert_eq!((&result["isError"], result.get("structuredContent")), (&json!(true), None));
    let error: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(error["error"]["code"], -32003);
    assert_eq!(error["error"]["data"]["suggestion"], "Use one of DEMO.");

    assert_eq!(client.request("tools/call", json!({"name": "approve"})).unwrap_err()["code"], -32602);
    assert_eq!(client.request("mail/burn", json!({})).unwrap_err()["code"], -32601);
}

#[test]
fn bad_arguments_are_named() {
    let home = Home::demo();
    let client = home.serve();
    for (tool, arguments, words) in [
        ("list_emails", json!({"limit": 0}), "limit"),
        ("list_emails", json!({"limit": "many"}), "limit"),
        ("list_emails", json!({"account": "DEMO"}), "account_name"),
        ("list_emails", json!({"cursor": "x"}), "cursor"),
        ("list_emails", json!({"folder": "Nowhere"}), "Nowhere"),
        ("search_emails", json!({"query": " "}), "query"),
        ("search_emails", json!({"since": "01/02/2026"}), "since"),
        ("search_emails", json!({"query": "a ".repeat(40)}), "32 words"),
        ("get_email_detail", json!({"account_name": "demo"}), "email_id"),
        ("get_thread", json!({"account_name": "all", "email_id": "order"}), "one account"),
    ] {
        let error = client.err(tool, arguments);
        assert_eq!(error["code"], -32602, "{error}");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
    client.ok("list_emails", json!({"account_name": null, "folder": "", "cursor": null}));
}

#[test]
fn a_broken_or_oversized_line_does_not_end_the_session() {
    let home = Home::demo();
    let client = home.serve();
    client.send_line("{not json");
    client.send_line(&"[".repeat(100_000));
    client.send_line(
        &json!({"jsonrpc": "2.0", "id": "big", "method": "ping", "params": {"x": "x".repeat(49 << 20)}}).to_string(),
    );
    assert_eq!(client.receive(|message| message["id"] == "big")["error"]["code"], -32600);
    client.ok("get_unread_count", json!({}));
}

#[test]
fn with_no_account_each_tool_says_how_to_add_one() {
    let home = Home::new();
    let client = home.serve();
    assert_eq!(client.tool_names().len(), 19);
    for (tool, arguments) in
        [("list_emails", json!({})), ("list_accounts", json!({})), ("send_email", json!({"account_name": "A"}))]
    {
        assert!(client.err(tool, arguments)["data"]["suggestion"].as_str().unwrap().contains("mailbay account add"));
    }
    client.close_stdin();
    assert!(client.wait().success());
}
