//! `train.command`: any program, and how parameters reach its arguments.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::field::{Field, Result};
use super::{MetricSource, SpecError};
use crate::space::Space;
use crate::{Params, Value, hint};

/// What the worker fills in besides the parameters. A parameter of the same name wins.
pub const FILLED_IN: [&str; 4] = ["seed", "log_dir", "checkpoint_dir", "data"];

/// A program to run for each execution. No shell is involved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Command {
    /// The program and its arguments, which may hold placeholders such as `{lr}`. Never empty.
    #[serde(rename = "command")]
    pub words: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workdir: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub env: BTreeMap<String, String>,
    /// Whether parameters are appended as `--name=value`, as long as none has a placeholder.
    pub append_params: bool,
    /// Whether an appended boolean is `--name` when true, and nothing when false.
    pub bare_flags: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metrics: Option<MetricSource>,
}

enum Piece<'a> {
    Text(&'a str),
    Name(&'a str),
}

impl Command {
    pub(super) const KEYS: [&str; 6] = ["command", "workdir", "env", "append_params", "bare_flags", "metrics"];

    /// Reads its keys from the `train` section.
    pub(super) fn read(train: &Field<'_>, command: &Field<'_>) -> Result<Self> {
        if !command.is_list() {
            return Err(command.expected("a list of words, such as `[python, train.py]`, since no shell splits them"));
        }
        let words = command.list(word)?;
        if words.first().is_none_or(String::is_empty) {
            return Err(command.error("expected a program to run, such as `[python, train.py]`"));
        }
        let variable = |(name, field): (&str, Field<'_>)| match name.is_empty() || name.contains(['=', '\0']) {
            true => Err(field.error("this cannot be the name of an environment variable")),
            false => Ok((name.to_owned(), word(&field)?)),
        };
        Ok(Self {
            words,
            workdir: train.optional("workdir", word)?.map(PathBuf::from),
            env: train.optional("env", |env| env.entries()?.map(variable).collect())?.unwrap_or_default(),
            append_params: train.optional("append_params", Field::flag)?.unwrap_or(true),
            bare_flags: train.optional("bare_flags", Field::flag)?.unwrap_or(false),
            metrics: train.optional("metrics", MetricSource::read)?,
        })
    }

    /// Braces around an unknown name are text, as in a line of Python. But where they are a whole value and
    /// the name is nearly a known one, they are a typing error.
    pub(super) fn check(&self, space: &Space) -> Result<()> {
        let known = || space.names().chain(FILLED_IN);
        for (index, word) in self.words.iter().enumerate() {
            let value = word.split_once('=').map_or(word.as_str(), |(_, value)| value);
            if let Some(name) = value.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'))
                && !name.contains(['{', '}', ':', ' '])
                && !known().any(|known| known == name)
                && let Some(near) = hint::nearest(name, known())
            {
                let problem = format!("unknown placeholder `{{{name}}}`; did you mean `{{{near}}}`?");
                return Err(SpecError::new(["train", "command", &index.to_string()], problem));
            }
        }
        Ok(())
    }

    /// Whether the program itself differs from trial to trial.
    pub(crate) fn has_searched_program(&self, space: &Space) -> bool {
        let is_searched = |name: &str| space.searched().any(|(searched, _)| searched == name);
        let program = self.words.first().map_or("", String::as_str);
        pieces(program, is_searched).iter().any(|piece| matches!(piece, Piece::Name(_)))
    }

    /// The program and its arguments for one execution. `fill` gives the placeholders that are no parameters.
    pub fn arguments(&self, space: &Space, params: &Params, fill: impl Fn(&str) -> Option<String>) -> Vec<String> {
        let is_parameter = |name: &str| space.get(name).is_some();
        let value = |name: &str| if is_parameter(name) { params.get(name).map(Value::to_string) } else { fill(name) };
        let mut arguments = Vec::new();
        let (mut places_params, mut follows_option) = (false, false);
        for word in &self.words {
            let pieces = pieces(word, |name| is_parameter(name) || FILLED_IN.contains(&name));
            places_params |= pieces.iter().any(|piece| matches!(piece, Piece::Name(name) if is_parameter(name)));
            let text = |piece: &Piece<'_>| match piece {
                Piece::Text(text) => Some((*text).to_owned()),
                Piece::Name(name) => value(name),
            };
            match pieces.iter().map(text).collect::<Option<String>>() {
                Some(argument) => arguments.push(argument),
                // An inactive parameter takes its word along, and in `--momentum {momentum}` the one before.
                None if follows_option && pieces.len() == 1 => drop(arguments.pop()),
                None => {}
            }
            follows_option = word.starts_with('-') && !word.contains(['=', '{']);
        }
        if self.append_params && !places_params {
            arguments.extend(params.iter().filter_map(|(name, value)| match value {
                Value::Bool(is_on) if self.bare_flags => is_on.then(|| format!("--{name}")),
                value => Some(format!("--{name}={value}")),
            }));
        }
        arguments
    }
}

