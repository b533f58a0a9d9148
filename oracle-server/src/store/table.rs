//! Trials as rows of a table, without the cost of reading their executions whole.

use serde_json::Map;
use tuner_core::{Params, TrialState};

use super::{Reader, added_json, studies, word};
use crate::error::Result;
use crate::sql::{Cell, Json, Row, query};

/// What the numbers of a row take in an answer, at most.
const NUMBER_BYTES: usize = 40;

/// The rarer columns, with their keys in a row's `details`, and whether they hold text rather than JSON or a number.
const DETAILS: [(&str, &str, bool); 6] = [
    ("objective_values", "values", false),
    ("infeasible", "infeasible", true),
    ("set_aside", "set_aside", true),
    ("confirms", "confirms", false),
    ("parent", "parent", false),
    ("max_steps", "max_steps", false),
];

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
        const ROWS: &str = "SELECT *, (
                                SELECT concat('[', string_agg(metrics, ',' ORDER BY number), ']') FROM executions
                                WHERE (study, trial) = (trials.study, trials.number) AND score IS NOT NULL
                            ) AS metrics FROM trials WHERE study = ? AND number > ? ORDER BY number";
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, name).await?;
        let (mut stored, mut rows) = (query(ROWS).bind(study.id).bind(after).rows(&mut snapshot).await?, Vec::new());
        while let Some(row) = stored.next::<Row>().await? {
            let Json::<Params>(mut params) = row.get("params")?;
            study.spec.space.complete(&mut params);
            let row = TableRow {
                number: row.get("number")?,
                state: word(&row, "state")?,
                score: row.get("score")?,
                stddev: row.get("stddev")?,
                params: serde_json::to_string(&params).unwrap_or_default(),
                metrics: row.get("metrics")?,
                details: details(&row)?,
            };
            bytes = bytes.saturating_sub(NUMBER_BYTES + row.params.len() + row.metrics.len() + row.details.len());
            if bytes == 0 && !rows.is_empty() {
                return Ok((rows, true));
            }
            rows.push(row);
        }
        Ok((rows, false))
    }
}

fn details(row: &Row) -> sqlx::Result<String> {
    let mut details: Map<_, _> = added_json(row, "notes")?.unwrap_or_default();
    for (column, key, is_text) in DETAILS {
        let value = match row.get(column)? {
            Cell::Null => continue,
            Cell::Integer(number) => number.into(),
            Cell::Text(text) if is_text => text.into(),
            _ => row.get::<Json<_>>(column)?.0,
        };
        details.insert(key.to_owned(), value);
    }
    Ok(serde_json::Value::Object(details).to_string())
}
