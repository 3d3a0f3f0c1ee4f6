use mailbay_sdk::workflow::{Tool, Workflow};
use mailbay_sdk::{Result, export_workflow, manifest, store};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

export_workflow!(workflow);

fn workflow() -> Workflow {
    // To use `mailbay_sdk::workflow::mail`, add `.right("read-mail")` to the manifest.
    let tool = Tool::new("myplugin_greet", "Greets someone, and counts the greetings", greet);
    Workflow::new(manifest!("myplugin")).tool(tool.read_only())
}

#[derive(Deserialize, JsonSchema)]
struct Greet {
    /// Whom to greet. Comments like this one go into the tool's schema.
    name: String,
}

fn greet(Greet { name }: Greet) -> Result<Value> {
    let count = store::update("greetings", None, |count: &mut u64| {
        *count += 1;
        *count
    })?;
    Ok(json!({"greeting": format!("Hello, {name}!"), "count": count}))
}
