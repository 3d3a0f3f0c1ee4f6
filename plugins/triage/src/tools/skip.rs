use mailbay_sdk::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::enquiry::Enquiry;
use crate::{answer, strings};

pub const NAME: &str = "skip_email";

pub const MAX_REASON_CHARS: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    email_id: String,
    reason: String,
    category: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Value> {
    let enquiry = Enquiry::fetch(&arguments.email_id)?.sorted_as(arguments.category);
    answer::leave(&enquiry, &strings::one_line(&arguments.reason, MAX_REASON_CHARS))
}
