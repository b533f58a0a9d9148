//! A configuration in YAML, or in JSON, which is YAML too. No scalar is interpreted, so none can be misread.

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Tag};

use super::tree::{Shape, Tree};
use super::yaml_node::{Content, Link, Node};
use super::yaml_text;
use crate::Value;

pub(super) struct Yaml {
    nodes: Vec<Node>,
    root: usize,
    is_json: bool,
}

impl Yaml {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut yaml = Self { nodes: Vec::new(), root: 0, is_json: false };
        // Each list or map that has not ended, with its anchor and its children so far.
        let mut open: Vec<(Option<String>, usize, Vec<Link>)> = Vec::new();
        let (mut anchors, mut documents) = (HashMap::new(), Vec::new());
        for event in Parser::new_from_str(text) {
            let (event, span) =
                event.map_err(|it| format!("line {} is not valid YAML: {}", it.marker().line(), it.info()))?;
            let fault = |problem: &str| format!("line {}: {problem}", span.start.line());
            let (tag, anchor) = (event.tag().map(written), event.anchor_id().unwrap_or(0));
            let link = match event {
                Event::SequenceStart { .. } | Event::MappingStart { .. } => {
                    open.push((tag, anchor, Vec::new()));
                    continue;
                }
                Event::Alias { anchor_id, .. } => {
                    let node = anchors.get(&anchor_id).ok_or_else(|| fault("an alias lies within its own anchor"))?;
                    Link { node: *node, is_alias: true }
                }
                Event::Scalar { value, style, .. } => {
                    let is_plain = matches!(style, ScalarStyle::Plain { .. }) && !value.contains('\n');
                    let content = if is_plain { Content::Plain(value.into()) } else { Content::Quoted(value.into()) };
                    anchors.insert(anchor, yaml.nodes.len());
                    yaml.push(Node { tag, content })
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    let (tag, anchor, children) = open.pop().unwrap_or_default();
                    let content = match event {
                        Event::SequenceEnd { .. } => Content::List(children),
                        _ => {
                            yaml.paired(&children).ok_or_else(|| fault("a key before this line is a list or a map"))?
                        }
                    };
                    anchors.insert(anchor, yaml.nodes.len());
                    yaml.push(Node { tag, content })
                }
                _ => continue,
            };
            open.last_mut().map_or(&mut documents, |(.., children)| children).push(link);
        }
        yaml.root = match documents[..] {
            [] => yaml.push(Content::Map(Vec::new()).into()).node,
            [only] => only.node,
            _ => return Err("it holds several documents, set apart by `---`; expected one".to_owned()),
        };
        Ok(yaml)
    }

    pub fn parse_json(text: &str) -> Result<Self, String> {
        // YAML would take a comment for text. Python writes these two words, which JSON lacks.
        serde_json::from_str::<serde::de::IgnoredAny>(&text.replace("NaN", "0  ").replace("Infinity", "0       "))
            .map_err(|error| format!("it is not valid JSON: {error}"))?;
        Ok(Self { is_json: true, ..Self::parse(text)? })
    }

    fn paired(&self, children: &[Link]) -> Option<Content> {
        let entry =
            |[key, value]: &[Link; 2]| self.nodes[key.node].text().map(|_| (self.nodes[key.node].clone(), *value));
        children.as_chunks().0.iter().map(entry).collect::<Option<_>>().map(Content::Map)
    }

    fn push(&mut self, node: Node) -> Link {
        self.nodes.push(node);
        Link { node: self.nodes.len() - 1, is_alias: false }
    }

    /// The entries of a map with those that it merges in by `<<`. Of two with one key, the first counts.
    fn entries(&self, map: usize) -> Vec<(&Node, Link)> {
        let (mut found, mut waiting, mut seen) = (Vec::new(), vec![map], HashSet::from([map]));
        while let Some(node) = waiting.pop() {
            let Content::Map(entries) = &self.nodes[node].content else { continue };
            for (key, link) in entries.iter().rev() {
                if !key.is_plain(&["<<"]) {
                    found.push((key, Link { is_alias: link.is_alias || node != map, ..*link }));
                    continue;
                }
                let merged = match &self.nodes[link.node].content {
                    Content::List(maps) => maps.as_slice(),
                    _ => std::slice::from_ref(link),
                };
                waiting.extend(merged.iter().rev().map(|link| link.node).filter(|node| seen.insert(*node)));
            }
        }
        found
    }

    fn entry(&self, map: usize, key: &str) -> Option<(&Node, Link)> {
        self.entries(map).into_iter().find(|(own, _)| own.text() == Some(key))
    }

    fn child(&self, parent: usize, key: &str) -> Option<Link> {
        match &self.nodes[parent].content {
            Content::List(items) => items.get(key.parse::<usize>().ok()?).copied(),
            _ => self.entry(parent, key).map(|(_, link)| link),
        }
    }

    /// The child at `key`, which is first made or copied unless it is written there.
    fn own_child(&mut self, parent: usize, key: &str) -> usize {
        let node = match self.child(parent, key) {
            Some(Link { node, is_alias: false }) => return node,
            Some(alias) => self.nodes[alias.node].copy(),
            None => Content::Map(Vec::new()).into(),
        };
        let name = self.entry(parent, key).map_or(Content::Quoted(key.to_owned()).into(), |(name, _)| name.clone());
        let link = self.push(node);
        match &mut self.nodes[parent].content {
            Content::List(items) => key.parse().ok().into_iter().for_each(|index: usize| items[index] = link),
            Content::Map(entries) => match entries.iter_mut().rfind(|(own, _)| own.text() == Some(key)) {
                Some((_, old)) => *old = link,
                None => entries.push((name, link)),
            },
            null => *null = Content::Map(vec![(name, link)]),
        }
        link.node
    }

    fn content_of(&mut self, value: &Value) -> Content {
        let mut link = |item| {
            let content = self.content_of(item);
            self.push(content.into())
        };
        match value {
            Value::Text(text) => Content::Quoted(text.clone()),
            Value::Float(float) => Content::Plain(yaml_text::float(*float)),
            Value::Bool(_) | Value::Int(_) | Value::Null => Content::Plain(value.to_string()),
            Value::List(items) => Content::List(items.iter().map(link).collect()),
            Value::Map(entries) => Content::Map(
                entries.iter().map(|(key, item)| (Content::Quoted(key.clone()).into(), link(item))).collect(),
            ),
        }
    }
}

