//! Filtering and sorting trials. Users' names and values reach SQL only as bound values.

use std::collections::BTreeMap;

use serde_json::json;
use sqlx::{QueryBuilder, Sqlite, SqliteConnection};
use tuner_core::query::{Condition, Field, TrialQuery};
use tuner_core::space::{Domain, Space};
use tuner_core::{Trial, Value};

use super::{Reader, StoredStudy, ranking, studies, trials};
use crate::error::Result;

/// A page of the trials that meet a query.
#[derive(Debug)]
pub struct Found {
    pub trials: Vec<Trial>,
    /// How many meet it, on all pages.
    pub total: u32,
}

impl Reader {
    pub async fn find_trials(&self, study: &str, query: &TrialQuery) -> Result<Found> {
        let mut snapshot = self.pool.begin().await?;
        let study = studies::named(&mut snapshot, study).await?;
        let total = count(&mut snapshot, &study, query).await?;
        let numbers = numbers(&mut snapshot, &study, query).await?;
        Ok(Found { trials: trials::numbered(&mut snapshot, study.id, &study.spec.space, &numbers).await?, total })
    }

    pub(crate) async fn count_trials(&self, study: &StoredStudy, query: &TrialQuery) -> Result<u32> {
        count(&mut *self.pool.acquire().await?, study, query).await
    }

    /// The numbers of the trials that meet a query.
    pub(crate) async fn find_numbers(&self, study: &StoredStudy, query: &TrialQuery) -> Result<Vec<u32>> {
        numbers(&mut *self.pool.acquire().await?, study, query).await
    }

    /// Those of some trials that meet a query's conditions.
    pub(crate) async fn meeting(&self, study: &StoredStudy, query: &TrialQuery, trials: &[u32]) -> Result<Vec<u32>> {
        let mut sql = Sql::select("number", study, query);
        sql.text.push(" AND number IN (SELECT value FROM json_each(").push_bind(json!(trials).to_string()).push("))");
        Ok(sql.text.build_query_scalar().fetch_all(&self.pool).await?)
    }

    /// As [`Self::find_trials`], without the cost of counting. Consecutive pages of a sorted list share one order.
    pub async fn page_of_trials(&self, study: &str, query: &TrialQuery) -> Result<Vec<Trial>> {
        let mut snapshot = self.pool.begin().await?;
        let study = studies::named(&mut snapshot, study).await?;
        let page = if query.offset == 0 || query.order.field == Field::Number {
            numbers(&mut snapshot, &study, query).await?
        } else {
            let all = match self.orders.take(study.id, query) {
                Some(all) => all,
                None => {
                    numbers(&mut snapshot, &study, &TrialQuery { offset: 0, limit: u32::MAX, ..query.clone() }).await?
                }
            };
            let page = all.iter().copied().skip(query.offset as usize).take(query.limit as usize).collect();
            self.orders.keep(study.id, query.clone(), all);
            page
        };
        Ok(trials::numbered(&mut snapshot, study.id, &study.spec.space, &page).await?)
    }
}

async fn count(connection: &mut SqliteConnection, study: &StoredStudy, query: &TrialQuery) -> Result<u32> {
    if query.states.is_empty() && query.conditions.is_empty() {
        return Ok(study.status.tally.trials);
    }
    Ok(Sql::select("count(*)", study, query).text.build_query_scalar().fetch_one(connection).await?)
}

/// Only the numbers are sorted. Whole rows would spill to disk.
async fn numbers(connection: &mut SqliteConnection, study: &StoredStudy, query: &TrialQuery) -> Result<Vec<u32>> {
    let mut sql = Sql::select("number", study, query);
    sql.text.push(" ORDER BY ");
    if query.order.field == Field::Score && !study.ranks_by_score_alone() {
        sql.text.push(ranking::standing_first(&study.spec));
    }
    sql.field(&query.order.field);
    sql.text.push(if query.order.descending { " DESC" } else { "" });
    if query.order.field != Field::Number {
        sql.text.push(" NULLS LAST, number");
    }
    sql.text.push(" LIMIT ").push_bind(query.limit).push(" OFFSET ").push_bind(query.offset);
    Ok(sql.text.build_query_scalar().fetch_all(connection).await?)
}

