//! Puts a tool's outcome in a form and a size that every client takes.

use base64::prelude::*;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::tools::Output;

/// Claude Desktop refuses a result over 1 MB. The rest of that is for the message around it.
const MAX_RESULT_BYTES: usize = 999_000;

/// A call that has run.
pub struct Finished {
    pub tool: String,
    pub only_reads: bool,
    pub outcome: Result<Output>,
}

impl From<Finished> for CallToolResponse {
    fn from(Finished { tool, only_reads, outcome }: Finished) -> Self {
        let result = outcome.and_then(|output| success(output).ok_or_else(|| too_large(&tool, only_reads)));
        result.unwrap_or_else(|error| failure(&error)).into()
    }
}

/// Our error codes travel inside the result, because MCP reserves them.
pub fn failure(error: &Error) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(json!({ "error": error }).to_string())])
}

fn success(Output { result, picture }: Output) -> Option<CallToolResult> {
    // Measured before it is copied as text, so that a huge one costs no more than the limit.
    let mut result = CallToolResult::structured(Some(result).filter(fits)?);
    if let Some((kind, bytes)) = picture {
        result.content.push(ContentBlock::image(BASE64_STANDARD.encode(bytes), kind));
        // Some clients drop a picture that comes with it.
        result.structured_content = None;
    }
    Some(result).filter(fits)
}

fn fits(value: &impl Serialize) -> bool {
    serde_json::to_writer(vec![0; MAX_RESULT_BYTES].as_mut_slice(), value).is_ok()
}

fn too_large(tool: &str, only_reads: bool) -> Error {
    if !only_reads {
        return Error::other("The call was carried out, but its result is over 1 MB, which MCP clients refuse.")
            .suggest("Do not repeat it: look at what it did, and do less in each call from here on.");
    }
    Error::invalid("The result is over 1 MB, which MCP clients refuse.").suggest(match tool {
        "list_emails" | "search_emails" => "Give a smaller `limit`, and read on with `cursor`.",
        "get_email_detail" => "Give a smaller `max_chars`, and read on with `offset`.",
        "get_thread" => "Find its mails with search_emails, and read each with get_email_detail.",
        "get_attachment" => "Give `save: true`, to get it as a file.",
        _ => "Ask for less, such as one account. `mailbay call` has no such limit.",
    })
}
