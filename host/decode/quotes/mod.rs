//! Cuts the earlier mail that a reply quotes. What a mail forwards is its content, and stays.

mod signs;
mod thread;

use std::ops::Range;

use signs::{Prefix, depth, is_blank};
pub use thread::without_repeats;

/// What the writer added or forwarded. Where answers stand between quoted lines, the lines that they answer stay too.
/// A text that is nothing but quotation is given whole.
pub fn without_history(subject: &str, text: &str) -> String {
    Lines::of(subject, text).kept()
}

/// A text, and which of its lines stay.
struct Lines<'a> {
    lines: Vec<&'a str>,
    stays: Vec<bool>,
}

impl<'a> Lines<'a> {
    fn of(subject: &str, text: &'a str) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let prefix = signs::prefix_of(subject);
        let mut stays = vec![false; lines.len()];
        if prefix != Some(Prefix::Forward) {
            let starts = |&index: &usize| starts_forward(&lines, index, prefix) || starts_history(&lines, index);
            let start = (0..lines.len()).find(starts).unwrap_or(lines.len());
            // Outlook writes a forward just as it writes a reply, but a reply keeps the subject.
            let is_about_another = prefix.is_none()
                && !subject.is_empty()
                && signs::subject_in(&lines[start..]).is_some_and(|earlier| !subject.ends_with(earlier));
            let is_forward = is_about_another || starts_forward(&lines, start, prefix);
            let last_written = lines[..start].iter().rposition(|line| !is_blank(line));
            let end = if is_forward { start } else { last_written.map_or(0, |last| last + 1) };
            mark_own(&lines[..end], &mut stays);
            stays[end..].fill(is_forward);
        }
        if lines.iter().zip(&stays).all(|(line, &stays)| !stays || line.trim().is_empty()) {
            stays.fill(true);
        }
        Self { lines, stays }
    }

    fn kept(&self) -> String {
        let kept = self.lines.iter().zip(&self.stays).filter(|&(_, &stays)| stays);
        kept.flat_map(|(line, _)| [*line, "\n"]).collect::<String>().trim().to_owned()
    }
}

fn mark_own(lines: &[&str], stays: &mut [bool]) {
    let is_quote = |block: &Range<usize>| depth(lines[block.start]) > 0;
    let is_inline = blocks(lines).filter(is_quote).count() > 1;
    for block in blocks(lines) {
        let next = lines.get(block.end);
        if !is_quote(&block) {
            let length = if next.is_some() { before_attribution(&lines[block.clone()]) } else { block.len() };
            stays[block.start..][..length].fill(true);
        } else if is_inline && next.is_some_and(|answer| answer.trim() != "--") {
            block.for_each(|index| stays[index] = depth(lines[index]) < 2);
        }
    }
}

/// Runs of quoted and unquoted lines, in turn. Blank lines belong to the run before them.
fn blocks(lines: &[&str]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, is_quoted) = (end, depth(lines.get(end)?) > 0);
        let differs = |line: &&str| !line.trim().is_empty() && (depth(line) > 0) != is_quoted;
        end = lines[start..].iter().position(differs).map_or(lines.len(), |length| start + length);
        Some(start..end)
    })
}

/// How many lines of the block are left without the attribution that ends it.
fn before_attribution(block: &[&str]) -> usize {
    let end = block.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    match &block[..end] {
        [rest @ .., first, second] if signs::is_wrapped_attribution(first, second) => rest.len(),
        [rest @ .., last] if signs::is_attribution(last) => rest.len(),
        _ => block.len(),
    }
}

/// Whether everything from this line on is forwarded. Apple Mail quotes a forward, with the line that announces it.
fn starts_forward(lines: &[&str], index: usize, prefix: Option<Prefix>) -> bool {
    let (before, from_here) = lines.split_at(index);
    let Some(line) = from_here.first() else { return false };
    let opens_own_quote = || {
        let previous = before.iter().rev().find(|line| !signs::unquoted(line).is_empty());
        prefix.is_none() && previous.is_none_or(|line| depth(line) == 0 && !signs::is_attribution(line))
    };
    let follows_mention = || before.iter().rev().take(3).any(|line| signs::mentions_forward(line));
    signs::announces_forward(line) && (depth(line) == 0 || opens_own_quote())
        || signs::header_block(from_here).is_some() && follows_mention()
}

/// Whether everything from this line on is an earlier mail that has no `>` before its lines.
fn starts_history(lines: &[&str], index: usize) -> bool {
    let [line, after @ ..] = &lines[index..] else { return false };
    let quotes_nothing = || after.iter().find(|line| !line.trim().is_empty()).is_none_or(|next| depth(next) == 0);
    signs::is_separator(line)
        || signs::header_block(&lines[index..]).is_some()
        || signs::is_dated_attribution(line) && quotes_nothing()
}
