//! Puts a page's text in reading order: rows from the top down, and columns one after the other.

use crate::characters::is_right_to_left;
use crate::columns;
use crate::pieces::{BETWEEN_CELLS, CELL_GAP, Piece, is_space, pieces_of};
use crate::sheet::Sheet;

/// Of two columns that are drawn across, line by line.
const FEWEST_PAIRED_LINES: usize = 5;

/// Its cells, from the left. There is at least one.
type Row = Vec<Piece>;

pub fn text_of(sheet: Sheet) -> String {
    let mut directions: Vec<Vec<Piece>> = Vec::new();
    for piece in pieces_of(sheet) {
        match directions.iter_mut().find(|pieces| pieces[0].direction == piece.direction) {
            Some(pieces) => pieces.push(piece),
            None => directions.push(vec![piece]),
        }
    }
    let mut text = String::new();
    for pieces in directions {
        write(&in_reading_order(pieces), &mut text);
    }
    text
}

fn in_reading_order(mut pieces: Vec<Piece>) -> Vec<Row> {
    let (mut blocks, mut loose) = (Vec::new(), Vec::new());
    for column in columns::find(&pieces).into_iter().rev() {
        loose.extend(pieces.drain(column.pieces.end..));
        blocks.push((column.top, rows(pieces.split_off(column.pieces.start))));
    }
    blocks.reverse();
    pieces.extend(loose);
    blocks.extend(rows(pieces).into_iter().map(|row| (row[0].baseline, vec![row])));
    blocks.sort_by(|one, other| one.0.total_cmp(&other.0));
    unpair(blocks.into_iter().flat_map(|(_, rows)| rows).collect())
}

fn rows(mut pieces: Vec<Piece>) -> Vec<Row> {
    pieces.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));
    let mut rows: Vec<Row> = Vec::new();
    for piece in pieces {
        let reach = |first: &Piece| (first.size.max(piece.size) * 0.5).min(first.size.min(piece.size) * 0.8);
        match rows.last_mut() {
            Some(row) if piece.baseline - row[0].baseline < reach(&row[0]) => row.push(piece),
            _ => rows.push(vec![piece]),
        }
    }
    rows.iter_mut().for_each(join_cells);
    rows
}

fn join_cells(row: &mut Row) {
    row.sort_by(|one, other| one.start.total_cmp(&other.start));
    // A shadow, or bold type that is made by printing twice.
    row.dedup_by(|next, piece| next.start - piece.start < piece.size / 5.0 && next.text == piece.text);
    row.dedup_by(|next, cell| {
        let gap = (next.start - cell.end) / cell.size.max(next.size);
        let is_same_cell = (-0.5..CELL_GAP).contains(&gap);
        if is_same_cell {
            cell.append(if is_space(&cell.text, gap, &next.text, next.follows_space) { " " } else { "" }, next);
        }
        is_same_cell
    });
}

/// Parts two columns that are drawn across. Unlike a table's cells, most of their lines start in mid-sentence.
fn unpair(mut rows: Vec<Row>) -> Vec<Row> {
    let is_paired = |row: &Row, next: &Row| match (&row[..], &next[..]) {
        ([_, right], [_, below]) => (right.start - below.start).abs() < 3.0 * right.size,
        _ => false,
    };
    let mut ordered = Vec::with_capacity(rows.len());
    for run in rows.chunk_by_mut(is_paired) {
        let flows = |side: usize| {
            let lines = run.iter().filter(|row| row[side].text.starts_with(char::is_lowercase) && row[side].is_prose());
            lines.count() * 2 > run.len()
        };
        let are_columns = run.len() >= FEWEST_PAIRED_LINES && flows(0) && flows(1);
        let right: Vec<Row> = run.iter_mut().filter(|_| are_columns).map(|row| row.split_off(1)).collect();
        ordered.extend(run.iter_mut().map(std::mem::take).chain(right));
    }
    ordered
}

fn write(rows: &[Row], text: &mut String) {
    for (index, row) in rows.iter().enumerate() {
        for (place, cell) in row.iter().enumerate() {
            text.push_str(if place == 0 { "" } else { BETWEEN_CELLS });
            write_cell(&cell.text, text);
        }
        if rows.get(index + 1).is_some_and(|next| is_hyphenated(row, next)) {
            text.pop();
        } else {
            text.push('\n');
        }
    }
}

fn is_hyphenated(row: &Row, next: &Row) -> bool {
    let ([line], [next]) = (&row[..], &next[..]) else { return false };
    line.text.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_lowercase))
        && next.text.starts_with(char::is_lowercase)
        && line.is_prose()
}

/// Hebrew and Arabic are drawn from the left like all else, so each stretch of them is turned around.
fn write_cell(mut cell: &str, text: &mut String) {
    while let Some(start) = cell.find(is_right_to_left) {
        let (before, rest) = cell.split_at(start);
        let end = rest.find(|character: char| character.is_alphanumeric() && !is_right_to_left(character));
        let stretch = rest[..end.unwrap_or(rest.len())].trim_end_matches(|character| !is_right_to_left(character));
        text.push_str(before);
        text.extend(stretch.chars().rev());
        cell = &rest[stretch.len()..];
    }
    text.push_str(cell);
}
