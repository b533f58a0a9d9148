//! One setting as it is typed into a form, read as a study file would have it.

use std::time::Duration;

use super::Document;
use super::field::{Field, Result};
use crate::Value;

fn read<T>(text: &str, read: impl FnOnce(&Field<'_>) -> Result<T>) -> Result<T> {
    let document = Document::from_yaml(text).map_err(|error| error.on_line(None))?;
    read(&Field::root(document.values(), document.written()))
}

pub fn duration(text: &str) -> Result<Duration> {
    read(text, |field| field.duration())
}

/// A list, with or without its brackets.
pub fn values(text: &str) -> Result<Vec<Value>> {
    let list = if text.starts_with('[') { text.to_owned() } else { format!("[{text}]") };
    read(&list, |field| Ok(if let Value::List(values) = field.value()? { values } else { Vec::new() }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_takes_what_a_file_does() {
        for text in ["30M", "30 min", "1800", "00:30:00", "0.5H"] {
            assert_eq!(duration(text), Ok(Duration::from_secs(1800)), "{text}");
        }
        for text in ["no, 007, 1e-3", "[no, 007, 0.001]", r#"["no", "007", 1e-3]"#] {
            assert_eq!(values(text), Ok(vec!["no".into(), "007".into(), Value::Float(0.001)]), "{text}");
        }
        assert!(duration("soon").is_err() && values("[a], [b").is_err());
    }
}
