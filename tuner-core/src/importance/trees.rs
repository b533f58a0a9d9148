//! Stochastic gradient boosting (Friedman, 2002) of small regression trees, on binned values.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

pub(super) const BINS: usize = 32;
const ROUNDS: usize = 80;
const DEPTH: usize = 3;
const RATE: f64 = 0.1;
/// Rows that a tree is grown from, at most.
const ROWS: usize = 400;
/// Every leaf is treated as having this many more rows of 0, which keeps it from chasing a single one.
const PRIOR_ROWS: f64 = 3.0;

/// One parameter's bin in each row.
pub(super) struct Column {
    pub bins: Vec<u8>,
    pub is_ordered: bool,
}

impl Column {
    /// Numbers are split at a bin, and categories into one and the rest.
    fn goes_left(&self, bin: u8, at: u8) -> bool {
        if self.is_ordered { bin <= at } else { bin == at }
    }
}

pub(super) enum Tree {
    Leaf(f64),
    Split { column: usize, at: u8, sides: Box<[Tree; 2]> },
}

/// Fits trees to `rows`, and gives what their sum leaves of every row's target.
pub(super) fn boost(
    columns: &[Column],
    targets: &[f64],
    rows: &mut [usize],
    rng: &mut ChaCha8Rng,
) -> (Vec<Tree>, Vec<f64>) {
    let mut residuals = targets.to_vec();
    let round = |_| {
        let (drawn, _) = rows.partial_shuffle(rng, ROWS.min(rows.len() * 3 / 4));
        let tree = Tree::grow(columns, &residuals, drawn, DEPTH);
        for (row, residual) in residuals.iter_mut().enumerate() {
            *residual -= tree.predict(columns, |column| columns[column].bins[row]);
        }
        tree
    };
    ((0..ROUNDS).map(round).collect(), residuals)
}

impl Tree {
    fn grow(columns: &[Column], residuals: &[f64], rows: &[usize], depth: usize) -> Self {
        let all = rows.iter().fold(Sum::default(), |sum, row| sum.plus(Sum::of(residuals[*row])));
        let Some((column, at)) = (depth > 0).then(|| best_split(columns, residuals, rows, all)).flatten() else {
            return Self::Leaf(RATE * all.total / (all.rows + PRIOR_ROWS));
        };
        let split = &columns[column];
        let (left, right): (Vec<_>, Vec<_>) = rows.iter().partition(|row| split.goes_left(split.bins[**row], at));
        let sides = [left, right].map(|rows: Vec<usize>| Self::grow(columns, residuals, &rows, depth - 1));
        Self::Split { column, at, sides: sides.into() }
    }

    pub fn predict(&self, columns: &[Column], bin_in: impl Fn(usize) -> u8) -> f64 {
        match self {
            Self::Leaf(value) => *value,
            Self::Split { column, at, sides } => {
                sides[usize::from(!columns[*column].goes_left(bin_in(*column), *at))].predict(columns, bin_in)
            }
        }
    }

    pub fn reads(&self, wanted: usize) -> bool {
        match self {
            Self::Leaf(_) => false,
            Self::Split { column, sides, .. } => *column == wanted || sides.iter().any(|side| side.reads(wanted)),
        }
    }
}

/// The column and bin at which a split removes the most squared error, if any removes some.
fn best_split(columns: &[Column], residuals: &[f64], rows: &[usize], all: Sum) -> Option<(usize, u8)> {
    let (mut best, mut most) = (None, all.gain());
    for (index, column) in columns.iter().enumerate() {
        let mut sums = [Sum::default(); BINS];
        for row in rows {
            let sum = &mut sums[usize::from(column.bins[*row])];
            *sum = sum.plus(Sum::of(residuals[*row]));
        }
        let mut left = Sum::default();
        for (at, sum) in (0..).zip(sums) {
            left = if column.is_ordered { left.plus(sum) } else { sum };
            let right = Sum { total: all.total - left.total, rows: all.rows - left.rows };
            if left.rows > 0.0 && right.rows > 0.0 && left.gain() + right.gain() > most {
                (best, most) = (Some((index, at)), left.gain() + right.gain());
            }
        }
    }
    best
}

#[derive(Clone, Copy, Default)]
struct Sum {
    total: f64,
    rows: f64,
}

impl Sum {
    fn of(residual: f64) -> Self {
        Self { total: residual, rows: 1.0 }
    }

    fn plus(self, other: Self) -> Self {
        Self { total: self.total + other.total, rows: self.rows + other.rows }
    }

    fn gain(self) -> f64 {
        self.total * self.total / (self.rows + PRIOR_ROWS)
    }
}
