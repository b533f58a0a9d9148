//! What a table may well mean other than it is read.
//!
//! A doubt never changes the reading, which must stay the same for a stored study and for every worker. It names
//! the key of `train.data` that does.

mod header;
mod quantity;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde_json::json;
use tuner_core::hint::{self, quoted};
use tuner_core::spec::{Data, Missing};

use self::quantity::Sign;
use super::feature::Feature;
use super::header::WITHOUT_HEADER;
use super::inputs::{Fitted, Inputs};
use super::schema::InputSchema;
use super::summary::{Doubt, Kind};
use super::table::Table;
use super::target::{Target, number_class};
use super::{dates, sentinel};

/// Fewer distinct dates may as well be labels, such as versions.
const FEWEST_DATES: usize = 10;

/// It may also be the cause of an error in reading the table.
pub(super) fn about_header(table: &Table, data: &Data) -> Option<Doubt> {
    let line = table.layout.header_line.filter(|_| data.header.is_none())?;
    let message = format!(
        "line {line} is taken for the header, but looks like a row of data; {WITHOUT_HEADER}, \
         or to `true` if these are the names"
    );
    header::is_data(table).then_some(Doubt { key: "header", message, suggestion: None })
}

/// A table as it was read.
pub(super) struct Reading<'a> {
    pub table: &'a Table,
    pub data: &'a Data,
    pub target_name: &'a str,
    pub target: &'a Target,
    pub fitted: &'a Fitted,
}

impl Reading<'_> {
    pub fn doubts(&self) -> Vec<Doubt> {
        // Without a header, the others would speak of columns that have no such names.
        if let Some(doubt) = about_header(self.table, self.data) {
            return vec![doubt];
        }
        self.sentinels().into_iter().chain(self.quantity()).chain(self.dates()).collect()
    }

    fn quantity(&self) -> Option<Doubt> {
        let Target::Classes { names, labels } = self.target else { return None };
        let values: Vec<f64> = names.iter().map(|name| name.as_f64()).collect::<Option<_>>()?;
        if self.data.task.is_some() || self.data.shape.is_some() {
            return None;
        }
        let sign = quantity::sign(self.target_name, &values, labels, self.fitted)?;
        let message = format!(
            "the target {} is taken for {} classes, but looks like a quantity: {sign}; \
             set `train.data.task` to `regression`, or to `classification` if the numbers are labels",
            quoted(self.target_name),
            values.len()
        );
        Some(Doubt { key: "task", message, suggestion: (sign != Sign::Many).then(|| "regression".into()) })
    }

    fn sentinels(&self) -> Option<Doubt> {
        let target = self.target.numbers();
        let mut columns = Vec::from_iter(target.as_deref().map(|values| (self.target_name, values)));
        if let (Inputs::Columns(features), InputSchema::Columns(inputs)) = (&self.fitted.inputs, &self.fitted.schema) {
            columns.extend(features.iter().zip(inputs).filter_map(|(feature, input)| match feature {
                Feature::Number { values, .. } if input.date.is_none() => Some((input.name.as_str(), &values[..])),
                _ => None,
            }));
        }
        let open = columns.iter().filter(|(name, _)| !self.has_settled_marks(name));
        let found = open.map(|(name, values)| (*name, sentinel::find(values))).filter(|(_, marks)| !marks.is_empty());
        let found: BTreeMap<_, _> = found.collect();
        let mut marks: Vec<f64> = found.values().flatten().copied().collect();
        marks.sort_by(f64::total_cmp);
        marks.dedup();

        let is_measured = |mark: &f64| {
            let is_marked = |name: &str| found.get(name).is_some_and(|marks| marks.contains(mark));
            columns.iter().any(|(name, values)| !is_marked(name) && values.contains(mark))
        };
        let list = |marks: &[f64]| json!(Vec::from_iter(marks.iter().copied().map(number_class)));
        let suggestion = match found.len() {
            0 => return None,
            2.. if !marks.iter().any(is_measured) => list(&marks),
            _ => found.iter().map(|(name, marks)| (*name, list(marks))).collect(),
        };
        let message = format!(
            "{} in {} lies apart from the other numbers, like a mark for a missing value; \
             put `{}` in `train.data.missing`, or `[]` if these are measurements",
            hint::list(marks.iter().map(f64::to_string)),
            hint::list(found.keys()),
            suggestion.to_string().replace("\":", "\": ")
        );
        Some(Doubt { key: "missing", message, suggestion: Some(suggestion) })
    }

    fn has_settled_marks(&self, name: &str) -> bool {
        match &self.data.missing {
            None => false,
            Some(Missing::Everywhere(marks)) => marks.is_empty(),
            Some(Missing::ByColumn(columns)) => self.is_among(name, columns.keys()),
        }
    }

    fn is_among<'a>(&self, name: &str, listed: impl IntoIterator<Item = &'a String>) -> bool {
        listed.into_iter().any(|other| self.table.column(other) == self.table.column(name))
    }

    fn dates(&self) -> impl Iterator<Item = Doubt> {
        let text = self.fitted.summaries.iter().filter(|column| column.is_text());
        text.filter(|column| !self.is_among(&column.name, &self.data.categorical)).filter_map(|summary| {
            let (table, name) = (self.table, &summary.name);
            let column = table.column(name)?;
            let are_many = matches!(summary.kind, Kind::Text { values: FEWEST_DATES.. });
            if !dates::are_dates(table, column) {
                return (are_many && dates::may_be_dates(table, column)).then(|| unknown_spelling(name));
            }
            let format = dates::format_of(table, column).and_then(|it| dates::read(table, column, it).map(|_| it));
            let mend = match &format {
                Ok(_) => "list it in `train.data.dates` to read it as a time, or in `train.data.categorical`",
                Err(problem) => problem,
            };
            let message =
                format!("column {} holds dates, which as text tell nothing about any other day; {mend}", quoted(name));
            let suggestion = format.ok().filter(|_| are_many).map(|format| json!({name: format}));
            Some(Doubt { key: "dates", message, suggestion })
        })
    }
}

fn unknown_spelling(name: &str) -> Doubt {
    let message = format!(
        "column {} may hold dates, which as text tell nothing about any other day; give it its `strftime` format in \
         `train.data.dates`, as in `{{{name}: \"%Y_%m_%d\"}}`, or list it in `train.data.categorical`",
        quoted(name)
    );
    Doubt { key: "dates", message, suggestion: None }
}
