//! A configuration in TOML.

use toml_edit::{DocumentMut, Item};

use super::tree::{Shape, Tree};
use crate::Value;

pub(super) struct Toml(DocumentMut);

impl Toml {
    pub fn parse(text: &str) -> Result<Self, String> {
        text.parse().map(Self).map_err(|error| format!("it is not valid TOML: {}", error.to_string().trim_end()))
    }
}

impl Tree for Toml {
    fn shape(&self, path: &[String]) -> Shape {
        let item = path.iter().try_fold(self.0.as_item(), |item, key| match index(item, key) {
            Some(index) => item.get(index),
            None => item.get(key),
        });
        match (item.and_then(Item::as_table_like), item.and_then(length)) {
            (Some(table), _) => Shape::Map(table.iter().map(|(key, _)| key.to_owned()).collect()),
            (None, length) => length.map_or(Shape::Scalar, Shape::List),
        }
    }

    /// TOML has no null, so a key that is null is left out.
    fn set(&mut self, path: &[String], value: &Value) -> Result<(), String> {
        let Some((last, parents)) = path.split_last() else { return Ok(()) };
        let parent = parents.iter().try_fold(self.0.as_item_mut(), |item, key| child(item, key))?;
        if *value == Value::Null && (parent.is_none() || parent.is_table_like()) {
            parent.as_table_like_mut().map(|table| table.remove(last));
            return Ok(());
        }
        // `[[layers]]` can hold only tables, and no other kind of value.
        if parent.is_array_of_tables() {
            parent.make_value();
        }
        *child(parent, last)? = Item::Value(convert(value)?);
        Ok(())
    }

    fn text(&self) -> String {
        self.0.to_string()
    }
}

fn length(item: &Item) -> Option<usize> {
    item.as_array().map(|items| items.len()).or_else(|| item.as_array_of_tables().map(|tables| tables.len()))
}

fn index(item: &Item, key: &str) -> Option<usize> {
    length(item).and(key.parse().ok())
}

fn child<'a>(item: &'a mut Item, key: &str) -> Result<&'a mut Item, String> {
    let child = match index(item, key) {
        Some(index) => item.get_mut(index),
        None => item.get_mut(key),
    };
    child.ok_or_else(|| format!("there is no place for `{key}`"))
}

fn convert(value: &Value) -> Result<toml_edit::Value, String> {
    Ok(match value {
        Value::Bool(flag) => (*flag).into(),
        Value::Int(int) => (*int).into(),
        Value::Float(float) => (*float).into(),
        Value::Text(text) => text.into(),
        Value::Null => return Err("TOML has no null to put in a list".to_owned()),
        Value::List(items) => items.iter().map(convert).collect::<Result<_, _>>()?,
        Value::Map(entries) => {
            let present = entries.iter().filter(|(_, item)| **item != Value::Null);
            present.map(|(key, item)| Ok((key, convert(item)?))).collect::<Result<_, String>>()?
        }
    })
}
