//! The charts that read every trial, and are therefore drawn once for all watchers.

mod history;
mod parameters;
mod sample;

use std::collections::VecDeque;
use std::time::Instant;

use maud::Markup;
use tokio::sync::Mutex;
use tuner_core::importance::Importance;

use self::sample::Sample;
use crate::Reader;
use crate::dashboard::chart::{Scale, thinned};
use crate::error::Result;
use crate::store::StoredStudy;

const STUDIES_KEPT: usize = 16;
/// Outdated charts are shown until they are this many times as old as they took to draw. That bounds their share
/// of a core, however large the study and however many watch it.
const STALENESS_FACTOR: u32 = 10;
/// Of a larger study, the plots show this many trials, evenly spread, and its best besides.
const PLOTTED: usize = 500;
const BEST_PLOTTED: usize = 50;

#[derive(Clone, Default)]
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
        kept.push_front(Drawn { study, charts: charts.clone(), good_until: start + cost * STALENESS_FACTOR });
        kept.truncate(STUDIES_KEPT);
        Ok(charts)
    }
}

async fn draw(reader: &Reader, study: &StoredStudy) -> Result<Charts> {
    let (spec, spent) = (&study.spec, reader.spent(study).await?);
    let loss = |score| spec.objective.goal.loss(score);
    let mut completed: Vec<(u32, f64)> = spent.iter().filter_map(|it| Some((it.number, it.score?))).collect();
    if completed.is_empty() {
        return Ok(Charts::default());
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
