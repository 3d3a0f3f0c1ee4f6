//! The figures beside their targets.

use std::fs;
use std::path::Path;

use crate::chart;

const START_MARK: &str = "<!-- bench:start -->";
const END_MARK: &str = "<!-- bench:end -->";

pub struct Row {
    pub work: &'static str,
    pub unit: &'static str,
    /// mailbay's, then the peer's and the floor's where they were measured.
    pub figures: Vec<f64>,
    targets: Vec<Target>,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// This many times as fast as the peer.
    Faster(f64),
    AtMostTimesPeer(f64),
    AtMostTimesFloor(f64),
    AtMost(f64),
    /// Holds the number that was counted.
    OneRoundTrip(usize),
}

impl Row {
    pub fn new(work: &'static str, unit: &'static str, figures: &[f64], target: Target) -> Self {
        Self { work, unit, figures: figures.to_vec(), targets: vec![target] }
    }

    pub fn time(work: &'static str, milliseconds: &[f64], target: Target) -> Self {
        Self::new(work, "ms", milliseconds, target)
    }

    pub fn and(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    pub fn label(&self, figure: f64) -> String {
        format!("{figure:.decimals$} {}", self.unit, decimals = usize::from(figure < 30.0))
    }

    fn cells(&self) -> Vec<String> {
        let figure = |column| self.figures.get(column).map(|&figure| self.label(figure)).unwrap_or_default();
        let verdicts: Vec<_> = self.targets.iter().map(|&target| self.judge(target)).collect();
        let results: Vec<_> = verdicts.iter().map(|(text, _)| &text[..]).collect();
        let verdict = if verdicts.iter().all(|(_, is_met)| *is_met) { "met" } else { "**missed**" };
        vec![self.work.into(), figure(0), figure(1), figure(2), results.join("; "), verdict.into()]
    }

    /// The result with its target in brackets, and whether that is met.
    fn judge(&self, target: Target) -> (String, bool) {
        let ours = self.figures[0];
        let share = |column: usize, whose: &str, most: f64| {
            let share = ours / self.figures[column];
            (format!("{share:.2} × the {whose}'s (at most {most})"), share <= most)
        };
        match target {
            Target::Faster(least) => {
                let factor = self.figures[1] / ours;
                (format!("{factor:.1} × as fast (at least {least})"), factor >= least)
            }
            Target::AtMostTimesPeer(most) => share(1, "peer", most),
            Target::AtMostTimesFloor(most) => share(2, "floor", most),
            Target::AtMost(most) => (format!("(at most {most})"), ours <= most),
            Target::OneRoundTrip(count) => (format!("round trips: {count} (1)"), count == 1),
        }
    }
}

/// Markdown, padded so that it also reads in a terminal.
pub fn table(rows: &[Row]) -> String {
    let mut table = comfy_table::Table::new();
    table.load_style(comfy_table::presets::ASCII_MARKDOWN);
    table.set_header(["Work", "mailbay", "Peer", "Floor", "Result (target)", ""]).add_rows(rows.iter().map(Row::cells));
    table.to_string()
}

pub fn write_docs(rows: &[Row]) {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    fs::write(docs.join("performance.svg"), chart::draw(rows)).unwrap();
    let page = fs::read_to_string(docs.join("performance.md")).unwrap();
    let (before, after) = (page.split_once(START_MARK).unwrap().0, page.split_once(END_MARK).unwrap().1);
    let figures = format!("{}\n\n{}\n\n![The times of the table as bars](performance.svg)", machine(), table(rows));
    fs::write(docs.join("performance.md"), format!("{before}{START_MARK}\n{figures}\n{END_MARK}{after}")).unwrap();
}

fn machine() -> String {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap();
    let model = processors.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(": ")?.1));
    let cores = std::thread::available_parallelism().unwrap();
    let build = if crate::support::home::binary().iter().any(|folder| folder == "debug") { "debug" } else { "release" };
    let day = jiff::Timestamp::now().strftime("%F");
    format!(
        "Measured on {day} with a {build} build, on Linux with {cores} cores ({}).",
        model.unwrap_or(std::env::consts::ARCH)
    )
}
