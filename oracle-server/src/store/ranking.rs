//! The order of a study's completed trials: for its best, its front, its leaders and the models that it keeps.

use tuner_core::spec::{Goal, StudySpec};
use tuner_core::{Trial, Warning};

use super::{Reader, Result, Store, StoredStudy, StudyId, added_json, studies, trials};
use crate::sql::{Connection, Json, Query, Row, query};

pub(super) const IS_RANKED: &str = "state = 'completed' AND infeasible IS NULL AND set_aside IS NULL";

/// Whether a trial has a confirmation that is not set aside, and meets a condition.
fn has_confirmation(condition: &str) -> String {
    format!(
        "EXISTS (
             SELECT 1 FROM trials AS other INDEXED BY confirmations
             WHERE (other.study, other.confirms) = (trials.study, trials.number) AND other.confirms IS NOT NULL
                 AND other.set_aside IS NULL AND other.{condition}
         )"
    )
}

/// Whether a trial is ranked, and no confirmation has taken its place.
fn stands() -> String {
    format!("{IS_RANKED} AND NOT {}", has_confirmation("state = 'completed'"))
}

/// The start of an order in which the best come first. Without `confirm`, earlier confirmations go by their scores.
pub(super) fn standing_first(spec: &StudySpec) -> String {
    format!("NOT ({}), {}", stands(), if spec.confirm.is_some() { "confirms IS NULL, " } else { "" })
}

/// Selects from a study's trials.
fn select(columns: &str, index: &str, study: StudyId, condition: &str) -> Query {
    let mut sql = query(format!("SELECT {columns} FROM trials {index} WHERE study = "));
    sql.push_bind(study).push(format!(" AND {condition} ORDER BY "));
    sql
}

/// Ends the order with each objective in turn, and then age.
async fn best_first(connection: &mut Connection, mut sql: Query, spec: &StudySpec, limit: u32) -> Result<Vec<Row>> {
    for (index, objective) in spec.all_objectives().iter().enumerate() {
        match index {
            0 => sql.push("score"),
            _ => sql.push(format!("CAST(objective_values ->> {index} AS DOUBLE PRECISION)")),
        };
        sql.push(if objective.goal == Goal::Maximize { " DESC, " } else { ", " });
    }
    sql.push("number LIMIT ").push_bind(limit);
    sql.all(connection).await
}

fn by_score(columns: &str, study: StudyId, condition: &str) -> Query {
    select(columns, "INDEXED BY trials_by_score", study, condition)
}

pub(super) async fn best(connection: &mut Connection, study: &StoredStudy, limit: u32) -> Result<Vec<Trial>> {
    let (id, spec) = (study.id, &study.spec);
    let rows = if study.ranks_by_score_alone() {
        best_first(connection, by_score("*", id, "state = 'completed'"), spec, limit).await?
    } else if spec.confirm.is_none() {
        best_first(connection, by_score("*", id, &stands()), spec, limit).await?
    } else {
        let confirmations =
            select("*", "INDEXED BY confirmations", id, &format!("{IS_RANKED} AND confirms IS NOT NULL"));
        let mut rows = best_first(connection, confirmations, spec, limit).await?;
        let others = by_score("*", id, &format!("{} AND confirms IS NULL", stands()));
        rows.extend(best_first(connection, others, spec, limit - rows.len() as u32).await?);
        rows
    };
    trials::with_executions(connection, id, &spec.space, &rows).await
}

/// A warning for each leader whose confirmation has ended without a score, since the confirmed ones now outrank it.
pub(super) async fn unconfirmed(connection: &mut Connection, study: &StoredStudy) -> Result<Vec<Warning>> {
    if study.spec.confirm.is_none() {
        return Ok(Vec::new());
    }
    let query = query(
        "SELECT confirms, number FROM trials INDEXED BY confirmations
         WHERE study = ? AND confirms IS NOT NULL AND state IN ('failed', 'pruned') AND set_aside IS NULL
         ORDER BY confirms, number",
    );
    let warning = |(leader, number): (u32, u32)| {
        let message = format!(
            "trial {leader} was among the leaders and may be the best, but its confirmation has no score, so it ranks \
             below the confirmed ones; set trial {number} aside to confirm it anew"
        );
        Warning::new(message, None)
    };
    Ok(query.bind(study.id).all(connection).await?.into_iter().map(warning).collect())
}

