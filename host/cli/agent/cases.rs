//! `mailbay agent cases` and `close`

use serde_json::{Value, json};

use super::Shop;
use crate::cli::terminal;
use crate::error::Result;

pub async fn list(shop: &Shop) -> Result<()> {
    let result = shop.command("cases", json!({})).await?;
    show(shop, &result, || {
        let row = |case: &Value| ["id", "received", "from", "subject", "reason"].map(|field| cell(&case[field])).into();
        if items(&result["cases"]).is_empty() {
            return terminal::print("No case is open.");
        }
        terminal::print_table(&["case", "received", "from", "subject", "why"], items(&result["cases"]).iter().map(row));
        terminal::print("\nAnswer a mail in its thread, or run `mailbay agent close CASE`.");
    });
    Ok(())
}

pub async fn close(shop: &Shop, id: &str) -> Result<()> {
    let result = shop.command("close", json!({ "id": id })).await?;
    show(shop, &result, || terminal::print(cell(&result["message"])));
    Ok(())
}

/// Prints a command's result as JSON, or in words with its warnings.
pub(super) fn show(shop: &Shop, result: &Value, in_words: impl FnOnce()) {
    if shop.json {
        return terminal::print_json(result);
    }
    in_words();
    items(&result["warnings"]).iter().for_each(|warning| terminal::print_note(format!("Warning: {}", cell(warning))));
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn cell(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}
