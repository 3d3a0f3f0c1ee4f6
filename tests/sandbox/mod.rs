//! Plugin files: what they cannot do, what they may do once allowed, and swapping them while the server runs.

mod confinement;
mod grants;
mod swapping;

use serde_json::{Value, json};

use crate::support::*;

/// The rogue workflow, with some of its `name=`, `tool=`, `version=`, `rights=` and `origin=` overwritten.
pub fn rogue(changes: &[&str]) -> Vec<u8> {
    patch_rogue(std::fs::read(guests::build("rogue-workflow")).unwrap(), changes)
}

pub fn patch_rogue(mut component: Vec<u8>, changes: &[&str]) -> Vec<u8> {
    for change in changes {
        let key = change.split('=').next().unwrap();
        let placeholder = regex::bytes::Regex::new(&format!("{key}=[a-z0-9.]* {{4,}}")).unwrap();
        let range = placeholder.find(&component).unwrap().range();
        let padded = format!("{change:0$}", range.len());
        component[range].copy_from_slice(padded.as_bytes());
    }
    component
}

pub fn act(client: &Client, act: &str, on: &str) -> Result<Value, Value> {
    act_with(client, act, on, json!({}))
}

pub fn act_with(client: &Client, act: &str, on: &str, with: Value) -> Result<Value, Value> {
    client
        .call("misbehave", json!({"act": act, "on": on, "with": with.to_string()}))
        .map(|result| result["outcome"].clone())
}

/// The status and the reason of the plugin file with this name.
pub fn listed(home: &Home, name: &str) -> String {
    let list = home.run(&["plugin", "list", "--json"]).ok().json();
    let plugin =
        list["plugins"].as_array().unwrap().iter().find(|plugin| plugin["name"] == name && plugin["source"] == "file");
    format!("{} {}", plugin.unwrap()["status"].as_str().unwrap(), plugin.unwrap()["reason"])
}
