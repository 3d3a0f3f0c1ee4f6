//! The shape that an answer must have. Services skip keywords that they do not know, so it is checked here too.

use boon::{CompileError, Compiler, SchemaIndex, Schemas, SchemeUrlLoader};
use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};

const MAX_SCHEMA_BYTES: usize = 64 << 10;
const LOCATION: &str = "urn:mailbay:answer";

pub struct AnswerSchema {
    /// Without the annotations that some services refuse.
    pub portable: Value,
    /// Whether it meets OpenAI's terms for strict mode: closed objects, with every property required.
    pub is_strict: bool,
    compiled: Schemas,
    root: SchemaIndex,
}

impl AnswerSchema {
    pub fn new(schema: &Value) -> Result<Self> {
        let unusable = |cause: &str| Error::other(format!("The schema for the model's answer {cause}."));
        if schema.to_string().len() > MAX_SCHEMA_BYTES {
            return Err(unusable("is over 64 KiB"));
        }
        let mut portable = Schema::try_from(schema.clone()).map_err(|_| unusable("is no object"))?;
        let (mut is_strict, mut has_references) = (true, false);
        RecursiveTransform(|part: &mut Schema| {
            part.remove("title");
            part.remove("format");
            has_references |= part.get("$ref").is_some();
            if let Some(properties) = part.get("properties").and_then(Value::as_object).map(Map::len) {
                let required = part.get("required").and_then(Value::as_array).map_or(0, Vec::len);
                is_strict &= required == properties && part.get("additionalProperties") == Some(&json!(false));
            }
        })
        .transform(&mut portable);
        if has_references {
            return Err(unusable("uses $ref, which many models cannot follow"));
        }

        let (mut compiler, mut compiled) = (Compiler::new(), Schemas::new());
        // The default loader reads files, and this schema may come from a plugin.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        let wrong = |error: CompileError| unusable(&format!("is wrong: {error}"));
        compiler.add_resource(LOCATION, schema.clone()).map_err(wrong)?;
        let root = compiler.compile(LOCATION, &mut compiled).map_err(wrong)?;
        Ok(Self { portable: portable.to_value(), is_strict, compiled, root })
    }

    /// The errors do not quote the answer, which may hold a customer's words.
    pub fn read(&self, text: &str) -> Result<Value> {
        let unfenced = text.trim().trim_start_matches("```json").trim_matches('`');
        let answer = serde_json::from_str(unfenced).map_err(|_| Error::invalid("The model's answer is not JSON."))?;
        if self.compiled.validate(&answer, self.root).is_err() {
            return Err(Error::invalid("The model's answer does not have the shape that was asked for."));
        }
        Ok(answer)
    }
}
