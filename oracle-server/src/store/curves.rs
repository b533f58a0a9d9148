//! Learning curves, thinned for a chart.

use std::collections::HashMap;

use super::{Reader, Result, StudyId, metrics};
use crate::sql::{Row, Value, query};

/// The values at each end of a trial's curves, among which their names are sought.
const VALUES_NAMED: u32 = 300;

/// One value on a learning curve.
#[derive(Debug)]
pub struct Reading {
    pub metric: String,
    pub execution: u32,
    pub step: u64,
    pub value: f64,
}

/// A metric over a trial's executions, at about one step.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub trial: u32,
    pub step: u64,
    /// How many executions have a value there.
    pub executions: u32,
    /// NaN if any execution's value is.
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Reader {
    /// The names of the metrics in a trial's steps, in order.
    pub(crate) async fn curve_names(&self, study: StudyId, trial: u32) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT name FROM metrics WHERE study = ? AND trial = ? AND step >= 0 ORDER BY name";
        query(sql).bind(study).bind(trial).all(&mut self.pool.connection().await?).await
    }

    /// The curves of a trial's first `executions`, in order. Each is thinned to about `points` and its scored step.
    pub(crate) async fn curves(
        &self,
        study: StudyId,
        trial: u32,
        names: &[&str],
        executions: u32,
        points: u32,
    ) -> Result<Vec<Reading>> {
        let query = query(
            "WITH spans AS MATERIALIZED (
                 SELECT number, best_step, 1 + (
                     SELECT max(step) - min(step) FROM metrics
                     WHERE (metrics.study, metrics.trial, execution) = (?1, ?2, number) AND step >= 0
                 ) / ?5 AS width
                 FROM executions WHERE study = ?1 AND trial = ?2 AND number <= ?4
             )
             SELECT name, execution, step, value FROM (
                 SELECT name AS metric, number, max(step) AS kept_step
                 FROM spans CROSS JOIN metrics ON (study, trial, execution) = (?1, ?2, number)
                 WHERE step >= 0 AND name IN (SELECT value FROM json_each(?3))
                 GROUP BY name, number, iif(step = best_step, -1, step / width)
             ) AS kept CROSS JOIN metrics ON (study, trial, execution, step, name) = (?1, ?2, number, kept_step, metric)
             ORDER BY 1, 2, 3",
        );
        let query = query.bind(study).bind(trial).bind(Value::texts(names)).bind(executions).bind(points);
        let reading = |row: &Row| {
            let value = metrics::value(row)?;
            Ok(Reading { metric: row.get(0)?, execution: row.get(1)?, step: row.get(2)?, value })
        };
        query.all(&mut self.pool.connection().await?).await?.iter().map(reading).collect()
    }

    /// The names of the metrics near the start or the end of some trials, in order. Reading more would take too long.
    pub(crate) async fn names_at_ends(&self, study: StudyId, trials: &[u32]) -> Result<Vec<String>> {
        let query = query(
            "SELECT DISTINCT names.value FROM json_each(?2) AS shown CROSS JOIN json_each((
                 SELECT json_group_array(DISTINCT name) FROM (
                     SELECT * FROM (
                         SELECT name FROM metrics WHERE (study, trial, execution) = (?1, shown.value, 1) AND step >= 0
                         ORDER BY step LIMIT ?3
                     ) AS at_start UNION ALL SELECT * FROM (
                         SELECT name FROM metrics WHERE (study, trial, execution) = (?1, shown.value, 1) AND step >= 0
                         ORDER BY step DESC LIMIT ?3
                     ) AS at_end
                 ) AS at_ends
             )) AS names ON true ORDER BY 1",
        );
        query.bind(study).bind(trials).bind(VALUES_NAMED).all(&mut self.pool.connection().await?).await
    }

    /// A metric over the first `executions` of some trials, by trial and step. Each trial's steps are cut into
    /// `points` stretches, and only the last value of each is sought, so a long curve costs no more than a short one.
    pub(crate) async fn spreads(
        &self,
        study: StudyId,
        trials: &[u32],
        metric: &str,
        executions: u32,
        points: u32,
    ) -> Result<Vec<Spread>> {
        let query = query(
            "WITH RECURSIVE stretches (stretch) AS (
                 SELECT 0 UNION ALL SELECT stretch + 1 FROM stretches WHERE stretch < ?5
             ), ends AS MATERIALIZED (
                 SELECT trial AS shown, number,
                     (SELECT min(step) FROM metrics
                      WHERE (metrics.study, metrics.trial, execution) = (?1, executions.trial, number) AND step >= 0
                     ) AS first_step,
                     (SELECT max(step) FROM metrics
                      WHERE (metrics.study, metrics.trial, execution) = (?1, executions.trial, number)
                     ) AS last_step
                 FROM executions WHERE study = ?1 AND trial IN (SELECT value FROM json_each(?2)) AND number <= ?4
             ), spans AS MATERIALIZED (
                 SELECT shown, number, last_step, min(first_step) OVER own AS start,
                     1 + (max(last_step) OVER own - min(first_step) OVER own) / ?5 AS width
                 FROM ends WHERE last_step >= 0 WINDOW own AS (PARTITION BY shown)
             ), found AS MATERIALIZED (
                 SELECT shown, number, stretch, (
                     SELECT step FROM metrics WHERE (study, trial, execution) = (?1, shown, number) AND name = ?3
                         AND step BETWEEN max(0, start + (stretch - 1) * width + 1) AND start + stretch * width
                     ORDER BY step DESC LIMIT 1
                 ) AS found_step
                 FROM spans CROSS JOIN stretches ON start + (stretch - 1) * width < last_step
             )
             SELECT shown, max(step), count(*), iif(count(value) = count(*), avg(value), NULL), min(value), max(value)
             FROM found CROSS JOIN metrics
                 ON (study, trial, execution, step, name) = (?1, shown, number, found_step, ?3)
             GROUP BY shown, stretch ORDER BY shown, stretch",
        );
        let rows = query.bind(study).bind(trials).bind(metric).bind(executions).bind(points);
        let spread = |(trial, step, executions, mean, low, high): (_, _, _, Option<f64>, _, _)| {
            let [mean, low, high] = [mean, low, high].map(|value| value.unwrap_or(f64::NAN));
            Spread { trial, step, executions, mean, low, high }
        };
        Ok(rows.all(&mut self.pool.connection().await?).await?.into_iter().map(spread).collect())
    }

    /// The highest step of the first execution of each of some trials, if it has any.
    pub(crate) async fn last_steps(&self, study: StudyId, trials: &[u32]) -> Result<HashMap<u32, u64>> {
        let query = query(
            "SELECT * FROM (
                 SELECT shown.value, (
                     SELECT max(step) FROM metrics WHERE (study, trial, execution) = (?1, shown.value, 1)
                 ) AS last_step FROM json_each(?2) AS shown
             ) AS ends WHERE last_step >= 0",
        );
        Ok(query.bind(study).bind(trials).all(&mut self.pool.connection().await?).await?.into_iter().collect())
    }
}
