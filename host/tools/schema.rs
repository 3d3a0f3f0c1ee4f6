//! Keeps every tool's schema to what all clients accept: one type for each property, inline string
//! enums, `items` on arrays, and no `$ref`. One odd schema can make a client drop the whole list.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

const KEPT: [&str; 9] =
    ["description", "enum", "required", "minimum", "maximum", "minItems", "maxItems", "default", "type"];

pub fn derive<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

pub fn safe_subset(root: Value) -> Schema {
    let mut schema = simplified(&root);
    schema.shift_remove("description");
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

/// Lists the configured names under `account_name`, with `ALL` where the argument is optional.
pub fn name_accounts(schema: &mut Schema, accounts: &[&str]) {
    let required = schema.get("required").and_then(Value::as_array);
    let is_optional = required.is_none_or(|names| !names.contains(&json!("account_name")));
    let Some(property) = schema.get_mut("properties").and_then(|properties| properties.get_mut("account_name")) else {
        return;
    };
    if is_optional {
        property["default"] = json!("ALL");
    }
    if !accounts.is_empty() {
        property["enum"] = is_optional.then_some("ALL").into_iter().chain(accounts.iter().copied()).collect();
    }
}

fn simplified(original: &Value) -> Schema {
    let mut schema = alternatives(original).unwrap_or_default();
    for key in KEPT {
        match &original[key] {
            Value::Null => {}
            Value::Array(values) if key == "type" => {
                schema.extend(values.iter().find(|name| *name != "null").map(|name| (key.into(), name.clone())));
            }
            Value::Array(values) => {
                drop(schema.insert(key.into(), values.iter().filter(|value| !value.is_null()).cloned().collect()))
            }
            value => drop(schema.insert(key.into(), value.clone())),
        }
    }
    if original["const"].is_string() {
        schema.insert("enum".into(), json!([original["const"]]));
    }
    if let Some(properties) = original["properties"].as_object() {
        let properties = properties.iter().map(|(name, property)| (name.clone(), Value::Object(simplified(property))));
        schema.insert("properties".into(), Value::Object(properties.collect()));
    }
    if schema.entry("type").or_insert_with(|| json!("string")) == "array" && !schema.contains_key("items") {
        schema.insert("items".into(), simplified(&original["items"]).into());
    }
    schema
}

/// Of a choice between schemas, the first that is not null. A choice between constants becomes an enum.
fn alternatives(original: &Value) -> Option<Schema> {
    let choices = ["anyOf", "oneOf", "allOf"].into_iter().find_map(|key| original[key].as_array())?;
    let choices: Vec<_> = choices.iter().filter(|choice| choice["type"] != "null").map(simplified).collect();
    let constants: Option<Vec<_>> = choices.iter().map(|choice| choice.get("enum")?.as_array()).collect();
    match constants {
        Some(constants) if choices.len() > 1 => {
            Some(Schema::from_iter([("enum".into(), constants.into_iter().flatten().cloned().collect())]))
        }
        _ => choices.into_iter().next(),
    }
}
