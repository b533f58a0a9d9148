//! Filtering and sorting trials. Users' names and values reach SQL only as bound values.

use std::collections::BTreeMap;

use serde_json::json;
use tuner_core::query::{Condition, Field, TrialQuery};
use tuner_core::space::{Domain, Space};
use tuner_core::{Trial, Value};

use super::{Reader, StoredStudy, ranking, studies, trials};
use crate::error::Result;
use crate::sql::{self, Connection, Dialect, Json, Query};

/// A page of the trials that meet a query.
#[derive(Debug)]
pub struct Found {
    pub trials: Vec<Trial>,
    /// How many meet it, on all pages.
    pub total: u32,
}

impl Reader {
    pub async fn find_trials(&self, study: &str, query: &TrialQuery) -> Result<Found> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, study).await?;
        let total = count(&mut snapshot, &study, query).await?;
        let numbers = numbers(&mut snapshot, &study, query).await?;
        Ok(Found { trials: trials::numbered(&mut snapshot, study.id, &study.spec.space, &numbers).await?, total })
    }

    pub(crate) async fn count_trials(&self, study: &StoredStudy, query: &TrialQuery) -> Result<u32> {
        count(&mut self.pool.connection().await?, study, query).await
    }

    /// The numbers of the trials that meet a query.
    pub(crate) async fn find_numbers(&self, study: &StoredStudy, query: &TrialQuery) -> Result<Vec<u32>> {
        numbers(&mut self.pool.connection().await?, study, query).await
    }

    /// Those of some trials that meet a query's conditions.
    pub(crate) async fn meeting(&self, study: &StoredStudy, query: &TrialQuery, trials: &[u32]) -> Result<Vec<u32>> {
        let mut connection = self.pool.connection().await?;
        let mut sql = Sql::select("number", study, query, connection.dialect());
        sql.text.push(" AND number IN (SELECT value FROM json_each(").push_bind(trials).push("))");
        Ok(sql.text.all(&mut connection).await?)
    }

    /// As [`Self::find_trials`], without the cost of counting. Consecutive pages of a sorted list share one order.
    pub async fn page_of_trials(&self, study: &str, query: &TrialQuery) -> Result<Vec<Trial>> {
        let mut snapshot = self.pool.snapshot().await?;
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

async fn count(connection: &mut Connection, study: &StoredStudy, query: &TrialQuery) -> Result<u32> {
    if query.states.is_empty() && query.conditions.is_empty() {
        return Ok(study.status.tally.trials);
    }
    Ok(Sql::select("count(*)", study, query, connection.dialect()).text.one(connection).await?)
}

/// Only the numbers are sorted. Whole rows would spill to disk.
async fn numbers(connection: &mut Connection, study: &StoredStudy, query: &TrialQuery) -> Result<Vec<u32>> {
    let mut sql = Sql::select("number", study, query, connection.dialect());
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
    Ok(sql.text.all(connection).await?)
}

/// To SQLite, the value null of a parameter, as opposed to no value. A blob equals no number or text, and sorts after
/// both.
const NULL: &str = "x''";

struct Sql<'a> {
    text: Query,
    space: &'a Space,
    dialect: Dialect,
}

impl<'a> Sql<'a> {
    fn select(columns: &'static str, study: &'a StoredStudy, query: &TrialQuery, dialect: Dialect) -> Self {
        let mut sql = Self { text: sql::query("SELECT "), space: &study.spec.space, dialect };
        sql.text.push(columns).push(" FROM trials WHERE study = ").push_bind(study.id);
        if !query.states.is_empty() {
            let states = sql::Value::texts(&query.states);
            sql.text.push(" AND state IN (SELECT value FROM json_each(").push_bind(states).push("))");
        }
        query.conditions.iter().for_each(|condition| sql.and(condition));
        sql
    }

    fn and(&mut self, Condition { field, comparison, value }: &Condition) {
        self.text.push(" AND ");
        self.field(field);
        self.text.push(format!(" {} ", comparison.sign()));
        match (field, value) {
            (Field::Parameter(_), value) => self.json(value),
            (Field::State, state) => drop(self.text.push_bind(state.to_string())),
            // PostgreSQL would not seek by a float among integers. It keeps a statement's types, so the text must differ.
            (Field::Number, Value::Int(number)) => drop(self.text.push("0 + ").push_bind(*number)),
            (_, number) => drop(self.text.push_bind(number.as_f64())),
        }
        // A choice may mix numbers and text, and any text is above any number.
        if let Field::Parameter(name) = field
            && comparison.is_by_size()
            && self.space.get(name).is_some_and(|it| matches!(it.domain, Domain::Choice { .. } | Domain::Fixed { .. }))
        {
            self.text.push(" AND ");
            self.field(field);
            self.text.push(" < ");
            self.json(&"".into());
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
        self.text.push("coalesce(");
        self.stored(name);
        self.text.push(", ");
        match self.space.get(name).and_then(|parameter| parameter.default.as_ref()) {
            None => drop(self.text.push("NULL")),
            Some(default) if requirements.is_empty() => self.json(default),
            Some(default) => {
                self.text.push("CASE");
                for (ancestor, values) in requirements {
                    self.text.push(" WHEN (");
                    self.parameter(ancestor, &BTreeMap::new());
                    self.text.push(" IN (NULL");
                    for value in values {
                        self.text.push(", ");
                        self.json(value);
                    }
                    self.text.push(")) IS NOT TRUE THEN NULL");
                }
                self.text.push(" ELSE ");
                self.json(default);
                self.text.push(" END");
            }
        }
        self.text.push(")");
    }

    /// The expressions of which the first that is not NULL is a parameter's stored value.
    fn stored(&mut self, name: &str) {
        if self.dialect == Dialect::Postgres {
            self.text.push("ordered(parsed(params) -> ").push_bind(name).push(")");
            return;
        }
        let path = format!("$.{}", json!(name));
        self.text.push("params ->> ").push_bind(&path);
        if self.space.get(name).is_some_and(|parameter| parameter.domain.listed().contains(&Value::Null)) {
            self.text.push(", CASE json_type(params, ").push_bind(path).push(format!(") WHEN 'null' THEN {NULL} END"));
        }
    }

    /// A value as the database reads it from JSON, which for a float may differ from Rust's reading in the last bit.
    fn json(&mut self, value: &Value) {
        match self.dialect {
            Dialect::Sqlite => self.text.push("coalesce(").push_bind(Json(value)).push(format!(" ->> '$', {NULL})")),
            Dialect::Postgres => self.text.push("ordered(parsed(").push_bind(Json(value)).push("))"),
        };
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
