use mailbay_sdk::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answer::{Draft, answer};
use crate::enquiry::{Enquiry, Origin};
use crate::{guard, strings};

pub const NAME: &str = "handle_meeting_email";

const MAX_TIME_CHARS: usize = 120;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    #[serde(flatten)]
    origin: Origin,
    /// The time asked for, in the customer's words
    meeting_time: Option<String>,
}

pub fn run(arguments: Arguments) -> Result<Value> {
    let time = strings::one_line(&arguments.meeting_time.unwrap_or_default(), MAX_TIME_CHARS);
    let enquiry = Enquiry::open(arguments.origin, &time)?;
    let note = if enquiry.body == time { time.clone() } else { format!("{time}\n\n{}", enquiry.body) };
    answer(&enquiry, "meeting", note.trim(), |writer, _| {
        Ok(Draft {
            text: writer.write(&writer.texts.meeting, &json!({"meeting_time": time}))?,
            // Times such as 14.30 look like prices, so its own numbers pass.
            hold: guard::hold_reason(&time, &enquiry, &time),
            left_because: None,
            facts: json!({"meetingTime": Some(&time).filter(|time| !time.is_empty())}),
        })
    })
}
