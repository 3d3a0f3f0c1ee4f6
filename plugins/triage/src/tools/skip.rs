use mailbay_sdk::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::enquiry::Enquiry;
use crate::{answer, strings};

pub const NAME: &str = "skip_email";

const MAX_REASON_CHARS: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    email_id: String,
    reason: String,
}

pub fn run(arguments: Arguments) -> Result<Value> {
    answer::leave(&Enquiry::fetch(&arguments.email_id)?, &strings::one_line(&arguments.reason, MAX_REASON_CHARS))
}
