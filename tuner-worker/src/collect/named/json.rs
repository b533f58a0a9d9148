//! The reports in JSON that was not written for a tuner.

use serde_json::{Deserializer, Map, Value as Json};
use tuner_core::quote_non_finite;

use crate::collect::collector::Findings;
use crate::collect::record::{Form, Record, Wanted, excerpt};
use crate::collect::text::number;

/// Reads any number of values. Each is a report, a list of reports, an object with such a list as in Transformers'
/// `trainer_state.json`, or an object of curves as in Keras's `history`.
pub fn rows(text: &str, wanted: &Wanted, findings: &mut Findings) -> Result<Vec<Record>, String> {
    let mut records = Vec::new();
    for value in Deserializer::from_str(&quote_non_finite(text)).into_iter::<Json>() {
        for row in split(value.map_err(|error| format!("is no JSON: {error}"))?) {
            let mut record = Record { form: Form::Named, line: excerpt(&row.to_string()), ..Record::default() };
            add("", &row, &mut record, wanted, findings);
            records.push(record);
        }
    }
    Ok(records)
}

fn split(value: Json) -> Vec<Json> {
    let mut object = match value {
        Json::Array(rows) => return rows,
        Json::Object(object) => object,
        _ => return Vec::new(),
    };
    let longest = |object: &Map<String, Json>, is_item: fn(&Json) -> bool| {
        let lists = object.iter().filter_map(|(name, value)| Some((name, value.as_array()?)));
        let lists = lists.filter(|(_, items)| items.first().is_some_and(is_item));
        lists.map(|(name, items)| (items.len(), name.clone())).max()
    };
    if let Some((_, name)) = longest(&object, Json::is_object) {
        return object.remove(&name).map(split).unwrap_or_default();
    }
    match longest(&object, Json::is_number) {
        Some((length, _)) if object.values().all(Json::is_array) => (0..length)
            .map(|index| {
                let cells = object.iter().filter_map(|(name, curve)| Some((name.clone(), curve.get(index)?.clone())));
                // A curve that is named `epoch` replaces this one.
                [("epoch".to_owned(), Json::from(index + 1))].into_iter().chain(cells).collect()
            })
            .collect(),
        _ => vec![Json::Object(object)],
    }
}

/// A nested name is joined by slashes, as in `val/loss`.
fn add(name: &str, value: &Json, record: &mut Record, wanted: &Wanted, findings: &mut Findings) {
    match (value, value.as_f64().or_else(|| number::whole_text(value.as_str()?))) {
        (Json::Object(object), _) => {
            for (key, value) in object {
                add(
                    &if name.is_empty() { key.clone() } else { format!("{name}/{key}") },
                    value,
                    record,
                    wanted,
                    findings,
                );
            }
        }
        (_, Some(number)) if !name.is_empty() => record.add(name, number, wanted),
        _ if name == wanted.objective && !value.is_null() => {
            findings.sightings.suspects.unreadable.get_or_insert_with(|| record.line.clone());
        }
        _ => {}
    }
}
