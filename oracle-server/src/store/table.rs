//! Trials as rows of a table, without the cost of reading their executions whole.

use sqlx::types::Json;
use tokio_stream::StreamExt;
use tuner_core::{Params, TrialState};

use super::{Reader, studies, word};
use crate::error::Result;

/// What the numbers of a row take in an answer, at most.
const NUMBER_BYTES: usize = 40;

type Columns = (u32, String, Option<f64>, Option<f64>, Json<Params>, String, String);

pub(crate) struct TableRow {
    pub number: u32,
    pub state: TrialState,
    pub score: Option<f64>,
    pub stddev: Option<f64>,
    /// As JSON.
    pub params: String,
    /// Those of each execution that has a score, as a JSON list.
    pub metrics: String,
    /// A JSON object with those of its rarer fields that it has.
    pub details: String,
}

impl Reader {
    /// The rows after trial `after` that fit in `bytes`, but at least one, and whether there are more.
    pub(crate) async fn table(&self, name: &str, after: u32, mut bytes: usize) -> Result<(Vec<TableRow>, bool)> {
        const ROWS: &str = "SELECT number, state, score, stddev, params, (
                                SELECT json_group_array(json(metrics)) FROM executions
                                WHERE (study, trial) = (trials.study, trials.number) AND score IS NOT NULL
                            ), json_patch(coalesce(notes, '{}'), json_object(
                                'values', json(objective_values), 'infeasible', infeasible, 'set_aside', set_aside,
                                'confirms', confirms, 'parent', json(parent), 'max_steps', max_steps
                            )) FROM trials WHERE study = ? AND number > ? ORDER BY number";
        let mut snapshot = self.pool.begin().await?;
        let study = studies::named(&mut snapshot, name).await?;
        let (mut stored, mut rows) =
            (sqlx::query_as(ROWS).bind(study.id).bind(after).fetch(&mut *snapshot), Vec::new());
        while let Some(row) = stored.try_next().await? {
            let (number, state, score, stddev, Json(mut params), metrics, details): Columns = row;
            study.spec.space.complete(&mut params);
            let params = serde_json::to_string(&params).unwrap_or_default();
            bytes = bytes.saturating_sub(NUMBER_BYTES + params.len() + metrics.len() + details.len());
            if bytes == 0 && !rows.is_empty() {
                return Ok((rows, true));
            }
            rows.push(TableRow { number, state: word(&state)?, score, stddev, params, metrics, details });
        }
        Ok((rows, false))
    }
}
