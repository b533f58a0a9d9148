//! The charts that take a look at every trial, and are therefore drawn once for all watchers.

use std::collections::VecDeque;
use std::time::Instant;

use maud::{Markup, html};
use tokio::sync::Mutex;
use tuner_core::hint::mean_and_deviation;
use tuner_core::importance::Importance;
use tuner_core::spec::StudySpec;

use super::{history, parameters};
use crate::Reader;
use crate::dashboard::Result;
use crate::dashboard::chart::{Plot, Scale, percent, thinned};
use crate::store::{Scored, StoredStudy};

const STUDIES_KEPT: usize = 16;
/// Outdated charts are shown until they are this many times as old as they took to draw. That bounds their share
/// of a core, however large the study and however many watch it.
const PATIENCE: u32 = 10;
/// Of a larger study, the plots show this many trials, evenly spread, and its best besides.
const PLOTTED: usize = 500;
const BEST_PLOTTED: usize = 50;
const RANKS: usize = 5;

#[derive(Clone)]
pub struct Charts {
    pub history: Markup,
    pub parameters: Markup,
}

struct Drawn {
    study: StoredStudy,
    charts: Charts,
    good_until: Instant,
}

/// The charts of the studies that were last looked at.
#[derive(Default)]
pub struct Analyses(Mutex<VecDeque<Drawn>>);

impl Analyses {
    pub(super) async fn of(&self, reader: &Reader, name: &str) -> Result<Charts> {
        // Held while drawing, so that a second watcher waits for the same charts.
        let mut kept = self.0.lock().await;
        let study = reader.stored_study(name).await?;
        let start = Instant::now();
        if let Some(drawn) = kept.iter().find(|drawn| drawn.study.id == study.id && drawn.study.spec == study.spec)
            && (drawn.study.revision == study.revision || start < drawn.good_until)
        {
            return Ok(drawn.charts.clone());
        }
        let charts = draw(reader, &study).await?;
        let cost = start.elapsed();
        kept.retain(|drawn| drawn.study.id != study.id);
        kept.push_front(Drawn { study, charts: charts.clone(), good_until: start + cost * PATIENCE });
        kept.truncate(STUDIES_KEPT);
        Ok(charts)
    }
}

/// The completed trials that are plotted.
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

async fn draw(reader: &Reader, study: &StoredStudy) -> Result<Charts> {
    let (spec, spent) = (&study.spec, reader.spent(study.id).await?);
    let loss = |score| spec.objective.goal.loss(score);
    let mut completed: Vec<(u32, f64)> = spent.iter().filter_map(|it| Some((it.number, it.score?))).collect();
    if completed.is_empty() {
        return Ok(Charts { history: html! {}, parameters: html! {} });
    }
    let mut plotted: Vec<u32> = thinned(&completed, PLOTTED).map(|trial| trial.0).collect();
    completed.sort_by(|a, b| loss(a.1).total_cmp(&loss(b.1)));
    plotted.extend(completed.iter().take(BEST_PLOTTED).map(|trial| trial.0));
    let mut trials = reader.scored(study.id, &spec.space, plotted).await?;

    let importance = Importance::of(spec, &trials.iter().map(|trial| (&trial.params, trial.score)).collect::<Vec<_>>());
    trials.sort_by(|a, b| loss(b.score).total_cmp(&loss(a.score)));
    let scores = Scale::fitting(trials.iter().map(|trial| trial.score), Some(spec.objective.goal));
    let sample = Sample { spec, trials, scores, completed: completed.len() };
    Ok(Charts { history: history::draw(&sample, spent), parameters: parameters::draw(&sample, importance.as_ref()) })
}
