//! The tree-structured Parzen estimator: Bergstra et al., "Algorithms for Hyper-Parameter Optimization"
//! (2011), with the joint kernels of Falkner et al., "BOHB" (2018).
//!
//! Departures:
//! - One density covers all branches of a conditional space, so a parent and its children are drawn together.
//! - Good trials are weighted by rank. A pruned trial ranks after all that went further.
//! - With several objectives or constraints, the good trials are the leaders by all of them.
//! - The best trials outside the space count as good until there are enough inside it. The others are left out.
//! - Failed and running trials count as bad, which steers away from failures and spreads the workers.
//! - The bad density is built from a bounded summary, so a suggestion's cost does not grow with the study.

mod parzen;

use rand_chacha::ChaCha8Rng;

use self::parzen::Parzen;
use super::opening::Opening;
use super::record::Record;
use super::{History, Sampler};
use crate::Params;
use crate::space::Space;

const GOOD_SHARE: f64 = 0.15;
const MOST_GOOD: usize = 25;
/// Trials outside the space fill the good ones up to this many.
const ENOUGH_GOOD: usize = 6;
const MOST_ENDED: usize = 256;
const MOST_RUNNING: usize = 64;
const CANDIDATES: usize = 24;
/// The draws among which valid candidates are sought.
const MOST_DRAWS: usize = 100 * CANDIDATES;

pub(super) struct Tpe {
    opening: Opening,
}

impl Tpe {
    pub fn new(opening: Opening) -> Self {
        Self { opening }
    }
}

impl Sampler for Tpe {
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params> {
        if !self.opening.is_over(history) {
            return self.opening.suggest(space, history, rng);
        }
        let encoding = history.encoding();
        let (good, bad) = densities(history);
        let draws = (0..MOST_DRAWS).map(|_| encoding.settle(good.draw(rng), rng));
        let candidates = draws.filter(|point| history.allows(space, point)).take(CANDIDATES);
        let mut rated: Vec<_> =
            candidates.map(|point| (good.log_density(&point) - bad.log_density(&point), point)).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ranked = rated.iter().map(|(_, point)| encoding.decode(space, point));
        ranked.find(|params| !history.contains(params)).or_else(|| self.opening.suggest(space, history, rng))
    }
}

/// The densities of the good trials and of the others.
fn densities(history: &History) -> (Parzen, Parzen) {
    let mut good = history.leaders(((GOOD_SHARE * history.scored() as f64).ceil() as usize).min(MOST_GOOD));
    good.extend(history.outside_leaders(GOOD_SHARE, ENOUGH_GOOD.saturating_sub(good.len())));
    let count = good.len();
    let is_bad = |record: &&Record| record.is_inside && good.iter().all(|good| good.number != record.number);
    let ended = history.summary(MOST_ENDED, 0).into_iter().filter(is_bad);
    let bad: Vec<_> = ended.chain(history.running().take(MOST_RUNNING)).collect();
    let by_rank = |rank: usize| 2.0 * (count - rank) as f64 / (count + 1) as f64;
    // Trials that agree too soon must not end the search, least of all where there are many ways to go.
    let narrowest = (history.encoding().len().min(4) as f64 / history.ended() as f64).clamp(0.005, 0.25);
    let density = |records, weight| Parzen::new(history.encoding(), records, weight, narrowest);
    (density(&good, &by_rank as &dyn Fn(usize) -> f64), density(&bad, &|_| 1.0))
}
