//! What every format of configuration offers.

use crate::Value;

/// What stands at one place of a file.
pub(super) enum Shape {
    /// Null counts as a map without keys.
    Map(Vec<String>),
    List(usize),
    Scalar,
}

impl Shape {
    pub fn keys(&self) -> Vec<String> {
        match self {
            Self::Map(keys) => keys.clone(),
            Self::List(count) => (0..*count).map(|index| index.to_string()).collect(),
            Self::Scalar => Vec::new(),
        }
    }
}

/// A parsed file. A path is the keys and list indices that lead to a place in it.
pub(super) trait Tree {
    fn shape(&self, path: &[String]) -> Shape;
    /// Makes any maps that are missing on the way.
    fn set(&mut self, path: &[String], value: &Value) -> Result<(), String>;
    fn text(&self) -> String;
}
