//! Cuts the earlier mail that a reply quotes.

use std::sync::LazyLock;

use regex::Regex;

/// `On … Anna wrote:`, `Den … skrev Anna:`, `2024年4月1日(月) 9:00 山田 <…>:` and their kin.
static ATTRIBUTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(wrote|writes|skriver|のメール|書きました|書き込みました) ?[:：]$|(^| )skrev( .*)?:$|@[^ ]+>.{0,20}:$|^[0-9]{4}[年/-][0-9]+[月/-].*>[:：]?$",
    )
});
/// How an attribution starts that is sure enough to cut at even where no `>` follows.
static DATED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^((On|Den) .*[0-9]:[0-9]|[0-9]{4}[年/-]|.{0,12}[0-9]{4} kl)"));

const SEPARATORS: [&str; 5] =
    ["original message", "ursprungligt meddelande", "originalmeddelande", "元のメッセージ", "オリジナルメッセージ"];
const FORWARDS: [&str; 4] = ["forwarded message", "vidarebefordrat", "vidarebefordrad", "転送"];
const SENDER_LABELS: [&str; 4] = ["from", "från", "差出人", "送信者"];
const DATE_LABELS: [&str; 7] = ["sent", "date", "skickat", "datum", "送信日時", "日付", "日時"];
const SUBJECT_LABELS: [&str; 3] = ["subject", "ämne", "件名"];

/// What the writer added. Where answers stand between quoted lines, the lines that they answer stay too.
/// A text that is nothing but quotation is given whole.
pub fn without_quotes(text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    let end = (0..lines.len()).find(|&index| starts_history(&lines, index)).unwrap_or(lines.len());
    let mut lines = &lines[..end];
    while let [rest @ .., last] = lines
        && last.chars().all(|character| "_- \t".contains(character))
    {
        lines = rest;
    }
    let own = own_lines(lines).join("\n");
    if own.trim().is_empty() { text.trim() } else { own.trim() }.to_owned()
}

fn own_lines<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let blocks = blocks(lines);
    let is_answered = |index: usize| {
        let answer = blocks.get(index + 1).and_then(|block| block.iter().find(|line| !line.trim().is_empty()));
        answer.is_some_and(|line| line.trim() != "--")
    };
    let is_quote = |block: &[&str]| block.first().is_some_and(|line| is_quoted(line));
    let is_inline = blocks.iter().filter(|block| is_quote(block)).count() > 1;
    let mut own = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        if !is_quote(block) {
            let precedes_quote = index + 1 < blocks.len();
            own.extend(if precedes_quote { without_attribution(block) } else { block });
        } else if is_inline && is_answered(index) {
            own.extend(block.iter().filter(|line| !is_quoted(&line.replacen(['>', '＞'], "", 1))));
        }
    }
    own
}

/// Runs of quoted and unquoted lines, in turn. Blank lines belong to the run before them.
fn blocks<'a, 'b>(mut lines: &'b [&'a str]) -> Vec<&'b [&'a str]> {
    let mut blocks = Vec::new();
    while let Some(first) = lines.first() {
        let differs = |line: &&str| !line.trim().is_empty() && is_quoted(line) != is_quoted(first);
        let (block, rest) = lines.split_at(lines.iter().position(differs).unwrap_or(lines.len()));
        blocks.push(block);
        lines = rest;
    }
    blocks
}

fn without_attribution<'a, 'b>(block: &'b [&'a str]) -> &'b [&'a str] {
    let end = block.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    match &block[..end] {
        // A long attribution is wrapped.
        [rest @ .., first, second] if !DATED.is_match(second) && is_dated_attribution(&format!("{first} {second}")) => {
            rest
        }
        [rest @ .., last] if ATTRIBUTION.is_match(last.trim()) => rest,
        _ => block,
    }
}

/// Whether everything from this line on is an earlier mail that has no `>` before its lines.
fn starts_history(lines: &[&str], index: usize) -> bool {
    let (before, from_here) = lines.split_at(index);
    let [line, after @ ..] = from_here else { return false };
    if line.trim_start().starts_with("--") && mentions(line, &SEPARATORS) {
        return true;
    }
    if has_label(line, &SENDER_LABELS) {
        let follows = |labels: &[&str]| after.iter().take(8).any(|line| has_label(line, labels));
        let is_forward = before.iter().rev().take(3).any(|line| mentions(line, &FORWARDS));
        return follows(&DATE_LABELS) && follows(&SUBJECT_LABELS) && !is_forward;
    }
    is_dated_attribution(line) && after.iter().find(|line| !line.trim().is_empty()).is_none_or(|next| !is_quoted(next))
}

fn is_dated_attribution(line: &str) -> bool {
    DATED.is_match(line.trim()) && ATTRIBUTION.is_match(line.trim())
}

fn is_quoted(line: &str) -> bool {
    line.trim_start().starts_with(['>', '＞'])
}

fn mentions(line: &str, phrases: &[&str]) -> bool {
    let lower = line.to_lowercase();
    phrases.iter().any(|phrase| lower.contains(phrase))
}

fn has_label(line: &str, labels: &[&str]) -> bool {
    line.split_once([':', '：'])
        .is_some_and(|(label, _)| labels.contains(&label.trim_matches(['*', ' ']).to_lowercase().as_str()))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}
