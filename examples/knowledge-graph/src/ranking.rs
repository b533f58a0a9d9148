//! Filtered ranks (Bordes and others, 2013), and the metrics that sum them up.

use std::cmp::Ordering;

/// The place of `answer` among all entities by their `scores`, leaving out the other `true_answers`.
///
/// Entities that tie share the mean of their places, so a model gains nothing by scoring all alike.
/// If any score is not finite, the rank is NaN: NaN is greater than nothing, and would come first.
pub fn rank(scores: &[f32], answer: u32, true_answers: impl IntoIterator<Item = u32>) -> f64 {
    if !scores.iter().all(|score| score.is_finite()) {
        return f64::NAN;
    }
    let lead = |score: &f32| match score.partial_cmp(&scores[answer as usize]) {
        Some(Ordering::Greater) => 1.0,
        Some(Ordering::Equal) => 0.5,
        _ => 0.0,
    };
    // The answer is itself a true one, so its tie with itself goes out with the rest.
    let left_out: f64 = true_answers.into_iter().map(|entity| lead(&scores[entity as usize])).sum();
    1.0 + scores.iter().map(lead).sum::<f64>() - left_out
}

/// The ranks of the answers to a set of queries. One NaN among them makes every metric NaN.
pub struct Ranks(pub Vec<f64>);

impl Ranks {
    /// The mean reciprocal rank.
    pub fn mrr(&self) -> f64 {
        self.mean(f64::recip)
    }

    /// The share of the answers that are among the first `places`.
    pub fn hits_at(&self, places: u32) -> f64 {
        self.mean(|rank| if rank.is_nan() { rank } else { f64::from(rank <= places.into()) })
    }

    fn mean(&self, value: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().copied().map(value).sum::<f64>() / self.0.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_true_answers_do_not_count_against_an_answer() {
        let scores = [9.0, 8.0, 7.0, 6.0];
        assert_eq!(rank(&scores, 2, [2]), 3.0);
        assert_eq!(rank(&scores, 2, [0, 2, 3]), 2.0);
    }

    #[test]
    fn entities_that_tie_share_the_mean_of_their_places() {
        assert_eq!(rank(&[0.0; 5], 0, [0]), 3.0);
        assert_eq!(rank(&[2.0, 1.0, 1.0, 1.0], 3, [1, 3]), 2.5);
    }

    #[test]
    fn the_metrics_are_means_over_the_queries() {
        let ranks = Ranks(vec![1.0, 2.0, 4.0, 4.0]);
        assert_eq!([ranks.mrr(), ranks.hits_at(1), ranks.hits_at(3)], [0.5, 0.25, 0.5]);
    }

    #[test]
    fn a_score_that_is_not_finite_spoils_every_metric() {
        for broken in [f32::NAN, f32::INFINITY] {
            let ranks = Ranks(vec![1.0, rank(&[broken, 0.0], 0, [0])]);
            assert!(ranks.mrr().is_nan() && ranks.hits_at(1).is_nan());
        }
    }
}
