//! `mailbay agent correct`

use serde_json::json;

use super::Shop;
use super::cases::{cell, show};
use crate::cli::terminal;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Arguments {
    /// A case's id, or a mail's
    id: String,
    /// One of the categories in business.toml
    category: String,
    /// The manager should hear of such mail
    #[arg(long, conflicts_with = "ordinary")]
    high_priority: bool,
    /// Such mail is not urgent
    #[arg(long)]
    ordinary: bool,
}

pub async fn run(shop: &Shop, Arguments { id, category, high_priority, ordinary }: Arguments) -> Result<()> {
    let priority = (high_priority || ordinary).then_some(high_priority);
    let result = shop.command("correct", json!({ "id": id, "category": category, "highPriority": priority })).await?;
    show(shop, &result, || terminal::print(cell(&result["message"])));
    Ok(())
}
