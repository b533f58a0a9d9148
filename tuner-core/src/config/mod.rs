//! `train.config`: a script's own configuration file, in which parameters are set by their dotted names.

mod toml;
mod tree;
mod yaml;
mod yaml_node;
mod yaml_text;

use std::path::Path;

use self::tree::{Shape, Tree};
use crate::space::Space;
use crate::spec::{Command, SpecError};
use crate::{Params, Value, hint};

/// How many of a file's keys are compared with a name that it lacks.
const MOST_COMPARED: usize = 2_000;

/// A configuration file. Its values keep their spelling, since readers disagree on what `1e-5` or `no` is.
pub struct Config(Box<dyn Tree>);

impl Config {
    /// Reads the content of the file at `path`, whose extension tells its format.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, String> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
            return Err("it is not UTF-8; save it as UTF-8".to_owned());
        }
        Ok(Self(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("yaml" | "yml") => Box::new(yaml::Yaml::parse(&text)?),
            Some("json") => Box::new(yaml::Yaml::parse_json(&text)?),
            Some("toml") => Box::new(toml::Toml::parse(&text)?),
            _ => return Err("expected a name that ends in `.yaml`, `.yml`, `.json` or `.toml`".to_owned()),
        }))
    }

    /// The text of the file with these values set.
    pub fn with(mut self, command: &Command, params: &Params) -> Result<String, String> {
        for (name, value) in outer_first(params.iter().map(|(name, value)| (name.as_str(), value))) {
            self.set(command, name, value).map_err(|problem| format!("cannot set `{name}`: {problem}"))?;
        }
        Ok(self.0.text())
    }

    /// Refuses a parameter that cannot be set, and gives a warning for each that the file has no key for.
    pub fn check(mut self, command: &Command, space: &Space) -> Result<Vec<SpecError>, SpecError> {
        let (known, mut warnings) = (self.names(), Vec::new());
        // LibKGE's files hold only what differs from its defaults, and it refuses an unknown key by itself.
        let is_libkge = command.words.iter().any(|word| Path::new(word).ends_with("kge"));
        let file = command.config.as_deref().unwrap_or(Path::new("")).display();
        for (name, parameter) in outer_first(space.iter()) {
            let fault = |problem| SpecError::new(["space", name], format!("it cannot be set in {file}: {problem}"));
            if !self.locate(name).map_err(fault)?.1 && !command.places(name) && !is_libkge {
                let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
                let near = known.iter().find(|known| last(known) == last(name)).or_else(|| hint::nearest(name, &known));
                let mend = near.map_or("if the script reads it, add it to that file".to_owned(), |near| {
                    format!("did you mean `{near}`?")
                });
                warnings.push(SpecError::new(
                    ["space", name],
                    format!("{file} has no such key, so it may have no effect; {mend}"),
                ));
            }
            for value in parameter.domain.extremes() {
                self.set(command, name, &value).map_err(fault)?;
            }
        }
        Ok(warnings)
    }

    /// A parameter that the command takes by a placeholder is no new key of the file.
    fn set(&mut self, command: &Command, name: &str, value: &Value) -> Result<(), String> {
        let (path, exists) = self.locate(name)?;
        if exists || !command.places(name) { self.0.set(&path, value) } else { Ok(()) }
    }

    /// The path that a dotted name means, and whether the file has it. A key may itself hold dots.
    fn locate(&self, name: &str) -> Result<(Vec<String>, bool), String> {
        let (mut path, mut rest) = (Vec::new(), name);
        loop {
            let shape = self.0.shape(&path);
            let begins = |key: &String| rest.strip_prefix(key).is_some_and(|it| it.is_empty() || it.starts_with('.'));
            let Some(key) = shape.keys().into_iter().filter(begins).max_by_key(String::len) else {
                let place = if path.is_empty() { "the file".to_owned() } else { format!("`{}`", path.join(".")) };
                return match shape {
                    Shape::Map(_) => Ok((path.into_iter().chain(rest.split('.').map(str::to_owned)).collect(), false)),
                    Shape::List(count) => {
                        Err(format!("{place} is a list of {}, numbered from 0", hint::counted(count as u64, "item")))
                    }
                    Shape::Scalar => Err(format!("{place} is one value, and has no keys")),
                };
            };
            let after = rest[key.len()..].strip_prefix('.');
            path.push(key);
            match after {
                Some(after) => rest = after,
                None => return Ok((path, true)),
            }
        }
    }

    /// The dotted names of the file's keys, the outer ones first.
    fn names(&self) -> Vec<String> {
        let (mut paths, mut next) = (vec![Vec::new()], 0);
        while let Some(path) = paths.get(next).filter(|_| paths.len() < MOST_COMPARED).cloned() {
            paths.extend(self.0.shape(&path).keys().into_iter().map(|key| [path.as_slice(), &[key]].concat()));
            next += 1;
        }
        paths[1..].iter().map(|path| path.join(".")).collect()
    }
}

/// A map that is chosen for `optimizer` must not overwrite `optimizer.lr`.
fn outer_first<'a, T>(named: impl Iterator<Item = (&'a str, T)>) -> Vec<(&'a str, T)> {
    let mut named: Vec<_> = named.collect();
    named.sort_by_key(|(name, _)| name.matches('.').count());
    named
}