fn word(field: &Field<'_>) -> Result<String> {
    if field.is_mapping() {
        return Err(field.expected("text; put a placeholder in quotes, as in `\"{lr}\"`"));
    }
    Some(field.text()?).filter(|text| !text.contains('\0')).ok_or_else(|| field.expected("text without a NUL"))
}

/// Cuts a word at its placeholders. A shell's `${name}` is none, and `{{name}}` stands for the text `{name}`.
fn pieces<'a>(word: &'a str, is_known: impl Fn(&str) -> bool) -> Vec<Piece<'a>> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (open, _) in word.match_indices('{') {
        let inside = word[open + 1..].split('{').next().filter(|_| open >= done);
        let Some((name, _)) = inside.and_then(|inside| inside.split_once('}')) else { continue };
        let end = open + name.len() + 2;
        let (before, after) = (&word[done..open], &word[end..]);
        if !is_known(name) || before.ends_with('$') {
            continue;
        }
        let is_escaped = before.ends_with('{') && after.starts_with('}');
        pieces.extend((!before.is_empty()).then_some(Piece::Text(before)));
        pieces.push(if is_escaped { Piece::Text(&word[open + 1..end]) } else { Piece::Name(name) });
        done = end + usize::from(is_escaped);
    }
    pieces.extend((done < word.len()).then_some(Piece::Text(&word[done..])));
    pieces
}

#[cfg(test)]
mod tests {
    use crate::spec::{Program, StudySpec};

    fn parse(train: &str) -> Result<StudySpec, crate::spec::SpecError> {
        StudySpec::parse(&format!(
            "{{name: s, objective: {{metric: m, goal: min}}, points: [{{lr: 1e-5, wide: true, deep: false}}],
              space: {{lr: {{type: float, min: 0, max: 1}}, wide: {{type: bool}}, deep: {{type: bool}},
                       depth: {{type: int, min: 1, max: 3, when: {{deep: true}}}}}},
              train: {{{train}}}}}"
        ))
    }

    fn line(train: &str) -> String {
        let study = parse(train).unwrap();
        let Program::Command(command) = &study.train.as_ref().unwrap().program else { panic!() };
        command.arguments(&study.space, &study.points[0], |name| (name == "seed").then(|| "7".to_owned())).join(" ")
    }

    #[test]
    fn active_parameters_are_appended_after_what_the_worker_fills_in() {
        assert_eq!(line("command: [t, '--seed={seed}']"), "t --seed=7 --lr=1e-5 --wide=true --deep=false");
        assert_eq!(line("command: [t], bare_flags: true"), "t --lr=1e-5 --wide");
        assert_eq!(line("command: [t], append_params: false"), "t");
    }

    #[test]
    fn a_command_that_places_parameters_gets_no_others_and_loses_the_inactive_ones() {
        let command = "command: [t, -r, '{lr}', --depth, '{depth}', -v, 'd={depth}', '{wide}/{deep}']";
        assert_eq!(line(command), "t -r 1e-5 -v true/false");
    }

    #[test]
    fn other_braces_are_text() {
        let command = r#"command: [t, '${lr} {{lr}} {} {"a": {lr}} é{']"#;
        assert_eq!(line(command), r#"t ${lr} {lr} {} {"a": 1e-5} é{"#);
    }

    #[test]
    fn mistakes_are_named_with_their_mend() {
        for (train, words) in [
            ("command: [t, '--depth={dept}']", "did you mean `{depth}`?"),
            ("command: [t, {lr}]", "in quotes"),
            ("command: python train.py", "a list of words"),
            ("command: [t], model: mlp", "not both"),
            ("model: mlp, max_steps: 1, env: {A: 1}", "only with `command`"),
        ] {
            let error = parse(train).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
