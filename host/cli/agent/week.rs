//! `mailbay agent report`

use serde_json::{Value, json};

use super::Shop;
use super::cases::{cell, items, show};
use crate::cli::terminal::{print, print_table};
use crate::error::Result;

const COUNTS: [(&str, &str); 7] = [
    ("handled", "Handled"),
    ("sent", "Replies sent"),
    ("held", "Replies held"),
    ("leftToPerson", "Left to a person"),
    ("escalated", "Escalated"),
    ("automated", "Set aside"),
    ("openCases", "Open cases, of any age"),
];
const GAPS: [(&str, &str); 3] = [
    ("unansweredQuestions", "question with no answer"),
    ("notFound", "product that was not found"),
    ("unsorted", "mail that was not sorted"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// How many days, today included
    #[arg(long, default_value_t = 7)]
    days: u32,
}

pub async fn run(shop: &Shop, Arguments { days }: Arguments) -> Result<()> {
    let report = shop.command("report", json!({ "days": days })).await?;
    show(shop, &report, || in_words(&report));
    Ok(())
}

fn in_words(report: &Value) {
    let span = format!("{} to {}", cell(&report["since"]), cell(&report["until"]));
    print_table(&[&span, "mails"], COUNTS.map(|(field, name)| vec![name.into(), cell(&report[field])]));
    let categories = report["byCategory"].as_object().into_iter().flatten();
    section("category", categories.map(|(name, count)| vec![name.clone(), cell(count)]).collect());
    for (field, title) in GAPS {
        section(title, items(&report[field]).iter().map(|gap| vec![cell(&gap["text"]), cell(&gap["count"])]).collect());
    }
}

fn section(title: &str, rows: Vec<Vec<String>>) {
    if !rows.is_empty() {
        print("");
        print_table(&[title, "mails"], rows);
    }
}
