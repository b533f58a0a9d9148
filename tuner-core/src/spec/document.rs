//! YAML, JSON and TOML text as one tree, which remembers the line of every key.

use std::collections::HashMap;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::Value as Json;
use serde_saphyr::{NonFiniteFloatPolicy, Spanned};
use toml::de::DeValue;

use super::{SpecError, StudySpec, json};
use crate::limits;

/// The text of a study file, parsed but not yet understood.
#[derive(Debug, Default)]
pub struct Document {
    root: Json,
    lines: HashMap<Vec<String>, u64>,
}

impl Document {
    /// Parses YAML or JSON.
    pub fn from_yaml(text: &str) -> Result<Self, SpecError> {
        check_size(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let yaml = Self::from_yaml_alone(text);
        match json::parse(text) {
            // YAML forbids a few characters that JSON allows, and then only the lines are lost.
            Some(root) => Ok(Self { root, lines: yaml.unwrap_or_default().lines }),
            None => yaml,
        }
    }

    fn from_yaml_alone(text: &str) -> Result<Self, SpecError> {
        let options = serde_saphyr::options! {
            // Otherwise a choice `no` would become `false`.
            strict_booleans: true,
            // As text, `.inf` is refused by the key that wants a number, which the error can then name.
            non_finite_float_policy: NonFiniteFloatPolicy::AsString,
            with_snippet: false,
        };
        let root = serde_saphyr::from_str_with_options(text, options).map_err(|error| {
            let problem = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
            let line = error.location().map(|location| location.line());
            let problem = problem.rsplit_once(" at line ").map_or(problem.as_str(), |(problem, _)| problem);
            SpecError::syntax(line, format!("this is not valid YAML: {problem}"))
        })?;
        Ok(Self::from_node(root))
    }

    /// Parses TOML.
    pub fn from_toml(text: &str) -> Result<Self, SpecError> {
        check_size(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let breaks: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_at = |offset: usize| breaks.partition_point(|&end| end < offset) as u64 + 1;
        let root = toml::de::DeTable::parse(text).map_err(|error| {
            let line = error.span().map(|span| line_at(span.start));
            SpecError::syntax(line, format!("this is not valid TOML: {}", error.message()))
        })?;
        Ok(Self::from_node(Node::from_toml(&DeValue::Table(root.into_inner()), &line_at)))
    }

    /// The tree, for a file that is something other than a study.
    pub fn root(&self) -> &Json {
        &self.root
    }

    /// Reads and checks the study.
    pub fn spec(&self) -> Result<StudySpec, SpecError> {
        super::read::study(&self.root).map_err(|error| self.locate(error))
    }

    /// Adds the line of the error's key or, where that key is missing, of the nearest one above it.
    pub fn locate(&self, error: SpecError) -> SpecError {
        let path = error.path();
        let line = (1..=path.len()).rev().find_map(|depth| self.lines.get(&path[..depth]).copied());
        error.on_line(line)
    }

    fn from_node(node: Node) -> Self {
        let mut document = Self::default();
        document.root = document.absorb(node, &mut Vec::new());
        document
    }

    fn absorb(&mut self, node: Node, path: &mut Vec<String>) -> Json {
        let mut child = |key: String, line: u64, node: Node| {
            path.push(key);
            self.lines.insert(path.clone(), line);
            let json = self.absorb(node, path);
            path.pop();
            json
        };
        match node {
            Node::Scalar(json) => json,
            Node::List(items) => items
                .into_iter()
                .enumerate()
                .map(|(index, (line, node))| child(index.to_string(), line, node))
                .collect(),
            Node::Map(entries) => {
                entries.into_iter().map(|(key, line, node)| (key.clone(), child(key, line, node))).collect()
            }
        }
    }
}

pub(super) fn check_size(text: &str) -> Result<(), SpecError> {
    if text.len() > limits::SPEC_BYTES {
        let problem = format!("a study file may have {} bytes, and this one has more", limits::SPEC_BYTES);
        return Err(SpecError::syntax(None, problem));
    }
    Ok(())
}

/// A value whose children each carry their line.
enum Node {
    Scalar(Json),
    List(Vec<(u64, Node)>),
    Map(Vec<(String, u64, Node)>),
}

impl Node {
    /// JSON has no infinity, so a non-finite number becomes text, which no numeric key accepts.
    fn float(float: f64) -> Self {
        Self::Scalar(if float.is_finite() { float.into() } else { float.to_string().into() })
    }

    fn from_toml(value: &DeValue<'_>, line_at: &impl Fn(usize) -> u64) -> Self {
        match value {
            DeValue::String(text) => Self::Scalar(text.as_ref().into()),
            DeValue::Boolean(flag) => Self::Scalar((*flag).into()),
            DeValue::Datetime(time) => Self::Scalar(time.to_string().into()),
            DeValue::Float(float) => Self::float(float.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Integer(int) => Self::Scalar(
                i64::from_str_radix(int.as_str(), int.radix()).map_or_else(|_| int.as_str().into(), Json::from),
            ),
            DeValue::Array(items) => Self::List(
                items
                    .iter()
                    .map(|item| (line_at(item.span().start), Self::from_toml(item.get_ref(), line_at)))
                    .collect(),
            ),
            DeValue::Table(table) => Self::Map(
                table
                    .iter()
                    .map(|(key, item)| {
                        (key.get_ref().to_string(), line_at(key.span().start), Self::from_toml(item.get_ref(), line_at))
                    })
                    .collect(),
            ),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor)
    }
}

struct YamlVisitor;

impl<'de> de::Visitor<'de> for YamlVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, text, boolean, list or mapping")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Scalar(Json::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Scalar(flag.into()))
    }

    fn visit_i64<E>(self, int: i64) -> Result<Node, E> {
        Ok(Node::Scalar(int.into()))
    }

    fn visit_u64<E>(self, int: u64) -> Result<Node, E> {
        Ok(Node::Scalar(int.into()))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Node, E> {
        Ok(Node::float(float))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Scalar(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element::<Spanned<Node>>()? {
            items.push((item.referenced.line(), item.value));
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, node)) = access.next_entry::<Spanned<String>, Node>()? {
            entries.push((key.value, key.referenced.line(), node));
        }
        Ok(Node::Map(entries))
    }
}