impl Tree for Yaml {
    fn shape(&self, path: &[String]) -> Shape {
        let Some(index) = path.iter().try_fold(self.root, |node, key| Some(self.child(node, key)?.node)) else {
            return Shape::Scalar;
        };
        match &self.nodes[index].content {
            Content::List(items) => Shape::List(items.len()),
            Content::Map(_) => {
                Shape::Map(self.entries(index).iter().flat_map(|(key, _)| key.text()).map(str::to_owned).collect())
            }
            _ if self.nodes[index].is_plain(&["", "~", "null", "Null", "NULL"]) => Shape::Map(Vec::new()),
            _ => Shape::Scalar,
        }
    }

    /// As in an edit by hand, the aliases of an anchor follow it, and an anchor does not follow an alias.
    fn set(&mut self, path: &[String], value: &Value) -> Result<(), String> {
        let index = path.iter().fold(self.root, |node, key| self.own_child(node, key));
        let content = self.content_of(value);
        let node = &mut self.nodes[index];
        // `!!python/tuple` suits another list, but `!!int` or `!ref` need not suit another scalar.
        node.tag.take_if(|_| node.content.is_scalar() || discriminant(&node.content) != discriminant(&content));
        node.content = content;
        Ok(())
    }

    fn text(&self) -> String {
        if self.is_json {
            yaml_text::json(&self.nodes, self.root, 0) + "\n"
        } else {
            yaml_text::yaml(&self.nodes, self.root)
        }
    }
}

/// A tag in a form that needs no `%TAG` line.
fn written(tag: &Tag) -> String {
    if ["!", "!!", ""].contains(&tag.original_handle()) { tag.original() } else { format!("!<{tag}>") }
}
