//! How much each parameter matters to the score.
//!
//! Like fANOVA (Hutter, Hoos and Leyton-Brown, 2014), this fits trees to the trials and splits the variance of their
//! prediction among the parameters. It departs from that paper in three ways. The trees are boosted, so a strong
//! parameter does not hide a weak one. A parameter gets its total effect, interactions included, by Jansen's estimator
//! (1999). And it is varied over the values that were tried, because the trees know nothing about the others.

mod trees;

use indexmap::IndexSet;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::trees::{BINS, Column, Tree};
use crate::space::Domain;
use crate::spec::StudySpec;
use crate::{Params, Value};

/// With fewer completed trials, any answer would be a guess.
pub const FEWEST_TRIALS: usize = 10;
/// Of more trials, only this many are looked at, evenly spread.
pub const MOST_TRIALS: usize = 2_000;
/// Each of these models is fitted without one part of the trials, and checked against it.
const FOLDS: usize = 4;

/// How much each searched parameter matters.
#[derive(Debug, Clone, PartialEq)]
pub struct Importance {
    /// Names with shares that add up to 1, largest first.
    pub shares: Vec<(String, f64)>,
    /// The part of the scores' variance that the trees predict in trials they have not seen. Near 0, the shares
    /// are noise.
    pub explained: f64,
}

impl Importance {
    /// Judges points by their finite scores, unless they are too few, or nothing varies among them.
    pub fn of(spec: &StudySpec, trials: &[(&Params, f64)]) -> Option<Self> {
        if trials.len() < FEWEST_TRIALS {
            return None;
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let count = trials.len().min(MOST_TRIALS);
        let mut trials: Vec<_> = (0..count).map(|index| trials[index * trials.len() / count]).collect();
        trials.shuffle(rng);
        let targets = targets(trials.iter().map(|(_, score)| spec.objective.goal.loss(*score)).collect())?;

        let searched: Vec<_> = spec.space.iter().filter(|(_, it)| it.domain.levels() != Some(1)).collect();
        let values = |name| trials.iter().map(|(params, _)| params.get(name)).collect::<Vec<_>>();
        let columns: Vec<_> = searched.iter().map(|(name, it)| column(&it.domain, &values(*name), rng)).collect();

        let (mut effects, mut error) = (vec![0.0; columns.len()], 0.0);
        for fold in 0..FOLDS {
            let (unseen, mut seen): (Vec<_>, Vec<_>) = (0..count).partition(|row| row % FOLDS == fold);
            let (model, residuals) = trees::boost(&columns, &targets, &mut seen, rng);
            error += unseen.iter().map(|row| residuals[*row].powi(2)).sum::<f64>();
            for (index, (name, _)) in searched.iter().enumerate() {
                let active = (0..count).filter(|row| trials[*row].0.contains_key(*name));
                effects[index] += total_effect(&model, &columns, index, active, rng);
            }
        }

        let total = Some(effects.iter().sum::<f64>()).filter(|total| *total > 0.0)?;
        let mut shares: Vec<_> =
            searched.iter().zip(effects).map(|((name, _), effect)| ((*name).to_owned(), effect / total)).collect();
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));
        let variance: f64 = targets.iter().map(|target| target * target).sum();
        Some(Self { shares, explained: (1.0 - error / variance).max(0.0) })
    }
}

/// Losses around 0, on a scale of 1. The worst tenth count as equally bad, so that a few blow-ups do not decide.
fn targets(losses: Vec<f64>) -> Option<Vec<f64>> {
    let mut sorted = losses.clone();
    sorted.sort_by(f64::total_cmp);
    let best = *sorted.first()?;
    let cap = *sorted[(sorted.len() - 1) * 9 / 10..].iter().find(|loss| **loss > best)?;
    // Halves cannot overflow.
    let scaled: Vec<_> =
        losses.iter().map(|loss| (loss.min(cap) / 2.0 - best / 2.0) / (cap / 2.0 - best / 2.0)).collect();
    let mean = scaled.iter().sum::<f64>() / scaled.len() as f64;
    Some(scaled.iter().map(|loss| loss - mean).collect())
}

/// Numbers are binned by rank, which is the same on a log scale.
fn column(domain: &Domain, values: &[Option<&Value>], rng: &mut ChaCha8Rng) -> Column {
    let numbers: Option<Vec<f64>> = values.iter().flatten().map(|value| value.as_f64()).collect();
    let is_ordered = numbers.is_some() && *domain != Domain::Bool;
    let mut numbers = numbers.unwrap_or_default();
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    let mut categories = IndexSet::new();
    let mut bin = |value| match Value::as_f64(value).filter(|_| is_ordered) {
        Some(number) => numbers.partition_point(|other| *other < number) * BINS / numbers.len(),
        None => categories.insert_full(value).0.min(BINS - 1),
    };
    let bins: Vec<_> = values.iter().map(|value| value.map(|value| bin(value) as u8)).collect();
    // Where the parameter does not exist it gets a random value, or it would take its parent's credit.
    let tried: Vec<u8> = bins.iter().flatten().copied().collect();
    let bins = bins.iter().map(|bin| bin.or_else(|| tried.choose(rng).copied()).unwrap_or(0)).collect();
    Column { bins, is_ordered }
}

/// How far, squared, predictions move when the rows take the values of other rows in one column.
fn total_effect(
    model: &[Tree],
    columns: &[Column],
    varied: usize,
    rows: impl Iterator<Item = usize>,
    rng: &mut ChaCha8Rng,
) -> f64 {
    let trees: Vec<_> = model.iter().filter(|tree| tree.reads(varied)).collect();
    let bins = &columns[varied].bins;
    // Few trials are each varied more often, for the same precision.
    let repeats = (MOST_TRIALS / bins.len()).min(20);
    let predict = |row: usize, bin: u8| -> f64 {
        let bin_in = |column: usize| if column == varied { bin } else { columns[column].bins[row] };
        trees.iter().map(|tree| tree.predict(columns, bin_in)).sum()
    };
    let mut effect = |row: usize| -> f64 {
        let own = predict(row, bins[row]);
        (0..repeats).map(|_| (predict(row, bins[rng.random_range(0..bins.len())]) - own).powi(2)).sum()
    };
    rows.map(&mut effect).sum()
}
