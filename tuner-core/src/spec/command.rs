//! `train.command`: any program, and how parameters reach its arguments.

use std::collections::BTreeMap;
use std::ops::Not;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::field::{Field, Result};
use super::{MetricSource, placeholder};
use crate::limits;
use crate::space::Space;
use crate::word::words;

words! {
    /// How a parameter is written as an argument.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Style {
        /// `--name=value`
        #[default]
        Equals = "equals",
        /// `--name value`
        Space = "space",
        /// `name=value` in Hydra's grammar, with an output folder for each attempt.
        Hydra = "hydra",
        /// `name=value`
        Plain = "plain",
    }
}

impl Style {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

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
    /// Whether parameters are appended, as long as none has a placeholder.
    pub append_params: bool,
    /// Whether an appended boolean is `--name` when true, and nothing when false.
    pub bare_flags: bool,
    #[serde(default, skip_serializing_if = "Style::is_default")]
    pub style: Style,
    /// The word for null in an argument. Without it, or with `omit`, an option that is null is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub null_as: Option<String>,
    /// A YAML, JSON or TOML file in `workdir`. The parameters are set in a copy of it, which is `{config}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metrics: Option<MetricSource>,
    /// Whether it is started once for each slot, and forks a process for each attempt.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub forks: bool,
    /// On how many workers it runs at once, if on several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<u32>,
}

impl Command {
    pub(super) const KEYS: [&str; 11] = [
        "command",
        "workdir",
        "env",
        "append_params",
        "bare_flags",
        "style",
        "null_as",
        "config",
        "metrics",
        "forks",
        "nodes",
    ];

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
            style: train.optional("style", Field::word)?.unwrap_or_default(),
            null_as: train.optional("null_as", word)?,
            config: train.optional("config", word)?.map(PathBuf::from),
            metrics: train.optional("metrics", MetricSource::read)?,
            forks: train.optional("forks", Field::flag)?.unwrap_or(false),
            nodes: train.optional("nodes", |nodes| nodes.count(1..=limits::NODES))?.filter(|nodes| *nodes > 1),
        })
    }

    /// Whether the program itself differs from trial to trial.
    pub(crate) fn has_searched_program(&self, space: &Space) -> bool {
        let is_searched = |name: &str| space.searched().any(|(searched, _)| searched == name);
        let program = self.words.first().map_or("", String::as_str);
        !placeholder::names(program, is_searched).is_empty()
    }

    /// Whether the parameters follow the command's own words.
    pub(super) fn appends(&self, space: &Space) -> bool {
        let places = |word: &String| !placeholder::names(word, |name| space.get(name).is_some()).is_empty();
        self.append_params && self.config.is_none() && !self.words.iter().any(places)
    }

    /// Whether an argument or a variable has a placeholder of this name.
    pub(crate) fn places(&self, name: &str) -> bool {
        let mut texts = self.words.iter().chain(self.env.values());
        texts.any(|text| !placeholder::names(text, |other| other == name).is_empty())
    }

    pub(super) fn null_word(&self) -> Option<&str> {
        self.null_as.as_deref().filter(|word| *word != "omit")
    }

    /// Whether an execution's number is filled in anywhere, other than in a path or a name.
    pub(super) fn has_folds(&self, space: &Space) -> bool {
        let is_number = |name: &str| ["execution", "execution_index"].contains(&name) && space.get(name).is_none();
        self.texts().filter_map(placeholder::whole_value).any(is_number)
    }

    /// Whether the last step is filled in anywhere, so that all the steps before it may depend on it.
    pub(super) fn names_max_steps(&self) -> bool {
        self.texts().any(|text| !placeholder::names(text, |name| name == "max_steps").is_empty())
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.words.iter().chain(self.env.values()).map(String::as_str)
    }

    /// Whether a worker of release 0.1.0 would pass some placeholder on as text.
    pub(super) fn has_added_placeholders(&self, space: &Space) -> bool {
        let is_old = |name: &str| space.get(name).is_some() || placeholder::FILLED_IN.contains(&name);
        let has = |text: &str, in_env: bool| {
            let is_new = |name: &str| if is_old(name) { in_env } else { placeholder::is_added(name, text) };
            !placeholder::names(text, is_new).is_empty()
        };
        self.words.iter().any(|word| has(word, false)) || self.env.values().any(|value| has(value, true))
    }
}

pub(super) fn word(field: &Field<'_>) -> Result<String> {
    if field.is_mapping() {
        return Err(field.expected("text; put a placeholder in quotes, as in `\"{lr}\"`"));
    }
    Some(field.text()?).filter(|text| !text.contains('\0')).ok_or_else(|| field.expected("text without a NUL"))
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
