//! Which rows are held out for validation.

use crate::random::Generator;

/// The rows of each side, in the file's order.
#[derive(Debug, Default, PartialEq)]
pub struct Split {
    pub training: Vec<usize>,
    pub validation: Vec<usize>,
}

/// How to split.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    /// The share that is held out.
    pub share: f64,
    /// The most rows to train on.
    pub limit: Option<usize>,
    pub seed: u64,
}

impl Split {
    /// Holds out `share` of each stratum, but never all of one.
    pub fn stratified(strata: Vec<Vec<usize>>, Plan { share, limit, seed }: Plan) -> Self {
        let mut generator = Generator::new(seed);
        let mut split = Self::default();
        for mut rows in strata {
            generator.shuffle(&mut rows);
            // Rounding the running total keeps many small strata from all rounding the same way.
            let total = split.training.len() + split.validation.len() + rows.len();
            let due = ((total as f64 * share).round() as usize).saturating_sub(split.validation.len());
            let (validation, training) = rows.split_at(due.min(rows.len().saturating_sub(1)));
            split.validation.extend(validation);
            split.training.extend(training);
        }
        if let Some(limit) = limit.filter(|limit| *limit < split.training.len()) {
            // The rows lie stratum by stratum, shuffled within each, so evenly spaced ones are stratified too.
            let rows = split.training.len();
            split.training = (0..limit).map(|pick| split.training[(2 * pick + 1) * rows / (2 * limit)]).collect();
        }
        split.training.sort_unstable();
        split.validation.sort_unstable();
        split
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAN: Plan = Plan { share: 0.2, limit: None, seed: 0 };

    fn split(seed: u64) -> Split {
        Split::stratified(vec![(0..90).collect(), (90..100).collect(), vec![100]], Plan { seed, ..PLAN })
    }

    #[test]
    fn each_stratum_gives_its_share_and_each_row_has_one_side() {
        let Split { training, validation } = split(0);
        assert_eq!(validation.partition_point(|row| *row < 90), 18);
        assert_eq!(validation.len(), 20);
        let mut all = [training, validation].concat();
        all.sort_unstable();
        assert_eq!(all, Vec::from_iter(0..=100));
    }

    #[test]
    fn a_limit_thins_each_stratum_alike_and_leaves_validation_alone() {
        let split = |limit| Split::stratified(vec![(0..90).collect(), (90..100).collect()], Plan { limit, ..PLAN });
        let (whole, limited) = (split(None), split(Some(20)));
        assert_eq!((limited.training.partition_point(|row| *row < 90), limited.training.len()), (18, 20));
        assert_eq!(limited.validation, whole.validation);
        assert_eq!(split(Some(1_000)), whole);
    }

    #[test]
    fn the_split_follows_the_seed() {
        assert_eq!(split(1), split(1));
        assert_ne!(split(1), split(2));
    }

    #[test]
    fn every_stratum_is_trained_on() {
        assert_eq!(Split::stratified(vec![vec![0], vec![1, 2]], Plan { share: 0.99, ..PLAN }).training.len(), 2);
    }
}
