//! Tells columns of running text from the columns of a table. Programs draw a column to its foot and then jump up
//! and to the right. So do some with a table, but its cells are not running text on both sides of the jump.

use std::ops::Range;

use crate::pieces::Piece;

const FEWEST_LINES: usize = 3;
/// How many times over the pieces may be searched, which keeps the cost linear.
const MOST_PASSES: usize = 50;

/// Pieces that are read together, when the reader gets down to `top`.
pub struct Column {
    pub pieces: Range<usize>,
    pub top: f32,
}

/// The columns do not overlap, and are in the order in which they are drawn.
pub fn find(pieces: &[Piece]) -> Vec<Column> {
    let (mut columns, mut steps) = (Vec::<Column>::new(), 0);
    for jump in 1..pieces.len() {
        let (foot, head) = (&pieces[jump - 1], &pieces[jump]);
        let last = columns.last().map_or(0..0, |column| column.pieces.clone());
        if head.baseline > foot.baseline - head.size || head.start < foot.end || jump < last.end {
            continue;
        }
        if steps > pieces.len() * MOST_PASSES {
            break;
        }
        let goes_on = jump == last.end;
        let left = if goes_on { last.start } else { last.end + left_start(&pieces[last.end..jump], head) }..jump;
        let right = jump..jump + right_length(&pieces[left.clone()], &pieces[jump..]);
        steps += left.len() + right.len();
        // After the last wrapped cell of a table's row come its figures.
        let row_goes_on = pieces.get(right.end).is_some_and(|next| {
            is_level(next, head) && !pieces[right.end..].iter().take(FEWEST_LINES).any(Piece::is_prose)
        });
        if !row_goes_on && is_prose(&pieces[left.clone()], FEWEST_LINES) && is_prose(&pieces[right.clone()], 1) {
            let top = columns.last().filter(|_| goes_on).map_or(head.baseline, |column| column.top);
            columns.extend((!goes_on).then_some(Column { pieces: left, top }));
            columns.push(Column { pieces: right, top });
        }
    }
    columns
}

fn is_level(piece: &Piece, head: &Piece) -> bool {
    (piece.baseline - head.baseline).abs() < head.size
}

/// Where the pieces that lie beside `head` begin.
fn left_start(before: &[Piece], head: &Piece) -> usize {
    let mut below = f32::INFINITY;
    let beside = before.iter().rev().take_while(|piece| {
        // A page's footer is often drawn just before its text.
        let is_footer = piece.baseline > std::mem::replace(&mut below, piece.baseline) + 10.0 * head.size;
        !is_footer && piece.baseline > head.baseline - head.size && piece.end <= head.start
    });
    before.len() - beside.count()
}

/// How many pieces the column that starts `after` has.
fn right_length(left: &[Piece], after: &[Piece]) -> usize {
    let (head, edge) = (&after[0], left.iter().map(|piece| piece.end).fold(f32::MIN, f32::max));
    let mut has_descended = false;
    let within = after.iter().take_while(|piece| {
        let is_at_top = piece.baseline < head.baseline + head.size / 2.0;
        has_descended |= !is_at_top;
        piece.start >= edge && !(is_at_top && has_descended)
    });
    within.count()
}

fn is_prose(pieces: &[Piece], fewest_lines: usize) -> bool {
    let (mut lines, mut prose_width, mut width) = (0, 0.0, 0.0);
    for piece in pieces {
        width += piece.end - piece.start;
        if piece.is_prose() {
            (lines, prose_width) = (lines + 1, prose_width + piece.end - piece.start);
        }
    }
    let first_line = pieces.iter().take_while(|piece| is_level(piece, &pieces[0])).count();
    // More than a number and its heading is a table's row.
    lines >= fewest_lines && prose_width > width * 0.7 && (first_line <= 2 || lines > 2 * FEWEST_LINES)
}
