//! Writing a configuration's nodes as YAML or JSON.

use std::collections::HashSet;

use super::yaml_node::{Content, Link, Node};

/// YAML 1.1, which PyYAML reads, takes `1e-5` for text, and only `1.0e-5` for a number.
pub(super) fn float(float: f64) -> String {
    let shortest = format!("{float:?}");
    let Some((digits, exponent)) = shortest.split_once('e') else { return shortest };
    let (point, sign) =
        (if digits.contains('.') { "" } else { ".0" }, if exponent.starts_with('-') { "" } else { "+" });
    format!("{digits}{point}e{sign}{exponent}")
}

/// JSON's quotes, which YAML shares, except that it forbids some characters and takes others for line breaks.
fn quoted(text: &str) -> String {
    let escaped = |it: char| match it {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(it))
        }
        _ => it.to_string(),
    };
    serde_json::Value::from(text).to_string().chars().map(escaped).collect()
}

/// A scalar, or a list or map that is empty.
fn inline(content: &Content) -> Option<String> {
    match content {
        Content::Plain(text) => Some(text.clone()),
        Content::Quoted(text) => Some(quoted(text)),
        Content::List(items) => items.is_empty().then(|| "[]".to_owned()),
        Content::Map(entries) => entries.is_empty().then(|| "{}".to_owned()),
    }
}

/// The children of a list or map, each with what is written before it.
fn children(content: &Content, bullet: &str) -> Vec<(String, Link)> {
    let label = |key: &Node| {
        let words: Vec<String> = key.tag.clone().into_iter().chain(inline(&key.content)).collect();
        format!("{}:", words.join(" "))
    };
    match content {
        Content::List(items) => items.iter().map(|link| (bullet.to_owned(), *link)).collect(),
        Content::Map(entries) => entries.iter().map(|(key, link)| (label(key), *link)).collect(),
        Content::Plain(_) | Content::Quoted(_) => Vec::new(),
    }
}

pub(super) fn json(nodes: &[Node], index: usize, depth: usize) -> String {
    let (content, indent) = (&nodes[index].content, "  ".repeat(depth));
    inline(content).unwrap_or_else(|| {
        let line = |(label, link): (String, Link)| {
            let item = format!("{label} {}", json(nodes, link.node, depth + 1));
            format!("{indent}  {}", item.trim_start())
        };
        let lines: Vec<_> = children(content, "").into_iter().map(line).collect();
        let (open, close) = if matches!(content, Content::List(_)) { ('[', ']') } else { ('{', '}') };
        format!("{open}\n{}\n{indent}{close}", lines.join(",\n"))
    })
}

pub(super) fn yaml(nodes: &[Node], root: usize) -> String {
    let links = nodes.iter().flat_map(|node| children(&node.content, ""));
    let anchored: HashSet<usize> = links.filter(|(_, link)| link.is_alias).map(|(_, link)| link.node).collect();
    let (mut text, mut written) = (String::new(), HashSet::new());
    let mut waiting = vec![("---".to_owned(), root, 0)];
    while let Some((label, index, depth)) = waiting.pop() {
        let Node { tag, content } = &nodes[index];
        let mut words = vec![label];
        if written.insert(index) {
            words.extend(anchored.contains(&index).then(|| format!("&a{index}")));
            words.extend(tag.clone().into_iter().chain(inline(content)));
            let indented =
                |(label, link): (String, Link)| (format!("{}{label}", "  ".repeat(depth)), link.node, depth + 1);
            waiting.extend(children(content, "-").into_iter().rev().map(indented));
        } else {
            words.push(format!("*a{index}"));
        }
        text.push_str(&words.join(" "));
        text.push('\n');
    }
    text
}
