//! The ranked trials that are plotted, and the model that is fitted to them.

use maud::Markup;
use tuner_core::importance::Model;
use tuner_core::precision::Precision;
use tuner_core::spec::StudySpec;

use crate::Reader;
use crate::dashboard::chart::{self, Plot, Scale, thinned};
use crate::error::Result;
use crate::store::{Scored, Spent, StoredStudy};

/// Of a larger study, the plots show this many trials, evenly spread, and its best besides.
const PLOTTED: usize = 500;
const BEST_PLOTTED: usize = 50;
/// More marks than this are drawn finer.
const CROWD: usize = 150;
const RANKS: usize = 5;

pub(super) struct Sample {
    pub spec: StudySpec,
    /// The worst first, so that the best are drawn on top.
    pub trials: Vec<Scored>,
    pub scores: Scale,
    /// How many are ranked in all.
    pub completed: usize,
    pub model: Option<Model>,
    precision: Precision,
}

impl Sample {
    pub async fn read(reader: &Reader, study: &StoredStudy, spent: &[Spent]) -> Result<Option<Self>> {
        let spec = study.spec.clone();
        let loss = |score| spec.objective.goal.loss(score);
        let mut completed: Vec<(u32, f64)> = spent.iter().filter_map(|it| Some((it.number, it.score?))).collect();
        if completed.is_empty() {
            return Ok(None);
        }
        let mut plotted: Vec<u32> = thinned(&completed, PLOTTED).map(|trial| trial.0).collect();
        completed.sort_by(|a, b| loss(a.1).total_cmp(&loss(b.1)));
        plotted.extend(completed.iter().take(BEST_PLOTTED).map(|trial| trial.0));
        let mut trials = reader.scored(study.id, &spec.space, plotted).await?;

        let model = Model::of(&spec, &Vec::from_iter(trials.iter().map(|trial| (&trial.params, trial.score))));
        // Of equal trials, the earlier ranks higher.
        trials.sort_by(|a, b| loss(b.score).total_cmp(&loss(a.score)).then(b.number.cmp(&a.number)));
        let scores = || trials.iter().map(|trial| trial.score);
        let (scores, precision) =
            (Scale::fitting(scores(), Some(spec.objective.goal)), Precision::telling_apart(scores()));
        Ok(Some(Self { spec, trials, scores, completed: completed.len(), model, precision }))
    }

    pub fn numbers(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.trials.iter().map(|trial| trial.number)
    }

    pub fn is_crowded(&self) -> bool {
        self.trials.len() > CROWD
    }

    /// The trials, each with the class that colours it by its rank.
    pub fn ranked(&self) -> impl Iterator<Item = (&Scored, String)> {
        let count = self.trials.len();
        let class = move |index| format!("rank-{}", (count - 1 - index) * RANKS / count);
        self.trials.iter().enumerate().map(move |(index, trial)| (trial, class(index)))
    }

    /// A trial's mark at its score, which is hollow where that is off the scale.
    pub fn dot(&self, plot: &Plot, trial: &Scored, classes: &str, x: f64, tip: Option<String>) -> Markup {
        let classes = format!("{classes}{}", if plot.y.holds(trial.score) { "" } else { " beyond" });
        chart::dot(plot.at(x, trial.score), if self.is_crowded() { 2.2 } else { 3.5 }, &classes, trial.number, tip)
    }

    pub fn headline(&self, trial: &Scored) -> String {
        let score = self.precision.mean_and_deviation(trial.score, trial.stddev);
        format!("Trial {}\n{} {score}", trial.number, self.spec.objective.metric)
    }
}
