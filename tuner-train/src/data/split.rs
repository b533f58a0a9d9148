//! Which rows are held out for validation.

use crate::random::Generator;

/// The rows of each side, in the file's order.
#[derive(Debug, Default, PartialEq)]
pub struct Split {
    pub training: Vec<usize>,
    pub validation: Vec<usize>,
}

impl Split {
    /// Holds out `share` of each stratum, but never all of one.
    pub fn stratified(strata: Vec<Vec<usize>>, share: f64, seed: u64) -> Self {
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
        split.training.sort_unstable();
        split.validation.sort_unstable();
        split
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(seed: u64) -> Split {
        Split::stratified(vec![(0..90).collect(), (90..100).collect(), vec![100]], 0.2, seed)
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
    fn the_split_follows_the_seed() {
        assert_eq!(split(1), split(1));
        assert_ne!(split(1), split(2));
    }

    #[test]
    fn every_stratum_is_trained_on() {
        assert_eq!(Split::stratified(vec![vec![0], vec![1, 2]], 0.99, 0).training.len(), 2);
    }
}
