//! What a query's parameters can be.

use rusqlite::ToSql;
use rusqlite::types::ToSqlOutput;
use serde::Serialize;
use sqlx::Arguments;
use sqlx::error::BoxDynError;
use sqlx::postgres::PgArguments;

use super::dialect::escape;

/// A parameter. A NULL has a type too, since PostgreSQL prepares a statement for the types of its first run.
#[derive(Debug, Clone)]
pub enum Value {
    Integer(Option<i64>),
    Real(Option<f64>),
    Text(Option<String>),
    Blob(Option<Vec<u8>>),
    /// The two lists are for `json_each`.
    Integers(Vec<i64>),
    Texts(Vec<String>),
}

/// Something that is stored as JSON text.
#[derive(Debug)]
pub struct Json<T>(pub T);

impl ToSql for Value {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let list = match self {
            Self::Integer(value) => return value.to_sql(),
            Self::Real(value) => return value.to_sql(),
            Self::Text(value) => return value.to_sql(),
            Self::Blob(value) => return value.to_sql(),
            Self::Integers(list) => serde_json::to_string(list),
            Self::Texts(list) => serde_json::to_string(list),
        };
        list.map(ToSqlOutput::from).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }
}

impl Value {
    pub(super) fn add_for_postgres(self, arguments: &mut PgArguments) -> Result<(), BoxDynError> {
        match self {
            Self::Integer(value) => arguments.add(value),
            // As SQLite does.
            Self::Real(value) => arguments.add(value.filter(|value| !value.is_nan())),
            Self::Text(value) => arguments.add(value.map(escape)),
            Self::Blob(value) => arguments.add(value),
            Self::Integers(list) => arguments.add(list),
            Self::Texts(list) => arguments.add(Vec::from_iter(list.into_iter().map(escape))),
        }
    }
}

/// Converts each type, and an option of it.
macro_rules! values {
    ($($type:ty => $variant:ident($convert:expr),)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Some(value).into()
            }
        }

        impl From<Option<$type>> for Value {
            fn from(value: Option<$type>) -> Self {
                Self::$variant(value.map($convert))
            }
        }
    )*};
}

values! {
    bool => Integer(i64::from),
    u32 => Integer(i64::from),
    i64 => Integer(i64::from),
    f64 => Real(f64::from),
    &str => Text(String::from),
    &String => Text(String::from),
    String => Text(String::from),
    &[u8] => Blob(Vec::from),
}

impl<T: Serialize> From<Json<T>> for Value {
    fn from(json: Json<T>) -> Self {
        Some(json).into()
    }
}

impl<T: Serialize> From<Option<Json<T>>> for Value {
    fn from(json: Option<Json<T>>) -> Self {
        // Only a map whose keys are not text could fail, and none is stored.
        Self::Text(json.and_then(|json| serde_json::to_string(&json.0).ok()))
    }
}

impl From<&[u32]> for Value {
    fn from(list: &[u32]) -> Self {
        Self::Integers(list.iter().copied().map(i64::from).collect())
    }
}

impl Value {
    pub fn texts(list: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::Texts(list.into_iter().map(|text| text.to_string()).collect())
    }
}
