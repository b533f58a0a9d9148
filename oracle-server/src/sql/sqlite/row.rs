//! A row that outlives its statement.

use std::ops::Range;
use std::sync::Arc;

use rusqlite::types::ValueRef;

pub struct Row {
    pub names: Arc<[String]>,
    cells: Vec<Stored>,
    /// Of all its texts and blobs, which spares each an allocation.
    bytes: Vec<u8>,
}

enum Stored {
    Plain(ValueRef<'static>),
    Text(Range<usize>),
    Blob(Range<usize>),
}

impl Row {
    pub(super) fn copy_of(row: &rusqlite::Row, names: Arc<[String]>) -> rusqlite::Result<Self> {
        let (mut cells, mut bytes) = (Vec::with_capacity(names.len()), Vec::new());
        let mut keep = |content: &[u8]| {
            bytes.extend_from_slice(content);
            bytes.len() - content.len()..bytes.len()
        };
        for position in 0..names.len() {
            cells.push(match row.get_ref(position)? {
                ValueRef::Null => Stored::Plain(ValueRef::Null),
                ValueRef::Integer(value) => Stored::Plain(ValueRef::Integer(value)),
                ValueRef::Real(value) => Stored::Plain(ValueRef::Real(value)),
                ValueRef::Text(text) => Stored::Text(keep(text)),
                ValueRef::Blob(blob) => Stored::Blob(keep(blob)),
            });
        }
        Ok(Self { names, cells, bytes })
    }

    pub fn get(&self, position: usize) -> Option<ValueRef<'_>> {
        Some(match self.cells.get(position)? {
            Stored::Plain(value) => *value,
            Stored::Text(range) => ValueRef::Text(&self.bytes[range.clone()]),
            Stored::Blob(range) => ValueRef::Blob(&self.bytes[range.clone()]),
        })
    }
}
