//! Gives an extractor bad files of each format, and the author's samples, whole and damaged.

use std::path::{Path, PathBuf};

use super::report::{Outcome, Report, require, skip};
use crate::abi::{File, Limits, Reading, note};
use crate::cli::terminal;
use crate::decode::UNKNOWN_TYPE;
use crate::digest::fingerprint;
use crate::error::{Error, Result};
use crate::extract::limits;
use crate::runtime::Plugin;
use crate::text::first_chars;

const SHOWN_CHARS: usize = 400;
const SMALL_LIMIT: u32 = 16;

pub async fn check(plugin: &Plugin, samples: &[PathBuf], report: &mut Report) -> Result<()> {
    let noise: Vec<u8> =
        (0..2000_u32).flat_map(|seed| hex::decode(fingerprint([seed.to_be_bytes()]))).flatten().collect();
    for format in &plugin.formats {
        let name = format.endings.first().map(|ending| format!("test.{ending}")).unwrap_or_default();
        let media_type = format.media_types.first().map_or(UNKNOWN_TYPE, String::as_str);
        let bad = [Vec::new(), noise.clone(), vec![0; 1 << 20]].map(|bytes| file(&name, media_type, bytes));
        let title = format!("survives an empty file, noise and zeros as {}", format.keys().last().unwrap_or_default());
        report.check(&title, survives(plugin, bad)).await;
    }
    if samples.is_empty() {
        report.check("reads a real file", async { Err(skip("give one with --sample FILE")) }).await;
    }
    for path in samples {
        check_sample(plugin, path, report).await?;
    }
    Ok(())
}

async fn check_sample(plugin: &Plugin, path: &Path, report: &mut Report) -> Result<()> {
    let bytes = std::fs::read(path).map_err(|error| Error::file("read", path, error))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let sample = |bytes: &[u8]| file(&name, UNKNOWN_TYPE, bytes.into());
    let whole = sample(&bytes);
    let Some(reading) = report.prerequisite(&format!("reads {name}"), reads(plugin, &whole)).await else {
        return Ok(());
    };
    let files = reading.files.iter().map(|file| format!("(holds {})", file.name));
    let warnings = reading.warnings.iter().map(|warning| format!("(warns: {warning})"));
    for line in first_chars(&reading.text, SHOWN_CHARS).lines().map(String::from).chain(files).chain(warnings) {
        terminal::print(format!("        {}", note(&line)));
    }
    report.check("keeps to the limits, and says so", keeps_to_limits(plugin, &whole, &reading)).await;
    let cut = (1..8).map(|eighths| sample(&bytes[..bytes.len() * eighths / 8]));
    report.check("survives it cut short", survives(plugin, cut)).await;
    let spoiled = (0..8).map(|start| {
        let mut spoiled = whole.clone();
        spoiled.bytes.iter_mut().skip(start * bytes.len() / 8).step_by(97).for_each(|byte| *byte ^= 0xff);
        spoiled
    });
    report.check("survives it with bytes changed", survives(plugin, spoiled)).await;
    Ok(())
}

fn file(name: &str, media_type: &str, bytes: Vec<u8>) -> File {
    File { name: name.into(), media_type: media_type.into(), bytes, extras: Vec::new() }
}

async fn read(plugin: &Plugin, file: &File, limits: &Limits) -> Result<Result<Reading>> {
    plugin.extract(file, limits).await.map_err(|error| Error::other(format!("It {}.", error.message)))
}

async fn reads(plugin: &Plugin, sample: &File) -> Outcome<Reading> {
    let reading = read(plugin, sample, &limits()).await??;
    require!(!reading.text.trim().is_empty() || !reading.files.is_empty(), "It gave no text and no files.");
    Ok(reading)
}

async fn keeps_to_limits(plugin: &Plugin, sample: &File, whole: &Reading) -> Outcome {
    if whole.text.len() <= SMALL_LIMIT as usize && whole.files.is_empty() {
        return Err(skip("the sample is too short"));
    }
    let Ok(part) = read(plugin, sample, &Limits { text_bytes: SMALL_LIMIT, files: 0, ..limits() }).await? else {
        return Ok(());
    };
    require!(part.text.len() <= SMALL_LIMIT as usize && part.files.is_empty(), "It gave more than it was allowed.");
    require!(part.warnings != whole.warnings, "It left something out with no warning.");
    Ok(())
}

/// An error is a good answer to a bad file. A crash or a hang is not.
async fn survives(plugin: &Plugin, files: impl IntoIterator<Item = File>) -> Outcome {
    for file in files {
        if let Err(error) = read(plugin, &file, &limits()).await? {
            require!(!error.message.trim().is_empty(), "Its error has no message.");
        }
    }
    Ok(())
}
