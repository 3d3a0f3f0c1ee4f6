//! The plugin as any MCP client sees it.

use serde_json::json;

use super::*;
use crate::support::{Client, column};

pub fn resource(client: &Client, uri: &str) -> Result<Value, Value> {
    let read = client.request("resources/read", json!({"uri": uri}))?;
    Ok(serde_json::from_str(read["contents"][0]["text"].as_str().unwrap()).unwrap())
}

#[test]
fn the_playbook_the_catalogue_and_the_prompt_are_on_offer() {
    let home = Home::demo();
    let client = home.serve();
    let playbook = resource(&client, "triage://playbook").unwrap();
    assert_eq!(column(&playbook["categories"], "name"), ["support", "sales", "estimate", "meeting", "other"]);
    assert_eq!(resource(&client, "products://catalog").unwrap()["products"].as_array().unwrap().len(), 102);

    let prompt = client.request("prompts/get", json!({"name": "triage_inbox"})).unwrap().to_string();
    let mut names = column(&playbook["categories"], "tool");
    names.extend(["get_unread_emails", "notify_manager"]);
    let listed = client.request("tools/list", json!({})).unwrap()["tools"].take();
    let tools: Vec<_> =
        listed.as_array().unwrap().iter().filter(|tool| names.iter().any(|name| tool["name"] == *name)).collect();
    assert!(tools.len() == 7 && names.iter().all(|name| prompt.contains(name)));
    assert!(json!(tools).to_string().len() < 5_000, "every tool's description costs the client context");
}

#[test]
fn a_client_can_describe_a_mail_and_bring_its_own_words_and_items() {
    let shop = Shop::open();
    let client = shop.home.serve();
    let call = |tool: &str, mut arguments: Value| {
        (arguments["from_email"], arguments["subject"]) = (json!("Ada <Ada@mail.test>"), json!("My house"));
        client.ok(tool, arguments)
    };
    let support = json!({"body": "It is bent.", "reply_text": "So sorry!"});
    let first = call("handle_support_email", support.clone());
    assert!(first["reply"].as_str().unwrap().starts_with("So sorry!"));
    let again = call("handle_support_email", support);
    assert_eq!((&again["outboxId"], &again["reply"]), (&first["outboxId"], &first["reply"]));

    let items = json!([{"product": "OSB 12 mm", "quantity": 3}]);
    assert_eq!(
        call("handle_estimate_email", json!({"project_description": "A wall", "items": items}))["total"],
        "858.75"
    );
    assert!(call("handle_sales_email", json!({"product_query": "marble"}))["leftToPerson"].is_string());
    assert!(call("handle_meeting_email", json!({}))["reply"].as_str().unwrap().contains("Which day and time"));
    assert_eq!(shop.recipients(), ["ada@mail.test"; 4]);

    let crowd = json!({"from_email": "a@mail.test, b@mail.test", "subject": "x"});
    assert_eq!(client.err("handle_meeting_email", crowd)["code"], -32602);
}

#[test]
fn pages_come_oldest_first_and_miss_nothing_while_mail_is_handled() {
    let mut shop = Shop::open();
    (0..5).for_each(|number| shop.receive(&from("ada", &number.to_string(), "Hello.")));
    let (mut subjects, mut arguments) = (String::new(), json!({"limit": 2}));
    loop {
        // Each page from another process, which has only the cursor to go by.
        let page = shop.home.call("get_unread_emails", arguments.clone()).unwrap();
        subjects += &column(&page["emails"], "subject").concat();
        shop.home.call("skip_email", json!({"email_id": page["emails"][0]["id"], "reason": "odd"})).unwrap();
        let Some(cursor) = page.get("nextCursor") else { break };
        arguments["cursor"] = cursor.clone();
    }
    assert_eq!(subjects, "01234");
    assert_eq!(column(&shop.home.call("get_unread_emails", json!({})).unwrap()["emails"], "subject"), ["1", "3"]);
    assert_eq!(shop.unread().len(), 5);
}
