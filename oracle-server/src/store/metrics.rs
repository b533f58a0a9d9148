//! The `metrics` table.

use tuner_core::lifecycle::Measured;
use tuner_core::score::Verdict;
use tuner_core::spec::{Objective, ScoredStep};
use tuner_core::{ExecutionId, Metrics};

use super::rows::MetricRow;
use super::{Result, Store, StudyId, at};
use crate::sql::{Connection, Row, Value, query};

/// The step under which final metrics are stored.
const FINAL: i64 = -1;

/// A NaN is stored as NULL.
pub(super) fn value(row: &Row) -> Result<f64> {
    Ok(row.get::<Option<f64>>("value")?.unwrap_or(f64::NAN))
}

fn metrics(rows: &[Row]) -> Result<Metrics> {
    rows.iter().map(|row| Ok((row.get::<String>("name")?, value(row)?))).collect()
}

pub(super) async fn latest(connection: &mut Connection, study: StudyId, id: ExecutionId) -> Result<Metrics> {
    let sql = "SELECT name, value FROM (
                   SELECT name AS metric, max(step) AS last_step FROM metrics
                   WHERE (study, trial, execution) = (?1, ?2, ?3) GROUP BY name
               ) AS ends CROSS JOIN metrics ON (study, trial, execution, step, name) = (?1, ?2, ?3, last_step, metric)";
    metrics(&at(sql, study, id).all(connection).await?)
}

impl Store {
    /// Merges metrics into those of a step or, without one, into the final ones.
    pub fn add_metrics(&mut self, study: StudyId, id: ExecutionId, step: Option<u64>, metrics: &Metrics) {
        let step = step.map_or(FINAL, u64::cast_signed);
        let row = |(name, value): (&str, f64)| MetricRow { study, id, step, name: name.to_owned(), value };
        self.pending.metrics.extend(metrics.iter().map(row));
    }

    /// Takes an execution back to the step `kept`, or to its start. Final metrics stay with the step, but
    /// for the objective, which could only have come from later ones.
    pub async fn clear_metrics(
        &mut self,
        study: StudyId,
        id: ExecutionId,
        kept: Option<u64>,
        objective: &Objective,
    ) -> Result<()> {
        let sql = "DELETE FROM metrics WHERE (study, trial, execution) = (?1, ?2, ?3)
                   AND (?4 IS NULL OR step > ?4 OR (step < 0 AND name = ?5))";
        let query = at(sql, study, id).bind(kept.map(u64::cast_signed)).bind(&objective.metric);
        query.execute(self.writing().await?).await
    }

    /// Drops a metric's values at the steps after `kept`.
    pub async fn erase_metric(&mut self, study: StudyId, id: ExecutionId, name: &str, kept: Option<u64>) -> Result<()> {
        let sql = "DELETE FROM metrics WHERE (study, trial, execution) = (?, ?, ?) AND step > ? AND name = ?";
        let query = at(sql, study, id).bind(kept.map_or(FINAL, u64::cast_signed)).bind(name);
        query.execute(self.writing().await?).await
    }

    /// Judges an execution by its stored metrics, and by final ones that are not stored yet.
    pub async fn measure(
        &mut self,
        study: StudyId,
        id: ExecutionId,
        objective: &Objective,
        reported: &Metrics,
    ) -> Result<Measured> {
        let sql = "SELECT count(DISTINCT step), coalesce(min(step) < 0, false) FROM metrics
                   WHERE (study, trial, execution) = (?, ?, ?)";
        let (groups, has_finals): (u64, bool) =
            at(sql, study, id).one(self.reading_trial(study, id.trial).await?).await?;
        let steps = groups - u64::from(has_finals);
        let mut finals = if has_finals { self.metrics_at(study, id, FINAL).await? } else { Metrics::new() };
        finals.merge(reported.clone());
        let curve = if steps == 0 { Vec::new() } else { self.curve(study, id, &objective.metric).await? };
        let verdict = objective.judge(&curve, &finals);
        let mut metrics = match verdict {
            _ if steps == 0 => Metrics::new(),
            Verdict::Scored { score, step: Some(_) } if objective.score == ScoredStep::Mean => {
                let mut means = self.means(study, id).await?;
                // The database may round its sum differently.
                means.insert(&objective.metric, score);
                means
            }
            Verdict::Scored { step: Some(step), .. } => self.metrics_at(study, id, step.cast_signed()).await?,
            _ => latest(self.reading().await?, study, id).await?,
        };
        metrics.merge(finals);
        Ok(Measured { verdict, steps, metrics })
    }

    /// Adds to an execution's scored `metrics` the latest value of each of `names` that they lack, such as a size that
    /// was reported only at the start.
    pub async fn add_latest<'a>(
        &mut self,
        study: StudyId,
        id: ExecutionId,
        names: impl Iterator<Item = &'a str>,
        metrics: &mut Metrics,
    ) -> Result<()> {
        let lacking = Vec::from_iter(names.filter(|name| metrics.get(name).is_none()));
        if !lacking.is_empty() {
            let latest = latest(self.reading().await?, study, id).await?;
            metrics.merge(latest.into_iter().filter(|(name, _)| lacking.contains(&name.as_str())).collect());
        }
        Ok(())
    }

    /// The names of all metrics that a study has, final ones too.
    pub async fn metric_names(&mut self, study: StudyId) -> Result<Vec<String>> {
        let query = query("SELECT DISTINCT name FROM metrics WHERE study = ? ORDER BY 1");
        query.bind(study).all(self.reading().await?).await
    }

    /// An execution's steps, in order.
    pub async fn steps(&mut self, study: StudyId, id: ExecutionId) -> Result<Vec<u64>> {
        let sql =
            "SELECT DISTINCT step FROM metrics WHERE (study, trial, execution) = (?, ?, ?) AND step >= 0 ORDER BY 1";
        at(sql, study, id).all(self.reading().await?).await
    }

    pub async fn drop_steps(&mut self, study: StudyId, id: ExecutionId, steps: &[u64]) -> Result<()> {
        let sql = "DELETE FROM metrics
                   WHERE (study, trial, execution) = (?, ?, ?) AND step IN (SELECT value FROM json_each(?))";
        at(sql, study, id)
            .bind(Value::Integers(steps.iter().map(|step| step.cast_signed()).collect()))
            .execute(self.writing().await?)
            .await
    }

    pub async fn curve(&mut self, study: StudyId, id: ExecutionId, metric: &str) -> Result<Vec<(u64, f64)>> {
        let sql = "SELECT step, value FROM metrics
                   WHERE (study, trial, execution) = (?, ?, ?) AND step >= 0 AND name = ? ORDER BY step";
        let rows: Vec<Row> = at(sql, study, id).bind(metric).all(self.reading().await?).await?;
        rows.iter().map(|row| Ok((row.get("step")?, value(row)?))).collect()
    }

    /// Each metric's mean over its steps.
    async fn means(&mut self, study: StudyId, id: ExecutionId) -> Result<Metrics> {
        let sql = "SELECT name, iif(count(value) = count(*), avg(value), NULL) AS value FROM metrics
                   WHERE (study, trial, execution) = (?, ?, ?) AND step >= 0 GROUP BY name";
        metrics(&at(sql, study, id).all(self.reading().await?).await?)
    }

    async fn metrics_at(&mut self, study: StudyId, id: ExecutionId, step: i64) -> Result<Metrics> {
        let sql = "SELECT name, value FROM metrics WHERE (study, trial, execution, step) = (?, ?, ?, ?)";
        metrics(&at(sql, study, id).bind(step).all(self.reading().await?).await?)
    }
}
