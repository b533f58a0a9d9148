//! What the dashboard draws: a little of every trial, or all of a few.

use tuner_core::space::Space;
use tuner_core::{Params, Snapshot, Trial};

use super::{Reader, Result, StoredStudy, StudyId, ranking, snapshots, trials};
use crate::sql::{Json, query};

/// What became of a trial that has been trained.
#[derive(Debug, Clone, Copy)]
pub struct Spent {
    pub number: u32,
    pub score: Option<f64>,
    pub seconds: f64,
    /// The last sign of life of its attempts.
    pub seen_at: f64,
}

/// A completed trial, without its executions.
#[derive(Debug)]
pub struct Scored {
    pub number: u32,
    pub params: Params,
    pub score: f64,
    pub stddev: Option<f64>,
}

impl Reader {
    /// Every trial that has an attempt, in order, with its score if it is ranked.
    pub(crate) async fn spent(&self, study: &StoredStudy) -> Result<Vec<Spent>> {
        // The index has all that the first needs. Going from it to each row would be slower than a scan.
        let ranked = match study.ranks_by_score_alone() {
            true => "INDEXED BY trials_by_score WHERE state = 'completed'".to_owned(),
            false => format!("WHERE +{}", ranking::IS_RANKED),
        };
        // Two arrays, since handing over a row costs more than finding it. Whole milliseconds are
        // quicker to print than floats, and a score is clamped so that rounding it to text cannot overflow.
        let query = query(format!(
            "SELECT (
                 SELECT concat('[', string_agg(concat('[', trial, ',', spent, ',', seen_at, ']'), ','), ']') FROM (
                     SELECT trial, CAST(round(1e3 * sum(max(0, seen_at - started_at))) AS BIGINT) AS spent,
                         CAST(1e3 * max(seen_at) AS BIGINT) AS seen_at
                     FROM attempts WHERE study = ?1 GROUP BY trial ORDER BY trial
                 ) AS times
             ), (
                 SELECT concat('[', string_agg(concat('[', number, ',', max(-1e308, min(score, 1e308)), ']'), ','), ']')
                 FROM trials {ranked} AND study = ?1
             )"
        ));
        let (Json::<Vec<(u32, f64, f64)>>(times), Json::<Vec<(u32, f64)>>(scores)) =
            query.bind(study.id).one(&mut self.pool.connection().await?).await?;
        let unscored =
            |(number, spent, seen_at)| Spent { number, score: None, seconds: spent / 1e3, seen_at: seen_at / 1e3 };
        let mut spent: Vec<_> = times.into_iter().map(unscored).collect();
        for (number, score) in scores {
            if let Ok(index) = spent.binary_search_by_key(&number, |trial| trial.number) {
                spent[index].score = Some(score);
            }
        }
        Ok(spent)
    }

    /// The completed ones among some trials, in order.
    pub(crate) async fn scored(&self, study: StudyId, space: &Space, numbers: Vec<u32>) -> Result<Vec<Scored>> {
        let sql = "SELECT number, params, score, stddev FROM trials
                   WHERE study = ? AND number IN (SELECT value FROM json_each(?)) AND score IS NOT NULL
                   ORDER BY number";
        let rows = query(sql).bind(study).bind(&numbers[..]).all(&mut self.pool.connection().await?).await?;
        let scored = |(number, Json(mut params), score, stddev): (_, Json<Params>, _, _)| {
            space.complete(&mut params);
            Scored { number, params, score, stddev }
        };
        Ok(rows.into_iter().map(scored).collect())
    }

    /// The trials with these numbers, in their order, but for those that do not exist.
    pub(crate) async fn numbered_trials(&self, study: &StoredStudy, numbers: &[u32]) -> Result<Vec<Trial>> {
        trials::numbered(&mut self.pool.snapshot().await?, study.id, &study.spec.space, numbers).await
    }

    /// The numbers of the completed trials that break a constraint or lack a metric, in order.
    pub(crate) async fn infeasible(&self, study: StudyId) -> Result<Vec<u32>> {
        let query = query(
            "SELECT concat('[', string_agg(concat(number), ',' ORDER BY number), ']') FROM trials
             WHERE study = ? AND infeasible IS NOT NULL AND set_aside IS NULL",
        );
        query.bind(study).one(&mut self.pool.connection().await?).await.map(|(Json(numbers),)| numbers)
    }

    /// A trial's models, with the numbers of their executions.
    pub(crate) async fn models(&self, study: StudyId, trial: u32) -> Result<Vec<(u32, Snapshot)>> {
        snapshots::models(&mut self.pool.connection().await?, study, trial).await
    }
}
