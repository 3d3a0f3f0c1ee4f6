//! `Authentication-Results` (RFC 8601): what a line says, and which lines the user's own server wrote.

use std::collections::HashSet;
use std::net::IpAddr;

use super::fields::Fields;

/// Stands for the id of a server that writes none, as Microsoft's do.
const UNNAMED: &str = "unnamed";

/// Whose lines to believe.
#[derive(Clone, Default)]
pub struct Authserv {
    /// In lower case. `*.example.com` is every name below that domain.
    pub ids: Vec<String>,
    /// The server is known to put its own line above any that a mail brings, on every mail.
    pub marks_all_mail: bool,
}

pub struct Report {
    pub checks: Vec<Check>,
    /// Whether no sender can have written any of it. Anyone may be believed about a failure.
    pub is_certain: bool,
}

/// Such as `dkim=pass header.d=example.com`, in lower case.
pub struct Check {
    pub method: String,
    pub result: String,
    properties: Vec<(String, String)>,
}

struct Line {
    id: String,
    checks: Vec<Check>,
    is_sound: bool,
}

impl Check {
    /// The domain that was checked.
    pub fn domain(&self) -> Option<&str> {
        let names: &[&str] = match self.method.as_str() {
            "dmarc" => &["header.from"],
            "dkim" => &["header.d", "header.i"],
            "spf" => &["smtp.mailfrom"],
            _ => &[],
        };
        let (_, value) = names.iter().find_map(|name| self.properties.iter().find(|(key, _)| key == name))?;
        value.rsplit('@').next()
    }
}

impl Authserv {
    fn wrote(&self, line: &Line) -> bool {
        self.ids.iter().any(|id| match id.strip_prefix('*') {
            Some(end) => end.starts_with('.') && line.id.ends_with(end),
            None => *id == line.id,
        })
    }

    /// What lies above the `Received` line by which a mail came in was written by the server. From there on, the
    /// server's lines cannot be told from the sender's, so only the very first verdict counts.
    pub(super) fn report(&self, fields: &Fields) -> Option<Report> {
        let is_entry = |(name, value): (&str, &str)| name.eq_ignore_ascii_case("received") && is_from_outside(value);
        let entry = fields.in_order().position(is_entry);
        let lines = || {
            let all = fields.in_order().enumerate();
            all.filter(|(_, (name, _))| name.eq_ignore_ascii_case("authentication-results"))
                .map(|(place, (_, value))| (place, Line::parse(value)))
        };
        let above = lines().take_while(|(place, _)| entry.is_some_and(|entry| *place < entry));
        let own: Vec<_> = above.map(|(_, line)| line).filter(|line| self.wrote(line)).collect();
        if !own.is_empty() {
            let is_certain = own.iter().all(|line| line.is_sound);
            // A lower line cannot improve on what a higher one says of the same method.
            let (mut checks, mut told) = (Vec::new(), HashSet::new());
            for line in own {
                let methods: Vec<_> = line.checks.iter().map(|check| check.method.clone()).collect();
                checks.extend(
                    line.checks.into_iter().filter(|check| check.result == "fail" || !told.contains(&check.method)),
                );
                told.extend(methods);
            }
            return Some(Report { checks, is_certain });
        }
        let mut topmost = lines().map(|(_, line)| line).take_while(|line| self.wrote(line));
        let line = topmost.find(|line| !(self.marks_all_mail && line.is_about_other_things()))?;
        Some(Report { is_certain: line.is_sound && (self.marks_all_mail || entry.is_none()), checks: line.checks })
    }
}

impl Line {
    fn parse(value: &str) -> Self {
        let (clauses, is_sound) = clauses(&value.to_lowercase());
        let id = match clauses.first().and_then(|words| words.first()) {
            Some((id, None)) => id.clone(),
            Some(_) => UNNAMED.into(),
            None => String::new(),
        };
        let check = |words: Vec<Word>| {
            let mut words = words.into_iter();
            let (method, result) = words.next()?;
            let properties = words.filter_map(|(name, value)| Some((name, value?))).collect();
            Some(Check { method: method.split('/').next()?.into(), result: result?, properties })
        };
        Self { id, checks: clauses.into_iter().filter_map(check).collect(), is_sound }
    }

    /// iCloud and Fastmail write lines on logos and the like above their verdict.
    fn is_about_other_things(&self) -> bool {
        let is_verdict = |check: &Check| matches!(check.method.as_str(), "dmarc" | "dkim" | "spf");
        self.is_sound && !self.checks.is_empty() && !self.checks.iter().any(is_verdict)
    }
}

/// A name, and what follows its `=`.
type Word = (String, Option<String>);

/// The words between semicolons, without comments, and whether the line is sound. Servers repeat the sender's
/// address in comments, where a quoted one could close the comment and go on as a result.
fn clauses(value: &str) -> (Vec<Vec<Word>>, bool) {
    let (mut clauses, mut words, mut word) = (Vec::new(), Vec::new(), Word::default());
    let (mut depth, mut is_quoted, mut is_sound) = (0_usize, false, true);
    let mut letters = value.chars().chain([';']);
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => {
                is_sound &= is_quoted;
                letters.next();
            }
            '"' if depth > 0 => is_sound = false,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => word.1.as_mut().unwrap_or(&mut word.0).push(letter),
            ')' if depth == 0 => is_sound = false,
            ')' => depth -= 1,
            '(' if depth > 0 => depth += 1,
            _ if depth > 0 => {}
            '(' | ';' | ' ' | '\t' => {
                words.extend(Some(std::mem::take(&mut word)).filter(|(name, _)| !name.is_empty()));
                depth = usize::from(letter == '(');
                if letter == ';' {
                    clauses.push(std::mem::take(&mut words));
                }
            }
            '=' if word.1.is_none() => word.1 = Some(String::new()),
            _ => word.1.as_mut().unwrap_or(&mut word.0).push(letter),
        }
    }
    clauses.push(words);
    (clauses, is_sound && depth == 0 && !is_quoted)
}

/// Whether a `Received` line is anything else than a step within the server's own network. The sender picks the
/// name that it greets with, but cannot keep its real address out of the line.
fn is_from_outside(received: &str) -> bool {
    let received = received.to_lowercase();
    let Some(route) = received.strip_prefix("from") else { return false };
    let (from, by) = route.split_once(" by ").unwrap_or((route, ""));
    let is_inside = |address: &IpAddr| match address.to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    };
    let words = from.split([' ', '[', ']', '(', ')', '=']).map(|word| word.trim_start_matches("ipv6:"));
    let addresses: Vec<IpAddr> = words.filter_map(|word| word.parse().ok()).collect();
    let is_delivery = !by.contains(" by ") && by.split(" with ").nth(1).is_some_and(|with| with.starts_with("lmtp"));
    let is_local = !by.contains(" by ") && !addresses.is_empty() && addresses.iter().all(is_inside);
    !is_delivery && !is_local
}
