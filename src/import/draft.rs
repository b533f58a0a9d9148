//! A study while it is being read from another tuner's config.

use serde_json::{Map, Value as Json, json};
use tuner_core::Value;
use tuner_core::spec::is_always_filled_in;

use super::config::{Node, Result};

/// Stands where the config does not say what to run.
const UNKNOWN_SCRIPT: &str = "YOUR_SCRIPT.py";

#[derive(Default)]
pub struct Draft {
    pub name: Option<String>,
    pub objective: Json,
    pub max_trials: Option<u64>,
    /// Further keys of the study file.
    settings: Map<String, Json>,
    pub space: Map<String, Json>,
    /// The option that the script knows each parameter of `space` by, in the same order.
    options: Vec<String>,
    /// With placeholders, so any other text has passed through [`Self::literal`].
    pub command: Vec<String>,
    /// Further keys of `train`.
    pub train: Map<String, Json>,
}

impl Draft {
    pub fn set(&mut self, key: &str, value: impl Into<Json>) {
        self.settings.insert(key.to_owned(), value.into());
    }

    pub fn set_train(&mut self, key: &str, value: impl Into<Json>) {
        self.train.insert(key.to_owned(), value.into());
    }

    pub fn read_failure_limit(&mut self, limit: Option<Node<'_>>) -> Result<()> {
        let Some(limit) = limit else { return Ok(()) };
        match limit.count()? {
            // The service decides.
            0 => {}
            1 => self.set("on_error", "abort"),
            count => {
                self.set("max_consecutive_failures", count);
                limit.note("becomes `max_consecutive_failures`, which counts only failures in a row");
            }
        }
        Ok(())
    }

    pub fn read_parallel_limit(&mut self, limit: Option<Node<'_>>) -> Result<()> {
        if let Some(limit) = limit.map(|limit| limit.count()).transpose()?.filter(|limit| *limit > 0) {
            self.set("max_parallel_trials", limit);
        }
        Ok(())
    }

    /// Adds the parameter that `id` declares, and gives its name in the space.
    pub fn add_parameter(&mut self, id: &Node<'_>, option: String, parameter: Json) -> Result<String> {
        let mut name = option.clone();
        if let Some(namesake) = self.space.get(&option) {
            // Vertex AI lets a name return under other conditions, but a space has each name once.
            if [namesake, &parameter].iter().any(|parameter| parameter.get("when").is_none()) {
                return Err(id.error(format!("there are two parameters named `{option}`")));
            }
            let mut names = (2..).map(|number| format!("{option}_{number}"));
            name = names.find(|name| !self.space.contains_key(name)).unwrap_or(name);
            id.note(format_args!("repeats a name, so it becomes `{name}`; the command still gets `--{option}`"));
        }
        self.space.insert(name.clone(), parameter);
        self.options.push(option);
        Ok(name)
    }

    /// The script for a config that names none.
    pub fn unknown_script(config: &Node<'_>) -> String {
        config.remark("the config does not name the program to run; fill in `train.command`");
        UNKNOWN_SCRIPT.to_owned()
    }

    /// Starts the command with `program` or, if that is empty, with words to fill in.
    pub fn start_command(&mut self, program: &[String], config: &Node<'_>) {
        self.command = match program {
            [] => vec!["python".to_owned(), Self::unknown_script(config)],
            program => program.to_vec(),
        };
    }

    pub fn into_study(mut self, default_name: &str) -> Json {
        let names = || self.space.keys().zip(&self.options);
        if names().any(|(name, option)| name != option) {
            // A command that places one parameter is given no others.
            self.command.extend(names().map(|(name, option)| format!("--{option}={{{name}}}")));
        }
        let mut train = Map::from_iter([("command".into(), self.command.into())]);
        train.extend(self.train);
        let name = self.name.filter(|name| !name.is_empty()).unwrap_or_else(|| default_name.to_owned());
        let mut study = Map::from_iter([("name".into(), name.into()), ("objective".into(), self.objective)]);
        study.extend(self.max_trials.map(|count| ("max_trials".into(), count.into())));
        // A mapping is laid out as a section, which belongs below the plain keys.
        let (sections, plain): (Vec<_>, Vec<_>) = self.settings.into_iter().partition(|(_, value)| value.is_object());
        study.extend(plain.into_iter().chain(sections));
        study.extend([("space".into(), self.space.into()), ("train".into(), train.into())]);
        study.into()
    }

    pub fn literals(&self, words: &[String]) -> Vec<String> {
        words.iter().map(|word| self.literal(word)).collect()
    }

    /// Doubles the braces that a command would take for a placeholder. A shell's `${name}` is none.
    pub fn literal(&self, word: &str) -> String {
        let is_known = |name: &str| self.space.contains_key(name) || is_always_filled_in(name, word);
        let mut pieces = word.split('{');
        let mut literal = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            literal += &match piece.split_once('}') {
                Some((name, rest)) if is_known(name) && !literal.ends_with('$') => ["{{", name, "}}", rest].concat(),
                _ => ["{", piece].concat(),
            };
        }
        literal
    }
}

/// A choice, in which other tuners let a value repeat.
pub fn choice(values: Vec<Json>) -> Json {
    let is_same = |a: &Json, b: &Json| a == b || a.as_f64().is_some_and(|number| b.as_f64() == Some(number));
    let is_first = |(index, value): &(usize, &Json)| !values[..*index].iter().any(|other| is_same(value, other));
    let distinct: Json = values.iter().enumerate().filter(is_first).map(|(_, value)| value.clone()).collect();
    json!({"type": "choice", "values": distinct})
}

pub fn fixed(value: Json) -> Json {
    // Alone, these would be read as no parameter, a choice or a nested space.
    if value.is_null() || value.is_array() || value.is_object() {
        json!({"type": "fixed", "value": value})
    } else {
        value
    }
}

/// A range of numbers.
#[derive(Clone, Copy, Default)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    pub step: Option<f64>,
    pub is_int: bool,
    pub is_log: bool,
}

impl From<Range> for Json {
    fn from(Range { min, max, step, is_int, is_log }: Range) -> Self {
        let number = |number: f64| Value::Float(number).as_i64().map_or(number.into(), Self::from);
        let mut range = json!({"type": if is_int { "int" } else { "float" }, "min": number(min), "max": number(max)});
        if let Some(step) = step.filter(|step| !is_int || *step != 1.0) {
            range["step"] = number(step);
        }
        if is_log {
            range["log"] = true.into();
        }
        range
    }
}