/// The numbers of those trials, among some that are sorted best first, which are on their front.
fn front(spec: &StudySpec, rows: &[Row]) -> Result<Vec<u32>> {
    let values = |row: &Row| Ok((row.get("number")?, added_json(row, "objective_values")?.unwrap_or_default()));
    Ok(spec.front(rows.iter().map(values).collect::<Result<Vec<_>>>()?))
}

async fn whole_front(connection: &mut Connection, study: &StoredStudy) -> Result<Vec<u32>> {
    // One text, since handing over and sorting every row would take several times as long.
    let query = query(format!(
        "SELECT concat('[', string_agg(concat('[', number, ',', coalesce(objective_values, '[]'), ']'), ','), ']')
         FROM trials WHERE study = ? AND +{IS_RANKED}"
    ));
    let (Json::<Vec<(u32, Vec<f64>)>>(mut ranked),) = query.bind(study.id).one(connection).await?;
    ranked.sort_by(|(first, a), (second, b)| {
        let losses = study.spec.objectives.iter().zip(a.iter().zip(b));
        let mut orders = losses.map(|(it, (a, b))| (it.goal.loss(*a) + 0.0).total_cmp(&(it.goal.loss(*b) + 0.0)));
        orders.find(|order| order.is_ne()).unwrap_or(first.cmp(second))
    });
    Ok(study.spec.front(ranked))
}

impl Reader {
    pub async fn best_trials(&self, study: &str, limit: u32) -> crate::error::Result<Vec<Trial>> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, study).await?;
        Ok(best(&mut snapshot, &study, limit).await?)
    }

    /// Up to `limit` trials of the Pareto front, best first. With one objective, that is the best trial.
    pub async fn front(&self, study: &str, limit: u32) -> crate::error::Result<Vec<Trial>> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, study).await?;
        if study.spec.objectives.is_empty() {
            return Ok(best(&mut snapshot, &study, limit.min(1)).await?);
        }
        let mut numbers = whole_front(&mut snapshot, &study).await?;
        numbers.truncate(limit as usize);
        Ok(trials::numbered(&mut snapshot, study.id, &study.spec.space, &numbers).await?)
    }

    /// The numbers of the Pareto front, best first, in a study with several objectives.
    pub(crate) async fn front_numbers(&self, study: &StoredStudy) -> Result<Vec<u32>> {
        whole_front(&mut self.pool.connection().await?, study).await
    }
}

impl Store {
    /// The best that the search has found, but for those whose confirmation was infeasible.
    pub async fn leaders(&mut self, study: StudyId, spec: &StudySpec, limit: u32) -> Result<Vec<Trial>> {
        let is_leader =
            format!("{IS_RANKED} AND confirms IS NULL AND NOT {}", has_confirmation("infeasible IS NOT NULL"));
        let connection = self.reading().await?;
        let rows = best_first(connection, by_score("*", study, &is_leader), spec, limit).await?;
        trials::with_executions(connection, study, &spec.space, &rows).await
    }

    /// Whether a trial has a confirmation that is not set aside.
    pub async fn is_confirmed(&mut self, study: StudyId, trial: u32) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM trials WHERE study = ? AND confirms = ? AND set_aside IS NULL)";
        query(sql).bind(study).bind(trial).one(self.reading().await?).await
    }

    /// Drops the models of the completed trials that are neither among the best `keep_models` nor on the front.
    /// Those that are set aside keep theirs, and those that are not ranked take any places that are left.
    pub async fn keep_best_models(&mut self, study: StudyId, spec: &StudySpec) -> Result<()> {
        // Starting from the few trials that have models keeps this quick in a study of any size.
        let has_model = format!(
            "+state = 'completed' AND set_aside IS NULL AND number IN (
                 SELECT trial FROM snapshots INDEXED BY one_model_per_execution
                 WHERE study = {} AND kind = 'model'
             )",
            study.0
        );
        let mut sql = select("number, objective_values, infeasible IS NULL AS is_feasible", "", study, &has_model);
        sql.push(standing_first(spec));
        let rows = best_first(self.reading().await?, sql, spec, u32::MAX).await?;
        let feasible = rows.partition_point(|row| row.get("is_feasible").unwrap_or(false));
        let has_front = !spec.objectives.is_empty() && spec.keep_models > 0;
        let front = if has_front { front(spec, &rows[..feasible])? } else { Vec::new() };
        let numbers = rows.iter().map(|row| row.get("number")).collect::<Result<Vec<u32>>>()?;
        let others = numbers.into_iter().filter(|number| !front.contains(number));
        for number in others.skip((spec.keep_models as usize).saturating_sub(front.len())) {
            self.drop_files(study, number).await?;
        }
        Ok(())
    }
}
