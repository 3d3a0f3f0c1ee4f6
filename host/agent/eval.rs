//! Classifies a file of cases, and scores the verdicts against their labels.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::learning::Correction;
use super::{Judge, Server};
use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// One line of the file. The labels are optional.
#[derive(Deserialize)]
pub struct Case {
    id: Option<Value>,
    #[serde(default)]
    from: String,
    #[serde(default)]
    subject: String,
    body: String,
    category: Option<String>,
    #[serde(alias = "highPriority")]
    high_priority: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Judged {
    pub id: Value,
    pub category: Option<String>,
    pub high_priority: bool,
    #[serde(skip)]
    pub labelled: (Option<String>, Option<bool>),
}

pub fn read(path: &Path) -> Result<Vec<Case>> {
    if std::fs::metadata(path).is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(Error::invalid(format!("{} is over 64 MiB.", path.display())).suggest("Split it."));
    }
    let text = std::fs::read_to_string(path).map_err(|error| Error::file("read", path, error))?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, line)| !line.trim().is_empty());
    let cases = lines.map(|(number, line): (u64, _)| {
        let case: Case = serde_json::from_str(line).map_err(|error| {
            Error::invalid(format!("{}, line {number}: {}.", path.display(), error.to_string().replace(" line 1", "")))
                .suggest("Each line is a JSON object with id, from, subject, body, category and high_priority.")
        })?;
        Ok(Case { id: case.id.clone().or(Some(number.into())), ..case })
    });
    cases.collect()
}

pub async fn run(
    server: &Server,
    mut judge: Judge,
    cases: Vec<Case>,
    corrections: Vec<Case>,
    mut report: impl FnMut(Judged),
) -> Result<Scores> {
    let mut playbook = server.playbook().await?;
    let corrections = corrections.into_iter().rev().map(|case| {
        let Some(category) = case.category.filter(|name| playbook.category(name).is_some()) else {
            let id = case.id.unwrap_or_default();
            return Err(Error::invalid(format!("The correction {id} names none of the shop's categories.")));
        };
        Ok(Correction { subject: case.subject, text: case.body, category, high_priority: case.high_priority })
    });
    let corrections = corrections.collect::<Result<_>>()?;
    playbook.learn(corrections);
    let mut scores = Scores::default();
    for case in cases {
        let verdict = judge.judge(&playbook, &case.from, &case.subject, &case.body, &[]).await?;
        scores.decided.add(verdict.category.is_some());
        if verdict.category.is_some() && case.category.is_some() {
            scores.right.add(verdict.category == case.category);
        }
        match case.high_priority {
            Some(true) => scores.found.add(verdict.high_priority),
            Some(false) => scores.false_alarms.add(verdict.high_priority),
            None => {}
        }
        report(Judged {
            id: case.id.unwrap_or_default(),
            category: verdict.category,
            high_priority: verdict.high_priority,
            labelled: (case.category, case.high_priority),
        });
    }
    Ok(scores)
}

#[derive(Default)]
pub struct Scores {
    decided: Share,
    right: Share,
    found: Share,
    false_alarms: Share,
}

#[derive(Default)]
struct Share {
    part: usize,
    whole: usize,
}

impl Share {
    fn add(&mut self, counts: bool) {
        self.part += usize::from(counts);
        self.whole += 1;
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "Decided:             {}", self.decided)?;
        writeln!(out, "Right when decided:  {}", self.right)?;
        writeln!(out, "High priority found: {}", self.found)?;
        write!(out, "False alarms:        {}", self.false_alarms)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { part, whole } = self;
        write!(out, "{part} of {whole}")?;
        if *whole > 0 { write!(out, " ({:.0}%)", 100.0 * *part as f64 / *whole as f64) } else { Ok(()) }
    }
}
