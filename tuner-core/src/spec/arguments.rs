//! How a point's values become the words of a command.

use super::placeholder::{self, FILLED_IN, Piece};
use super::{Command, Style, hydra};
use crate::space::Space;
use crate::{Params, Value};

impl Command {
    /// The program and its arguments for one execution. `fill` gives the placeholders that are no parameters.
    pub fn arguments(&self, space: &Space, params: &Params, fill: impl Fn(&str) -> Option<String>) -> Vec<String> {
        let writer = Writer { command: self, space, params, fill: &fill };
        let mut arguments = Vec::new();
        let mut follows_option = false;
        for word in &self.words {
            let pieces = writer.pieces(word);
            let is_alone = pieces.len() == 1;
            match writer.placed(&pieces, follows_option) {
                Some(words) => arguments.extend(words),
                // A parameter without a value takes its word along, and in `--momentum {momentum}` the one before.
                None if follows_option && is_alone => drop(arguments.pop()),
                None => {}
            }
            follows_option = word.starts_with('-') && !word.contains(['=', '{']);
        }
        if self.appends(space) {
            arguments.extend(params.iter().flat_map(|(name, value)| writer.appended(name, value)));
        }
        if self.style == Style::Hydra && !arguments.iter().any(|word| hydra::sets_output_folder(word)) {
            arguments.extend(
                fill("log_dir")
                    .into_iter()
                    .flat_map(|folder| writer.appended(hydra::OUTPUT_FOLDER, &Value::Text(folder))),
            );
        }
        arguments
    }

    /// `text` with its placeholders filled in as in [`Self::arguments`], unless one of them has no value.
    #[doc(hidden)]
    pub fn fill(
        &self,
        text: &str,
        space: &Space,
        params: &Params,
        fill: impl Fn(&str) -> Option<String>,
    ) -> Option<String> {
        let writer = Writer { command: self, space, params, fill: &fill };
        writer.joined(&writer.pieces(text))
    }
}

struct Writer<'a> {
    command: &'a Command,
    space: &'a Space,
    params: &'a Params,
    fill: &'a dyn Fn(&str) -> Option<String>,
}

impl Writer<'_> {
    fn pieces<'w>(&self, word: &'w str) -> Vec<Piece<'w>> {
        placeholder::pieces(word, |name| {
            self.space.get(name).is_some()
                || FILLED_IN.contains(&name)
                || (placeholder::is_added(name, word) && (self.fill)(name).is_some())
        })
    }

    fn value(&self, name: &str) -> Option<Value> {
        match self.space.get(name) {
            Some(_) => self.params.get(name).cloned(),
            None => (self.fill)(name).map(|text| text.parse().map_or(Value::Text(text), Value::Int)),
        }
    }

    /// What one word of the command becomes, unless it is left out.
    fn placed(&self, pieces: &[Piece<'_>], follows_option: bool) -> Option<Vec<String>> {
        match *pieces {
            [Piece::Name(name)] if follows_option => {
                self.value(name).filter(|value| !self.is_omitted(value)).map(|value| self.after_option(&value))
            }
            [Piece::Text(key), Piece::Name(name)] if key.ends_with('=') && !key.contains(char::is_whitespace) => {
                self.assigned(key, &self.value(name)?).map(|word| vec![word])
            }
            _ => self.joined(pieces).map(|word| vec![word]),
        }
    }

    fn appended(&self, name: &str, value: &Value) -> Vec<String> {
        let option = format!("--{name}");
        match (self.command.style, value) {
            (Style::Hydra | Style::Plain, _) => Vec::from_iter(self.assigned(&format!("{name}="), value)),
            (_, Value::Bool(is_on)) if self.command.bare_flags => Vec::from_iter(is_on.then_some(option)),
            // As a word of its own, text such as `-O2` would be taken for an option.
            (Style::Space, _) if !self.is_omitted(value) && !value.as_str().is_some_and(|it| it.starts_with('-')) => {
                [vec![option], self.after_option(value)].concat()
            }
            _ => Vec::from_iter(self.assigned(&format!("{option}="), value)),
        }
    }

    /// The word for a `key` that ends in `=`, unless it is left out.
    fn assigned(&self, key: &str, value: &Value) -> Option<String> {
        match (key.starts_with('-'), self.command.style) {
            (true, _) if self.is_omitted(value) => None,
            (false, Style::Hydra) => Some(format!("{key}{}", hydra::value(value))),
            _ => Some(format!("{key}{}", self.text(value))),
        }
    }

    /// In the `space` style, each item of a flat list is a word, as argparse's `nargs` takes them.
    fn after_option(&self, value: &Value) -> Vec<String> {
        match value {
            Value::List(items) if self.command.style == Style::Space && items.iter().all(Value::is_scalar) => {
                items.iter().map(|item| self.word(item)).collect()
            }
            _ => vec![self.word(value)],
        }
    }

    fn joined(&self, pieces: &[Piece<'_>]) -> Option<String> {
        pieces.iter().try_fold(String::new(), |text, piece| {
            // A shell may yet split the text into words.
            let starts_word = text.is_empty() || text.ends_with([' ', '\t', '\n', '"', '\'']);
            Some(match piece {
                Piece::Text(more) => text + *more,
                Piece::Name(name) if starts_word => text + self.word(&self.value(name)?).as_str(),
                Piece::Name(name) => text + self.text(&self.value(name)?).as_str(),
            })
        })
    }

    /// A value that begins a word. There, argparse takes `-1e-5` for an option, and `-0.00001` for a number.
    fn word(&self, value: &Value) -> String {
        match *value {
            Value::Float(float) if float < 0.0 && float.fract() == 0.0 => format!("{float:.1}"),
            Value::Float(float) if float < 0.0 => float.to_string(),
            _ => self.text(value),
        }
    }

    fn text(&self, value: &Value) -> String {
        match (value, self.command.null_word()) {
            (Value::Null, Some(word)) => word.to_owned(),
            (Value::List(_) | Value::Map(_), _) if self.command.style == Style::Hydra => hydra::value(value),
            _ => value.to_string(),
        }
    }

    /// Whether an option with this value is left out.
    fn is_omitted(&self, value: &Value) -> bool {
        *value == Value::Null && self.command.null_word().is_none()
    }
}
