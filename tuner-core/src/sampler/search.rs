//! A study's search, and which sampler it uses.

use std::sync::Arc;

use super::listed::Listed;
use super::opening::Opening;
use super::precedent::Precedent;
use super::sobol::Sobol;
use super::{Choice, History, Observation, Outcome, Sampler, Source, auto, gp, grid, promotion, random, tpe};
use crate::space::Parameter;
use crate::space::rules::Rules;
use crate::spec::{SamplerKind, StudySpec};
use crate::{Params, seed};

/// A study's search: its listed points first, then its sampler's.
pub struct Search {
    spec: Arc<StudySpec>,
    history: History,
    precedents: Vec<Arc<Precedent>>,
    listed: Listed,
    sampler: Option<Box<dyn Sampler>>,
}

impl Search {
    pub fn new(spec: Arc<StudySpec>) -> Self {
        // Rules that a later release stored, and that this one cannot read, allow no point.
        let rules = spec.rules().unwrap_or_else(|_| Rules::unmet());
        let (history, listed) = (History::new(&spec, rules), Listed::new(&spec));
        Self { history, precedents: Vec::new(), listed, sampler: sampler(&spec, &[]), spec }
    }

    /// How many trials the search knows of.
    pub fn trials(&self) -> u32 {
        self.history.len()
    }

    /// Inserts or replaces a trial. Trials may come in any order, but must have no gaps by the next suggestion.
    pub fn observe(&mut self, number: u32, params: Params, outcome: Outcome) {
        self.learn(Observation::new(number, params, outcome));
    }

    /// Takes in another study's trials, before the first suggestion.
    pub fn warm_start(&mut self, source: &Source) {
        // Trials count from 1, so this stream is no trial's.
        let mut rng = seed::for_sampling(self.spec.seed, 0);
        self.precedents
            .extend(Precedent::new(source, &self.spec.space, self.history.encoding(), &mut rng).map(Arc::new));
        self.sampler = sampler(&self.spec, &self.precedents);
    }

    /// Like [`Self::suggest`], but under `scheduler: auto` it may choose a paused trial, which it then takes to be running.
    pub fn choose(&mut self, may_start: bool) -> Choice {
        if self.spec.is_scheduled_by_search()
            && let Some(number) = promotion::next(&self.spec, &self.history, may_start)
        {
            self.history.resume(number);
            return Choice::Continue(number);
        }
        if may_start { self.suggest().map_or(Choice::Exhausted, Choice::Start) } else { Choice::Nothing }
    }

    /// Like [`Self::observe`], with all that is known of the trial.
    pub fn learn(&mut self, mut trial: Observation) {
        self.spec.space.complete(&mut trial.params);
        if trial.is_ignored || self.history.has_other_point(trial.number, &trial.params) {
            // Both have moved past the old point, which may be untried again.
            (self.listed, self.sampler) = (Listed::new(&self.spec), sampler(&self.spec, &self.precedents));
        }
        self.history.insert(&self.spec, &trial);
    }

    /// The point for the next trial, which the search from now on takes to be running.
    pub fn suggest(&mut self) -> Option<Params> {
        let (space, number) = (&self.spec.space, self.history.len().checked_add(1)?);
        let mut rng = seed::for_sampling(self.spec.seed, number);
        let params = match self.listed.next(space, &self.history, &mut rng) {
            Some(params) => params,
            None => {
                let untried = self.sampler.as_mut()?.suggest(space, &self.history, &mut rng);
                // Such a space is never used up, since the next trial may ask for more.
                untried.or_else(|| self.spec.define_by_run.then(|| random::point(space, &mut rng)))?
            }
        };
        let trial = Observation::new(number, params, Outcome::Running);
        self.history.insert(&self.spec, &trial);
        Some(trial.params)
    }
}

/// The point of a trial, where it depends on no other trial: [`Search`] would give the same. That is so when a
/// sampler ignores scores, and a continuous parameter keeps it from ever drawing a point twice. Rules are left to
/// the search, since meeting them can take long.
pub fn without_history(spec: &StudySpec, trial: u32) -> Option<Params> {
    let is_continuous =
        |(_, parameter): (_, &Parameter)| parameter.when.is_empty() && parameter.domain.levels().is_none();
    let is_blind = spec.sampler == SamplerKind::Random
        && !spec.is_scheduled_by_search()
        && spec.points.is_empty()
        && spec.require.is_empty()
        && spec.space.iter().any(is_continuous);
    is_blind.then(|| random::point(&spec.space, &mut seed::for_sampling(spec.seed, trial)))
}

fn sampler(spec: &StudySpec, precedents: &[Arc<Precedent>]) -> Option<Box<dyn Sampler>> {
    let sobol = Sobol::new(spec.seed);
    let opening = Opening::new(sobol, precedents);
    Some(match spec.sampler {
        SamplerKind::Auto => Box::new(auto::Auto::new(opening)),
        SamplerKind::Gp => Box::new(gp::Gp::new(opening)),
        SamplerKind::Tpe => Box::new(tpe::Tpe::new(opening)),
        SamplerKind::Sobol => Box::new(sobol),
        SamplerKind::Random => Box::new(random::Random),
        SamplerKind::Grid => Box::new(grid::Grid::default()),
        SamplerKind::Manual => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(rest: &str) -> Arc<StudySpec> {
        Arc::new(StudySpec::parse(&format!("name: s\nobjective: {{metric: m, goal: minimize}}\n{rest}")).unwrap())
    }

    #[test]
    fn a_point_without_history_is_the_one_that_the_search_gives() {
        let space = "space: {on: {type: bool}, x: {type: float, min: 0, max: 1}}";
        let blind = spec(&format!("sampler: random\n{space}"));
        let mut search = Search::new(blind.clone());
        (1..=50).for_each(|trial| assert_eq!(without_history(&blind, trial), search.suggest()));
        for rest in [
            format!("sampler: tpe\n{space}"),
            format!("sampler: random\npoints: [{{x: 0.5}}]\n{space}"),
            format!("sampler: random\n{}", space.replace("max: 1", "max: 1, step: 0.5")),
            format!("sampler: random\n{}", space.replace("max: 1", "max: 1, when: {on: [true]}")),
        ] {
            assert_eq!(without_history(&spec(&rest), 1), None, "{rest}");
        }
    }
}
