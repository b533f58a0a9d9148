//! A knowledge graph, read from three files of tab-separated triples.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;

/// A question to the graph, and one of its true answers.
///
/// A triple gives two: for its object, and, through the relation's reciprocal, for its subject.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Query {
    pub entity: u32,
    /// `2 * r` for the relation at position `r`, and `2 * r + 1` for its reciprocal.
    pub relation: u32,
    pub answer: u32,
}

/// Entities and relations are numbered in the order in which they first appear.
#[derive(Debug, Default)]
pub struct Graph {
    pub entities: IndexSet<String>,
    pub relations: IndexSet<String>,
    pub train: Vec<Query>,
    pub valid: Vec<Query>,
    pub test: Vec<Query>,
    answers: HashMap<(u32, u32), IndexSet<u32>>,
}

impl Graph {
    /// Reads `train.txt`, `valid.txt` and `test.txt` in `folder`.
    pub fn load(folder: &Path) -> Result<Self> {
        let mut graph = Self::default();
        graph.train = graph.read(&folder.join("train.txt"))?;
        graph.valid = graph.read(&folder.join("valid.txt"))?;
        graph.test = graph.read(&folder.join("test.txt"))?;
        Ok(graph)
    }

    /// Every answer that any of the three files gives to `query`, each once.
    pub fn answers(&self, query: &Query) -> impl Iterator<Item = u32> {
        self.answers.get(&(query.entity, query.relation)).into_iter().flatten().copied()
    }

    fn read(&mut self, file: &Path) -> Result<Vec<Query>> {
        let bytes = fs::read(file).with_context(|| {
            format!("`train.data.path` must hold train.txt, valid.txt and test.txt; cannot read {}", file.display())
        })?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let mut queries = Vec::new();
        for (index, line) in text.lines().enumerate() {
            let triple = parse(line).with_context(|| format!("{}, line {}", file.display(), index + 1))?;
            if let Some(triple) = triple {
                queries.extend(self.add(triple)?);
            }
        }
        ensure!(!queries.is_empty(), "{} holds no triples", file.display());
        Ok(queries)
    }

    fn add(&mut self, [subject, relation, object]: [&str; 3]) -> Result<[Query; 2]> {
        let number = |names: &mut IndexSet<String>, name: &str| names.insert_full(name.to_owned()).0;
        let subject = number(&mut self.entities, subject).try_into()?;
        let object = number(&mut self.entities, object).try_into()?;
        let relation = (2 * number(&mut self.relations, relation)).try_into()?;
        let queries = [
            Query { entity: subject, relation, answer: object },
            Query { entity: object, relation: relation + 1, answer: subject },
        ];
        for Query { entity, relation, answer } in queries {
            self.answers.entry((entity, relation)).or_default().insert(answer);
        }
        Ok(queries)
    }
}

/// The triple on a line, unless it is blank.
fn parse(line: &str) -> Result<Option<[&str; 3]>> {
    ensure!(!line.contains(char::REPLACEMENT_CHARACTER), "expected UTF-8 text");
    match line.split('\t').map(str::trim).collect::<Vec<_>>()[..] {
        _ if line.trim().is_empty() => Ok(None),
        [subject, relation, object] if ![subject, relation, object].contains(&"") => {
            Ok(Some([subject, relation, object]))
        }
        _ => bail!("expected a subject, a relation and an object between tabs, found {:?}", excerpt(line)),
    }
}

fn excerpt(line: &str) -> &str {
    &line[..line.floor_char_boundary(200)]
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// The graph whose three files have these contents.
    pub fn graph(contents: [impl AsRef<[u8]>; 3]) -> Result<Graph> {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in ["train.txt", "valid.txt", "test.txt"].into_iter().zip(contents) {
            fs::write(folder.path().join(name), content).unwrap();
        }
        Graph::load(folder.path())
    }

    #[test]
    fn a_triple_is_asked_in_both_directions() {
        let graph = graph(["a\tr\tb", "b\ts\tc", "a\tr\tc"]).unwrap();
        let expected = [Query { entity: 1, relation: 2, answer: 2 }, Query { entity: 2, relation: 3, answer: 1 }];
        assert_eq!(graph.valid, expected);
    }

    #[test]
    fn a_bom_carriage_returns_and_blank_lines_are_no_part_of_a_name() {
        let graph = graph(["\u{feff}New York\tin\tUSA\r\n\r\n", "USA\tin\tNew York\n", "USA\tin\tUSA"]).unwrap();
        assert_eq!(Vec::from_iter(&graph.entities), ["New York", "USA"]);
    }

    #[test]
    fn a_bad_line_is_named_with_its_file_and_number() {
        for line in [&b"a r b"[..], b"a\tr", b"a\t\tb", b"a\tr\tb\t1", b"a\tr\t\xff"] {
            let error = graph([b"a\tr\tb", &[b"a\tr\tb\n\n", line].concat()[..], b"a\tr\tb"]).unwrap_err();
            assert!(format!("{error:#}").contains("valid.txt, line 3: expected"), "{error:#}");
        }
    }

    #[test]
    fn a_file_without_triples_is_refused() {
        let error = graph(["a\tr\tb", "a\tr\tb", "\n"]).unwrap_err();
        assert!(error.to_string().ends_with("test.txt holds no triples"), "{error}");
    }
}
