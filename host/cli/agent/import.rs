//! `mailbay agent import`

use std::io::Read;
use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde_json::{Value, json};

use super::Shop;
use crate::cli::terminal;
use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A CSV, XLSX, XLS or ODS file, such as a web shop's export
    file: PathBuf,
    /// The title or number of the column with the names
    #[arg(long, value_name = "COLUMN")]
    name_column: Option<String>,
    /// The title or number of the column with the prices
    #[arg(long, value_name = "COLUMN")]
    price_column: Option<String>,
    /// The title or number of the column with the units
    #[arg(long, value_name = "COLUMN")]
    unit_column: Option<String>,
    /// A CSV file's encoding, such as windows-1252 or shift_jis
    #[arg(long)]
    encoding: Option<String>,
    /// Only show how the file would be read
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(shop: &Shop, arguments: Arguments) -> Result<()> {
    let Arguments { file, name_column, price_column, unit_column, encoding, dry_run } = arguments;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let arguments = json!({
        "file": {"name": name, "base64": BASE64_STANDARD.encode(read(&file)?)},
        "name_column": name_column,
        "price_column": price_column,
        "unit_column": unit_column,
        "encoding": encoding,
        "dry_run": dry_run,
    });
    let account = shop.command("import", arguments).await?;
    if shop.json {
        terminal::print_json(&account)
    } else {
        print(&account)
    }
    Ok(())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::file("read", path, error))? as u64 > MAX_FILE_BYTES {
        return Err(Error::invalid(format!("{} is over the limit of 32 MiB.", path.display())));
    }
    Ok(bytes)
}

fn print(account: &Value) {
    let list = |name: &str| account[name].as_array().map_or(&[][..], Vec::as_slice);
    let table = |heading: &str, name: &str, columns: &[(&str, &str)]| {
        let is_used = |(_, field): &&(&str, &str)| list(name).iter().any(|row| !text(&row[field]).is_empty());
        let (titles, fields): (Vec<&str>, Vec<&str>) = columns.iter().filter(is_used).copied().unzip();
        if !titles.is_empty() {
            terminal::print(heading);
            let rows = list(name).iter().map(|row| fields.iter().map(|field| text(&row[field])).collect());
            terminal::print_table(&titles, rows);
            terminal::print("");
        }
    };
    let encoding = account["encoding"].as_str().map(|name| format!(", read as {name}")).unwrap_or_default();
    let columns = [("sheet", "sheet"), ("column", "number"), ("title", "title"), ("used as", "readAs")];
    table(&format!("The columns{encoding}:"), "columns", &columns);
    let vat = if account["pricesIncludeVat"] == true { "including" } else { "excluding" };
    let fields = ["name", "dimension", "price", "unit", "sku", "stock"].map(|field| (field, field));
    table(&format!("The first products, in {} {vat} VAT:", text(&account["currency"])), "examples", &fields);
    table("Left out:", "leftOut", &[("sheet", "sheet"), ("line", "line"), ("row", "text"), ("why", "reason")]);
    list("notes").iter().for_each(|note| terminal::print(text(note)));
    let [products, out_of_stock, left_out] = ["products", "outOfStock", "leftOutCount"].map(|name| &account[name]);
    terminal::print(format!("Products: {products}. Out of stock: {out_of_stock}. Rows left out: {left_out}."));
    match list("written").first() {
        Some(file) => {
            let kept = file["previous"].as_str().map(|path| format!(" The old one is {path}.")).unwrap_or_default();
            terminal::print(format!("Wrote {}.{kept}", text(&file["path"])));
        }
        None => terminal::print("Nothing was written."),
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
