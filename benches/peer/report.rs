//! The figures beside their targets.

use std::fs;
use std::path::{Path, PathBuf};

use crate::chart;

pub struct Table {
    /// Its place in the manual lies between `<!-- NAME:start -->` and `<!-- NAME:end -->`.
    name: &'static str,
    /// What the columns of figures after mailbay's are called.
    columns: &'static [&'static str],
    rows: Vec<Row>,
}

pub struct Row {
    pub work: &'static str,
    pub unit: &'static str,
    /// mailbay's, then the peer's and the floor's where they were measured.
    pub figures: Vec<f64>,
    /// Whose the second figure is, where the column does not say.
    rival: Option<&'static str>,
    targets: Vec<Target>,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// This many times as fast as the peer, or the row's rival.
    Faster(f64),
    AtMostTimesPeer(f64),
    AtMostTimesFloor(f64),
    AtMost(f64),
    RoundTrips {
        counted: usize,
        most: usize,
    },
}

impl Row {
    pub fn new(work: &'static str, unit: &'static str, figures: &[f64], target: Target) -> Self {
        Self { work, unit, figures: figures.to_vec(), rival: None, targets: vec![target] }
    }

    pub fn time(work: &'static str, milliseconds: &[f64], target: Target) -> Self {
        Self::new(work, "ms", milliseconds, target)
    }

    pub fn and(mut self, target: Target) -> Self {
        self.targets.push(target);
        self
    }

    pub fn against(self, rival: &'static str) -> Self {
        Self { rival: Some(rival), ..self }
    }

    pub fn label(&self, figure: f64) -> String {
        format!("{figure:.decimals$} {}", self.unit, decimals = usize::from(figure < 30.0) + usize::from(figure < 3.0))
    }

    fn cells(&self, columns: usize) -> Vec<String> {
        let figure = |column| self.figures.get(column).map(|&figure| self.label(figure)).unwrap_or_default();
        let verdicts: Vec<_> = self.targets.iter().map(|&target| self.judge(target)).collect();
        let results: Vec<_> = verdicts.iter().map(|(text, _)| &text[..]).collect();
        let verdict = if verdicts.iter().all(|(_, is_met)| *is_met) { "met" } else { "**missed**" };
        let mut figures: Vec<String> = (0..=columns).map(figure).collect();
        if let Some(rival) = self.rival {
            figures[1] += &format!(" ({rival})");
        }
        [vec![self.work.into()], figures, vec![results.join("; "), verdict.into()]].concat()
    }

    /// The result with its target in brackets, and whether that is met.
    fn judge(&self, target: Target) -> (String, bool) {
        let ours = self.figures[0];
        let share = |column: usize, whose: &str, most: f64| {
            let share = ours / self.figures[column];
            (format!("{share:.2} × {whose} (at most {most})"), share <= most)
        };
        match target {
            Target::Faster(least) => {
                let factor = self.figures[1] / ours;
                (format!("{factor:.1} × as fast (at least {least})"), factor >= least)
            }
            Target::AtMostTimesPeer(most) => share(1, self.rival.map_or("the peer's", |_| "as much"), most),
            Target::AtMostTimesFloor(most) => share(2, "the floor's", most),
            Target::AtMost(most) => (format!("(at most {most})"), ours <= most),
            Target::RoundTrips { counted, most } => (format!("round trips: {counted} ({most})"), counted <= most),
        }
    }
}

impl Table {
    pub fn new(name: &'static str, columns: &'static [&'static str]) -> Self {
        Self { name, columns, rows: Vec::new() }
    }

    /// Prints the row at once, since a whole run takes minutes.
    pub fn add(&mut self, row: Row) {
        eprintln!("{}", row.cells(self.columns.len()).join(" | "));
        self.rows.push(row);
    }

    pub fn extend(&mut self, rows: Vec<Row>) {
        rows.into_iter().for_each(|row| self.add(row));
    }

    pub fn print(&self) {
        if !self.rows.is_empty() {
            println!("\n{}", self.markdown());
        }
    }

    pub fn write_chart(&self) {
        fs::write(docs().join("performance.svg"), chart::draw(&self.rows)).unwrap();
    }

    pub fn write(&self) {
        let (start, end) = (format!("<!-- {}:start -->", self.name), format!("<!-- {}:end -->", self.name));
        let path = docs().join("performance.md");
        let page = fs::read_to_string(&path).unwrap();
        let (before, after) = (page.split_once(&start).unwrap().0, page.split_once(&end).unwrap().1);
        fs::write(path, format!("{before}{start}\n{}\n\n{}\n{end}{after}", machine(), self.markdown())).unwrap();
    }

    /// Padded, so that it also reads in a terminal.
    fn markdown(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::ASCII_MARKDOWN);
        table.set_header([&["Work", "mailbay"], self.columns, &["Result (target)", ""]].concat());
        table.add_rows(self.rows.iter().map(|row| row.cells(self.columns.len()))).to_string()
    }
}

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")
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
