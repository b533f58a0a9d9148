//! Reading the rows of an answer.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgRow, PgValueRef};
use sqlx::sqlite::{SqliteRow, SqliteValueRef};
use sqlx::{ColumnIndex, Database, Postgres, Result, Row as _, Sqlite, Type, ValueRef};

use super::Json;
use super::dialect::unescape;

type Decoded<T> = std::result::Result<T, BoxDynError>;

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

/// One value of a row. A truth value is an integer.
#[derive(Debug)]
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Blob(&'a [u8]),
}

impl Row {
    /// A column, by its name or its position.
    pub fn get<'a, T: Decode<'a>>(
        &'a self,
        column: impl ColumnIndex<SqliteRow> + ColumnIndex<PgRow> + Copy,
    ) -> Result<T> {
        let cell = match self {
            Self::Sqlite(row) => sqlite_cell(row.try_get_raw(column)?),
            Self::Postgres(row) => postgres_cell(row.try_get_raw(column)?),
        };
        cell.and_then(T::decode).map_err(|source| sqlx::Error::ColumnDecode { index: format!("{column:?}"), source })
    }
}

fn is<T: Type<DB> + ?Sized, DB: Database>(kind: &DB::TypeInfo) -> bool {
    T::compatible(kind)
}

fn decode<'a, T: sqlx::Decode<'a, DB>, DB: Database>(value: DB::ValueRef<'a>) -> Decoded<T> {
    T::decode(value)
}

fn sqlite_cell(value: SqliteValueRef<'_>) -> Decoded<Cell<'_>> {
    Ok(match value.type_info().into_owned() {
        _ if value.is_null() => Cell::Null,
        kind if is::<i64, Sqlite>(&kind) => Cell::Integer(decode::<_, Sqlite>(value)?),
        kind if is::<f64, Sqlite>(&kind) => Cell::Real(decode::<_, Sqlite>(value)?),
        kind if is::<str, Sqlite>(&kind) => Cell::Text(decode::<&str, Sqlite>(value)?.into()),
        _ => Cell::Blob(decode::<_, Sqlite>(value)?),
    })
}

fn postgres_cell(value: PgValueRef<'_>) -> Decoded<Cell<'_>> {
    Ok(match value.type_info().into_owned() {
        _ if value.is_null() => Cell::Null,
        kind if is::<i64, Postgres>(&kind) => Cell::Integer(decode::<_, Postgres>(value)?),
        kind if is::<f64, Postgres>(&kind) => Cell::Real(decode::<_, Postgres>(value)?),
        kind if is::<str, Postgres>(&kind) => Cell::Text(unescape(decode::<_, Postgres>(value)?)),
        kind if is::<bool, Postgres>(&kind) => Cell::Integer(decode::<bool, Postgres>(value)?.into()),
        kind if is::<i32, Postgres>(&kind) => Cell::Integer(decode::<i32, Postgres>(value)?.into()),
        kind if is::<[u8], Postgres>(&kind) => Cell::Blob(decode::<_, Postgres>(value)?),
        kind => return Err(format!("expected a type that SQLite has too, found {kind}").into()),
    })
}

/// What a cell can be read as.
pub trait Decode<'a>: Sized {
    fn decode(cell: Cell<'a>) -> Decoded<Self>;
}

impl Cell<'_> {
    fn unexpected<T>(&self, expected: &str) -> Decoded<T> {
        let found = match self {
            Self::Null => "NULL",
            Self::Integer(_) => "an integer",
            Self::Real(_) => "a float",
            Self::Text(_) => "text",
            Self::Blob(_) => "bytes",
        };
        Err(format!("expected {expected}, found {found}").into())
    }
}

/// Makes each type readable from one kind of cell, and from a row that has only that cell.
macro_rules! decodable {
    ($($type:ty: $expected:literal, $kind:pat => $value:expr;)*) => {$(
        impl Decode<'_> for $type {
            fn decode(cell: Cell<'_>) -> Decoded<Self> {
                match cell {
                    $kind => Ok($value),
                    other => other.unexpected($expected),
                }
            }
        }

        impl FromRow for $type {
            fn from_row(row: Row) -> Result<Self> {
                row.get(0)
            }
        }
    )*};
}

decodable! {
    bool: "an integer", Cell::Integer(value) => value != 0;
    u32: "an integer", Cell::Integer(value) => value.try_into()?;
    u64: "an integer", Cell::Integer(value) => value.try_into()?;
    i64: "an integer", Cell::Integer(value) => value;
    f64: "a float", Cell::Real(value) => value;
    String: "text", Cell::Text(text) => text.into_owned();
    Vec<u8>: "bytes", Cell::Blob(bytes) => bytes.to_vec();
}

impl<'a> Decode<'a> for Cell<'a> {
    fn decode(cell: Self) -> Decoded<Self> {
        Ok(cell)
    }
}

impl<'a> Decode<'a> for Cow<'a, str> {
    fn decode(cell: Cell<'a>) -> Decoded<Self> {
        if let Cell::Text(text) = cell { Ok(text) } else { cell.unexpected("text") }
    }
}

impl<T: DeserializeOwned> Decode<'_> for Json<T> {
    fn decode(cell: Cell<'_>) -> Decoded<Self> {
        Ok(Self(serde_json::from_str(&Cow::decode(cell)?)?))
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    fn decode(cell: Cell<'a>) -> Decoded<Self> {
        if matches!(cell, Cell::Null) { Ok(None) } else { T::decode(cell).map(Some) }
    }
}

/// What a whole row can be read as.
pub trait FromRow: Sized {
    fn from_row(row: Row) -> Result<Self>;
}

impl FromRow for Row {
    fn from_row(row: Self) -> Result<Self> {
        Ok(row)
    }
}

macro_rules! tuples {
    ($(($($type:ident $position:literal),*))*) => {$(
        impl<$($type: for<'a> Decode<'a>),*> FromRow for ($($type,)*) {
            fn from_row(row: Row) -> Result<Self> {
                Ok(($(row.get::<$type>($position)?,)*))
            }
        }
    )*};
}

tuples!((A 0) (A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4, F 5));