/// The value null of a parameter, as opposed to no value. A blob equals no number or text, and sorts after both.
const NULL: &str = "x''";

struct Sql<'a> {
    text: QueryBuilder<Sqlite>,
    space: &'a Space,
}

impl<'a> Sql<'a> {
    fn select(columns: &'static str, study: &'a StoredStudy, query: &TrialQuery) -> Self {
        let mut sql = Self { text: QueryBuilder::new("SELECT "), space: &study.spec.space };
        sql.text.push(columns).push(" FROM trials WHERE study = ").push_bind(study.id);
        if !query.states.is_empty() {
            sql.text.push(" AND state");
            sql.is_among(json!(query.states));
        }
        query.conditions.iter().for_each(|condition| sql.and(condition));
        sql
    }

    fn and(&mut self, Condition { field, comparison, value }: &Condition) {
        self.text.push(" AND ");
        self.field(field);
        self.text.push(comparison.sign());
        match (field, value) {
            (Field::Parameter(_), value) => self.json(value),
            (_, Value::Text(text)) => drop(self.text.push_bind(text.clone())),
            (_, number) => drop(self.text.push_bind(number.as_f64())),
        }
        // A choice may mix numbers and text, and to SQLite any text is above any number.
        if let Field::Parameter(name) = field
            && comparison.is_by_size()
            && self.space.get(name).is_some_and(|it| matches!(it.domain, Domain::Choice { .. } | Domain::Fixed { .. }))
        {
            self.text.push(" AND ");
            self.field(field);
            self.text.push(" < ''");
        }
    }

    fn field(&mut self, field: &Field) {
        let column = match field {
            Field::Number => "number",
            Field::State => "state",
            Field::Score => "score",
            Field::Stddev => "stddev",
            Field::Parameter(name) => return self.parameter(name, &requirements(self.space, name)),
        };
        self.text.push(column);
    }

    /// A parameter's value. A row from before it was added has its default, if it meets the `requirements`.
    fn parameter(&mut self, name: &str, requirements: &BTreeMap<&str, Vec<&Value>>) {
        let path = format!("$.{}", json!(name));
        self.text.push("coalesce(params ->> ").push_bind(path.clone()).push(", ");
        if self.space.get(name).is_some_and(|parameter| parameter.domain.listed().contains(&Value::Null)) {
            self.text
                .push("CASE json_type(params, ")
                .push_bind(path)
                .push(format_args!(") WHEN 'null' THEN {NULL} END, "));
        }
        match self.space.get(name).and_then(|parameter| parameter.default.as_ref()) {
            None => drop(self.text.push("NULL")),
            Some(default) if requirements.is_empty() => self.json(default),
            Some(default) => {
                self.text.push("CASE");
                for (ancestor, values) in requirements {
                    self.text.push(" WHEN (");
                    self.parameter(ancestor, &BTreeMap::new());
                    self.is_among(json!(values));
                    self.text.push(") IS NOT TRUE THEN NULL");
                }
                self.text.push(" ELSE ");
                self.json(default);
                self.text.push(" END");
            }
        }
        self.text.push(")");
    }

    /// A value as SQLite reads it from JSON, which for a float may differ from Rust's reading in the last bit.
    fn json(&mut self, value: &Value) {
        self.text.push("coalesce(").push_bind(json!(value).to_string()).push(format_args!(" ->> '$', {NULL})"));
    }

    fn is_among(&mut self, values: serde_json::Value) {
        self.text
            .push(format_args!(" IN (SELECT coalesce(value, {NULL}) FROM json_each("))
            .push_bind(values.to_string())
            .push("))");
    }
}

/// The values that each ancestor of a parameter must have for it to be active.
fn requirements<'a>(space: &'a Space, name: &str) -> BTreeMap<&'a str, Vec<&'a Value>> {
    let mut required: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
    let mut unvisited = Vec::from_iter(space.get(name));
    while let Some(parameter) = unvisited.pop() {
        for (parent, values) in &parameter.when {
            let allowed = required.entry(parent).or_insert_with(|| {
                unvisited.extend(space.get(parent));
                values.iter().collect()
            });
            allowed.retain(|value| values.contains(value));
        }
    }
    required
}
