//! The completed trials that are plotted.

use maud::{Markup, html};
use tuner_core::hint::mean_and_deviation;
use tuner_core::spec::StudySpec;

use crate::dashboard::chart::{Plot, Scale, percent};
use crate::store::Scored;

const RANKS: usize = 5;

pub(super) struct Sample<'a> {
    pub spec: &'a StudySpec,
    /// The worst first, so that the best are drawn on top.
    pub trials: Vec<Scored>,
    pub scores: Scale,
    /// How many have completed in all.
    pub completed: usize,
}

impl Sample<'_> {
    /// The trials, each with the class that colours it by its rank.
    pub fn ranked(&self) -> impl Iterator<Item = (&Scored, String)> {
        let count = self.trials.len();
        let class = move |index| format!("rank-{}", (count - 1 - index) * RANKS / count);
        self.trials.iter().enumerate().map(move |(index, trial)| (trial, class(index)))
    }

    /// A trial's mark at its score, which is hollow where that is off the scale.
    pub fn dot(&self, plot: &Plot, trial: &Scored, class: &str, x: f64, tip: Option<String>) -> Markup {
        let (x, y) = plot.at(x, trial.score);
        html! {
            circle.(class).beyond[!plot.y.holds(trial.score)] cx=(percent(x)) cy=(percent(y))
                r=(if self.trials.len() > 150 { "2.2" } else { "3.5" }) data-trial=(trial.number) data-tip=[tip] {}
        }
    }

    pub fn headline(&self, trial: &Scored) -> String {
        let score = mean_and_deviation(trial.score, trial.stddev);
        format!("Trial {}\n{} {score}", trial.number, self.spec.objective.metric)
    }
}
