//! Asks a process with a mirror and one without the same questions, about the account ANN.

use serde_json::{Value, json};

use crate::support::*;

/// Another home, with the same account and no mirror.
pub fn unmirrored(home: &Home) -> Home {
    let mut other = Home::new();
    for (key, value) in home.settings().iter().filter(|(key, _)| !key.contains("MIRROR")) {
        other.set(key, value);
    }
    other
}

/// Every folder's lists and count, every mail's text and thread, and these searches.
pub fn assert_agreement(mirrored: &Client, truth: &Client, searches: &[Value]) {
    let both = Both { mirrored, truth };
    let folders = truth.ok("list_folders", json!({}));
    let mut mails = 0;
    for folder in column(&folders["folders"], "name") {
        both.same("get_unread_count", &json!({"folder": folder}));
        both.same_pages("list_emails", json!({"folder": folder, "unread_only": true}));
        for mail in both.same_pages("list_emails", json!({"folder": folder, "limit": 4})) {
            let mail = json!({"account_name": "ANN", "email_id": mail["id"]});
            both.same("get_email_detail", &mail);
            both.same("get_thread", &mail);
            mails += 1;
        }
    }
    assert!(mails > 0, "there was nothing to compare");
    for search in searches {
        if search["query"].is_null() {
            both.same_pages("search_emails", search.clone());
        } else {
            let found = hits(mirrored, search.clone());
            for hit in hits(truth, search.clone()) {
                assert!(found.contains(&hit), "{search} missed {hit:#}\namong {:#}", json!(found));
            }
        }
    }
}

struct Both<'a> {
    mirrored: &'a Client,
    truth: &'a Client,
}

impl Both<'_> {
    fn same(&self, tool: &str, arguments: &Value) -> Value {
        let [ours, truth] = [self.mirrored, self.truth].map(|client| answer(client, tool, arguments));
        assert!(ours == truth, "{tool} {arguments}\nwith a mirror: {ours}\nwithout one:   {truth}");
        truth
    }

    fn same_pages(&self, tool: &str, arguments: Value) -> Vec<Value> {
        all_pages(arguments, |arguments| self.same(tool, arguments))
    }
}

fn hits(client: &Client, search: Value) -> Vec<Value> {
    all_pages(search, |search| answer(client, "search_emails", search))
}

fn all_pages(mut arguments: Value, page: impl Fn(&Value) -> Value) -> Vec<Value> {
    let mut mails = Vec::new();
    loop {
        let mut page = page(&arguments);
        mails.append(page["emails"].as_array_mut().unwrap());
        if page["nextCursor"].is_null() {
            return mails;
        }
        arguments["cursor"] = page["nextCursor"].take();
    }
}

/// Without what only a mirror can give, and without the advice that comes with no hit.
fn answer(client: &Client, tool: &str, arguments: &Value) -> Value {
    let mut result = client.ok(tool, arguments.clone());
    if tool == "search_emails" {
        let advice = (result["emails"] == json!([])).then_some("warnings");
        remove(&mut result, ["total", "totalIsLowerBound", "didYouMean"].into_iter().chain(advice));
        result["emails"].as_array_mut().unwrap().iter_mut().for_each(|hit| remove(hit, ["match", "matchedIn"]));
    }
    result
}

fn remove<'a>(object: &mut Value, fields: impl IntoIterator<Item = &'a str>) {
    for field in fields {
        object.as_object_mut().unwrap().remove(field);
    }
}
