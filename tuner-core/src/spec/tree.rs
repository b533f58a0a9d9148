//! What the three formats have in common: values whose children each know their place in the text.

use std::fmt;
use std::ops::Range;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::Value as Json;
use serde_saphyr::Spanned;
use toml::de::DeValue;

#[derive(Debug)]
pub(super) enum Tree {
    Scalar(Json),
    List(Vec<Child>),
    Map(Vec<(String, Child)>),
}

#[derive(Debug)]
pub(super) struct Child {
    line: u64,
    /// The bytes of the text that spell it, in YAML.
    span: Option<Range<usize>>,
    tree: Tree,
}

impl Tree {
    /// The values. Given the `source`, a number or a boolean becomes the text that spells it there.
    pub fn to_json(&self, source: Option<&str>) -> Json {
        let json = |child: &Child| match (&child.tree, source.zip(child.span.clone())) {
            (Self::Scalar(Json::Number(_) | Json::Bool(_)), Some((source, span))) => source.get(span).into(),
            (tree, _) => tree.to_json(source),
        };
        match self {
            Self::Scalar(scalar) => scalar.clone(),
            Self::List(items) => items.iter().map(json).collect(),
            Self::Map(entries) => entries.iter().map(|(key, child)| (key.clone(), json(child))).collect(),
        }
    }

    /// The line of the value at `path` or, where that is missing, of the nearest one above it.
    pub fn line_of(&self, path: &[String]) -> Option<u64> {
        let (key, rest) = path.split_first()?;
        let child = match self {
            Self::Scalar(_) => None,
            Self::List(items) => items.get(key.parse::<usize>().ok()?),
            Self::Map(entries) => entries.iter().find_map(|(name, child)| (name == key).then_some(child)),
        }?;
        child.tree.line_of(rest).or(Some(child.line))
    }

    /// JSON has no infinity, so a non-finite number becomes text, which no numeric key accepts.
    fn float(float: f64) -> Self {
        Self::Scalar(if float.is_finite() { float.into() } else { float.to_string().into() })
    }

    pub fn from_toml(value: &DeValue<'_>, line_at: &impl Fn(usize) -> u64) -> Self {
        let child = |start, value| Child { line: line_at(start), span: None, tree: Self::from_toml(value, line_at) };
        match value {
            DeValue::String(text) => Self::Scalar(text.as_ref().into()),
            DeValue::Boolean(flag) => Self::Scalar((*flag).into()),
            DeValue::Datetime(time) => Self::Scalar(time.to_string().into()),
            DeValue::Float(float) => Self::float(float.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Integer(int) => Self::Scalar(
                i64::from_str_radix(int.as_str(), int.radix()).map_or_else(|_| int.as_str().into(), Json::from),
            ),
            DeValue::Array(items) => {
                Self::List(items.iter().map(|item| child(item.span().start, item.get_ref())).collect())
            }
            DeValue::Table(table) => Self::Map(
                table
                    .iter()
                    .map(|(key, item)| (key.get_ref().to_string(), child(key.span().start, item.get_ref())))
                    .collect(),
            ),
        }
    }
}

impl From<Spanned<Tree>> for Child {
    fn from(spanned: Spanned<Tree>) -> Self {
        let span = spanned.defined.span();
        let span =
            span.byte_offset().zip(span.byte_len()).map(|(start, bytes)| start as usize..(start + bytes) as usize);
        Self { line: spanned.referenced.line(), span, tree: spanned.value }
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(YamlVisitor)
    }
}

struct YamlVisitor;

impl<'de> de::Visitor<'de> for YamlVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, text, boolean, list or mapping")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Scalar(Json::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Tree, E> {
        Ok(Tree::Scalar(flag.into()))
    }

    fn visit_i64<E>(self, int: i64) -> Result<Tree, E> {
        Ok(Tree::Scalar(int.into()))
    }

    fn visit_u64<E>(self, int: u64) -> Result<Tree, E> {
        Ok(Tree::Scalar(int.into()))
    }

    fn visit_i128<E>(self, int: i128) -> Result<Tree, E> {
        Ok(Tree::Scalar(int.to_string().into()))
    }

    fn visit_u128<E>(self, int: u128) -> Result<Tree, E> {
        Ok(Tree::Scalar(int.to_string().into()))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Tree, E> {
        Ok(Tree::float(float))
    }

    fn visit_str<E>(self, text: &str) -> Result<Tree, E> {
        Ok(Tree::Scalar(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Tree, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element::<Spanned<Tree>>()? {
            items.push(item.into());
        }
        Ok(Tree::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Tree, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = access.next_entry::<Spanned<String>, Spanned<Tree>>()? {
            entries.push((key.value, Child { line: key.referenced.line(), ..value.into() }));
        }
        Ok(Tree::Map(entries))
    }
}
