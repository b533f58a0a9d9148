//! How long executions have trained, and what a study had found after how much training.

use tuner_core::activity::{ExecutionTime, Records};
use tuner_core::spec::Goal;

use super::{Reader, Spent};
use crate::error::Result;
use crate::sql::query;

/// Trials in the order in which they ended, each with the training time of all up to it.
pub fn over_time(mut spent: Vec<Spent>) -> Vec<(Spent, f64)> {
    spent.sort_by(|a, b| a.seen_at.total_cmp(&b.seen_at));
    let add = |so_far: &mut f64, trial: Spent| {
        *so_far += trial.seconds;
        Some((trial, *so_far))
    };
    spent.into_iter().scan(0.0, add).collect()
}

/// Those of some trials, which come with their places in order, that beat all before them.
pub fn records(places: &[(Spent, f64)], goal: Goal) -> Records {
    let mut records: Vec<(u32, f64, f64)> = Vec::new();
    for &(Spent { number, score, .. }, place) in places {
        let is_better = |score: &f64| records.last().is_none_or(|best| goal.loss(*score) < goal.loss(best.2));
        if let Some(score) = score.filter(is_better) {
            records.push((number, place, score));
        }
    }
    Records::new(records, places.last().map_or(0.0, |last| last.1))
}

impl Reader {
    pub async fn records(&self, study: &str) -> Result<Records> {
        let study = self.stored_study(study).await?;
        Ok(records(&over_time(self.spent(&study).await?), study.spec.objective.goal))
    }

    /// The training time of each execution of some trials that has had an attempt.
    pub async fn durations(&self, study: &str, trials: &[u32]) -> Result<Vec<ExecutionTime>> {
        let study = self.stored_study(study).await?.id;
        let query = query(
            "SELECT trial, execution, sum(max(0, seen_at - started_at)) FROM attempts
             WHERE study = ? AND trial IN (SELECT value FROM json_each(?)) GROUP BY trial, execution
             ORDER BY trial, execution",
        );
        let rows = query.bind(study).bind(trials).all(&mut self.pool.connection().await?).await?;
        Ok(rows.into_iter().map(|(trial, execution, seconds)| ExecutionTime::new(trial, execution, seconds)).collect())
    }
}
