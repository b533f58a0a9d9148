//! Reading the rows of an answer.

use std::borrow::Cow;

use rusqlite::types::ValueRef as SqliteValueRef;
use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgRow, PgTypeInfo, PgValueRef};
use sqlx::{ColumnIndex, Postgres, Result, Row as _, Type, ValueRef};

use super::dialect::unescape;
use super::{Json, sqlite};

type Decoded<T> = std::result::Result<T, BoxDynError>;

pub enum Row {
    Sqlite(sqlite::Row),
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

/// A column's name or its position.
pub trait Column: ColumnIndex<PgRow> + Copy + std::fmt::Display {
    fn position(self, names: &[String]) -> Option<usize>;
}

impl Column for usize {
    fn position(self, _: &[String]) -> Option<usize> {
        Some(self)
    }
}

impl Column for &str {
    fn position(self, names: &[String]) -> Option<usize> {
        names.iter().rposition(|name| name == self)
    }
}

impl Row {
    pub fn get<'a, T: Decode<'a>>(&'a self, column: impl Column) -> Result<T> {
        let cell = match self {
            Self::Sqlite(row) => {
                let value = column.position(&row.names).and_then(|position| row.get(position));
                sqlite_cell(value.ok_or_else(|| sqlx::Error::ColumnNotFound(column.to_string()))?)
            }
            Self::Postgres(row) => postgres_cell(row.try_get_raw(column)?),
        };
        cell.and_then(T::decode).map_err(|source| sqlx::Error::ColumnDecode { index: format!("{column:?}"), source })
    }
}

fn sqlite_cell(value: SqliteValueRef<'_>) -> Decoded<Cell<'_>> {
    Ok(match value {
        SqliteValueRef::Null => Cell::Null,
        SqliteValueRef::Integer(value) => Cell::Integer(value),
        SqliteValueRef::Real(value) => Cell::Real(value),
        SqliteValueRef::Text(text) => Cell::Text(str::from_utf8(text)?.into()),
        SqliteValueRef::Blob(bytes) => Cell::Blob(bytes),
    })
}

fn is<T: Type<Postgres> + ?Sized>(kind: &PgTypeInfo) -> bool {
    T::compatible(kind)
}

fn decode<'a, T: sqlx::Decode<'a, Postgres>>(value: PgValueRef<'a>) -> Decoded<T> {
    T::decode(value)
}

fn postgres_cell(value: PgValueRef<'_>) -> Decoded<Cell<'_>> {
    Ok(match value.type_info().into_owned() {
        _ if value.is_null() => Cell::Null,
        kind if is::<i64>(&kind) => Cell::Integer(decode(value)?),
        kind if is::<f64>(&kind) => Cell::Real(decode(value)?),
        kind if is::<str>(&kind) => Cell::Text(unescape(decode(value)?)),
        kind if is::<bool>(&kind) => Cell::Integer(decode::<bool>(value)?.into()),
        kind if is::<i32>(&kind) => Cell::Integer(decode::<i32>(value)?.into()),
        kind if is::<[u8]>(&kind) => Cell::Blob(decode(value)?),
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
