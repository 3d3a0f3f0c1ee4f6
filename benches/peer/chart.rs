//! The timed rows as an SVG bar chart.

use crate::report::Row;

const SERIES: [(&str, &str); 3] = [("mailbay", "#0b6bcb"), ("peer", "#e08a1e"), ("floor", "#9aa3ad")];
const WIDTH: usize = 800;
const BARS_START: usize = 300;
const LONGEST_BAR: f64 = 420.0;
const BAR_HEIGHT: usize = 14;

pub fn draw(rows: &[Row]) -> String {
    let timed: Vec<&Row> = rows.iter().filter(|row| row.unit == "ms").collect();
    let slowest = timed.iter().flat_map(|row| &row.figures).copied().fold(0.0, f64::max);
    let mut shapes = text(12, 12, "Median time; shorter is better");
    for (index, (name, colour)) in SERIES.into_iter().enumerate() {
        shapes += &bar(BARS_START + index * 100, 12, 12, colour, name);
    }
    let mut top = 44;
    for row in timed {
        shapes += &text(12, top, &row.work.replace('`', ""));
        for (&figure, (_, colour)) in row.figures.iter().zip(SERIES) {
            shapes +=
                &bar(BARS_START, top, (figure / slowest * LONGEST_BAR).ceil() as usize, colour, &row.label(figure));
            top += BAR_HEIGHT;
        }
        top += BAR_HEIGHT;
    }
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{WIDTH}' height='{top}' font-family='sans-serif' font-size='12'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{shapes}</svg>\n"
    )
}

fn bar(left: usize, top: usize, length: usize, colour: &str, label: &str) -> String {
    format!("<rect x='{left}' y='{top}' width='{length}' height='{}' fill='{colour}'/>\n", BAR_HEIGHT - 2)
        + &text(left + length + 6, top, label)
}

fn text(left: usize, top: usize, words: &str) -> String {
    format!("<text x='{left}' y='{}'>{words}</text>\n", top + 10)
}
