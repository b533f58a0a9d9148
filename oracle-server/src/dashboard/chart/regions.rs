//! The regions of a contour chart, by marching squares.

use std::fmt::Write;

/// One side of a grid's cell: the positions of its ends, and the indices of their values.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub ends: [f64; 2],
    pub indices: [usize; 2],
}

/// The SVG path around all of a grid where `height` is 0 or more. A cell that lacks a corner is left out.
pub fn region(columns: &[Span], rows: &[Span], height: impl Fn(usize, usize) -> Option<f64>) -> String {
    let mut shapes: Vec<Vec<(f64, f64)>> = Vec::new();
    for row in rows {
        // Where the last shape ends, if it fills its cells and so can take in the next.
        let mut filled_to = None;
        for column in columns {
            let corner = |(x, y): (usize, usize)| {
                Some((column.ends[x], row.ends[y], height(column.indices[x], row.indices[y])?))
            };
            let corners: Option<Vec<_>> = [(0, 0), (1, 0), (1, 1), (0, 1)].into_iter().map(corner).collect();
            let corners = corners.unwrap_or_default();
            let is_filled = !corners.is_empty() && corners.iter().all(|corner| corner.2 >= 0.0);
            match shapes.last_mut().filter(|_| is_filled && filled_to == Some(column.ends[0])) {
                Some(last) => (last[1].0, last[2].0) = (column.ends[1], column.ends[1]),
                None => shapes.push(clipped(&corners)),
            }
            filled_to = is_filled.then_some(column.ends[1]);
        }
    }
    let mut path = String::new();
    for (index, (x, y)) in shapes.iter().flat_map(|shape| shape.iter().enumerate()) {
        let _ = write!(path, "{}{x:.2} {y:.2}", if index == 0 { 'M' } else { ' ' });
    }
    path
}

/// The part of a cell that is at 0 or above, with the height taken as linear along its sides.
fn clipped(corners: &[(f64, f64, f64)]) -> Vec<(f64, f64)> {
    let mut shape = Vec::new();
    for (&(x, y, height), &(next_x, next_y, next)) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        shape.extend((height >= 0.0).then_some((x, y)));
        let share = height / (height - next);
        shape
            .extend(((height >= 0.0) != (next >= 0.0)).then_some((x + share * (next_x - x), y + share * (next_y - y))));
    }
    shape
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filled_cells_are_joined_and_the_last_is_cut_where_the_height_is_zero() {
        let span = |index: usize| Span { ends: [index as f64, index as f64 + 1.0], indices: [index, index + 1] };
        let path = region(&[0, 1, 2, 3].map(span), &[span(0)], |x, _| Some(2.25 - x as f64));
        assert_eq!(path, "M0.00 0.00 2.00 0.00 2.00 1.00 0.00 1.00M2.00 0.00 2.25 0.00 2.25 1.00 2.00 1.00");
    }
}
