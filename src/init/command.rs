//! A study of a user's command, with a space that is guessed from its arguments.

use std::path::Path;

use anyhow::Result;
use tuner_core::spec::is_filled_in;

use super::draft::Draft;
use super::folder::Folder;
use crate::cli::Init;
use crate::{BadInput, yaml};

pub fn draft(options: &Init, folder: &Folder) -> Result<Draft> {
    check_needs_no_shell(&options.command)?;
    let metric = options.metric.as_deref().unwrap_or("val_loss");
    let goal = options.goal_for(metric)?;
    let mut words = options.command.clone();
    let mut found = parameters(&mut words)?;
    let how = if found.is_empty() {
        found.extend(Parameter::guess("lr", None));
        "appended as `--name=value`"
    } else {
        "filled in where the command has `{name}`, so give a new one its place there"
    };

    let name = options.name_after(Path::new(script(&words)));
    let space: String = found.iter().map(|each| format!("  {}: {}\n", yaml::inline(&each.name), each.domain)).collect();
    let given: Vec<_> =
        found.iter().filter_map(|each| Some(format!("{}: {}", yaml::inline(&each.name), each.given?))).collect();
    let points = match given.join(", ") {
        point if point.is_empty() => point,
        point => format!("\npoints:                         # tried first\n  - {{{point}}}\n"),
    };
    let (quoted, in_json) = (yaml::inline(metric), serde_json::to_string(metric)?);
    let in_text = &in_json[1..in_json.len() - 1];
    let (code, travels) = super::code::key(folder)?;
    let train = train(&words, options.data.as_deref(), folder)? + &code;
    let study = format!(
        r#"# Tunes a command. It reports by printing a line like this after each epoch, or once at its end without the epoch:
#
#     epoch=3 {in_text}=0.21
#
# TensorBoard files under $TUNER_LOG_DIR are read too, and so are JSON lines in $TUNER_METRICS_FILE. Such a line may
# name a file that was saved in $TUNER_CHECKPOINT_DIR, which an interrupted run then finds at $TUNER_RESUME_FROM:
#
#     {{"step": 3, {in_json}: 0.21, "checkpoint": "step-3.pt"}}

name: {name}
objective: {{metric: {quoted}, goal: {goal}}}

max_trials: 20                  # raise it later, and only the extra trials run
# scheduler: asha               # ends bad trials early, if the command reports every epoch

# These ranges are guesses. Parameters are {how}.
space:
{space}  # layers: {{type: int, min: 1, max: 4}}
  # optimizer: {{type: choice, values: [adam, sgd]}}
{points}
train:                          # no shell is involved, and paths are relative to this file
{train}"#
    );
    let names: Vec<_> = found.iter().map(|each| each.name.as_str()).collect();
    let summary = format!(
        "command  {}\n\
         code     {travels}\n\
         space    {}: a guess, to look over in the file\n\
         metric   {metric}, to {goal}; print it as `{metric}=0.21`",
        words.join(" "),
        names.join(", "),
    );
    Ok(Draft { study, summary })
}

fn check_needs_no_shell(words: &[String]) -> Result<(), BadInput> {
    match words {
        [program, ..] if Path::new(program).exists() => Ok(()),
        [line] if line.contains(' ') => {
            Err(BadInput(format!("no shell will split `{line}`, so write it without the quotes")))
        }
        [first, ..] if first.split_once('=').is_some_and(|(variable, _)| is_name(variable)) => {
            Err(BadInput(format!("no shell will set `{first}`, so put `env` before it")))
        }
        _ => Ok(()),
    }
}

/// The word that says most about a command. In `python train.py` and `python -m train`, that is not the program.
fn script(words: &[String]) -> &str {
    let file = words[1..].iter().find(|word| Path::new(word).is_file());
    let module = || words.iter().skip_while(|word| *word != "-m").nth(1).filter(|word| is_name(word));
    file.or_else(module).unwrap_or(&words[0])
}

/// The lines under `train`.
fn train(words: &[String], data: Option<&Path>, folder: &Folder) -> Result<String> {
    let mut train = format!("  command: {}\n", yaml::inline(words));
    let workdir = folder.path_to(Path::new("."))?;
    if workdir != "." {
        train += &format!("  workdir: {}\n", yaml::inline(&workdir));
    }
    if let Some(data) = data {
        data.metadata().map_err(|error| BadInput(format!("cannot read {}: {error}", data.display())))?;
        let path = yaml::inline(&folder.path_to(data)?);
        train += &format!("  data: {{path: {path}}}   # each worker's copy is at `{{data}}` and $TUNER_DATA\n");
    } else if words.iter().any(|word| placeholder(word) == Some("data")) {
        return Err(BadInput("the command has `{data}`; name that file or folder with `--data`".into()).into());
    }
    Ok(train)
}

struct Parameter {
    name: String,
    domain: String,
    /// The value that the command had.
    given: Option<f64>,
}

impl Parameter {
    /// For a name that everybody tunes, the usual range, or one around the value that is `given`.
    fn guess(name: &str, given: Option<f64>) -> Option<Self> {
        let around = || {
            let middle = Some(given.unwrap_or(1e-3)).filter(|middle| (1e-12..1e6).contains(middle))?;
            Some(format!("{{type: float, min: {:.0e}, max: {:.0e}, log: true}}", middle / 10.0, middle * 10.0))
        };
        let share = |min: f64, max: f64| {
            let value = Some(given.unwrap_or(min)).filter(|value| (0.0..1.0).contains(value))?;
            Some(format!("{{type: float, min: {}, max: {}}}", min.min(value), max.max(value)))
        };
        let domain = match name.rsplit('.').next()?.to_lowercase().replace('-', "_").as_str() {
            "lr" | "learning_rate" | "weight_decay" | "wd" => around()?,
            "dropout" => share(0.0, 0.5)?,
            "momentum" => share(0.5, 0.99)?,
            "batch_size" => {
                let size = Some(given.unwrap_or(64.0)).filter(|size| *size >= 2.0 && size.fract() == 0.0)?;
                format!("{{type: choice, values: [{}, {size}, {}]}}", (size / 2.0).floor(), size * 2.0)
            }
            _ => return None,
        };
        Some(Self { name: name.to_owned(), domain, given })
    }
}

/// Finds the placeholders among a command's arguments, and makes more of settings such as `--lr 0.01` and `lr=0.01`.
fn parameters(words: &mut [String]) -> Result<Vec<Parameter>, BadInput> {
    let mut found: Vec<Parameter> = Vec::new();
    for index in 1..words.len() {
        let parameter = if let Some(name) = placeholder(&words[index]) {
            let domain = "{type: float, min: 0, max: 1}".to_owned();
            let unknown = Parameter { name: name.to_owned(), domain, given: None };
            (!is_filled_in(name)).then(|| Parameter::guess(name, None).unwrap_or(unknown))
        } else if let Some((parameter, word)) = setting(&words[index - 1], &words[index]) {
            words[index] = word;
            Some(parameter)
        } else {
            None
        };
        let Some(new) = parameter else { continue };
        match found.iter().find(|old| old.name == new.name) {
            None => found.push(new),
            Some(old) if old.given == new.given => {}
            Some(_) => return Err(BadInput(format!("the command gives `{}` two values; keep one", new.name))),
        }
    }
    Ok(found)
}

/// The name in `{name}` or `key={name}`. Braces anywhere else are likelier to be code.
fn placeholder(word: &str) -> Option<&str> {
    let value = word.split_once('=').map_or(word, |(_, value)| value);
    value.strip_prefix('{')?.strip_suffix('}').filter(|name| is_name(name))
}

/// The parameter that `word` gives a number to, and the word with a placeholder for that number.
fn setting(before: &str, word: &str) -> Option<(Parameter, String)> {
    let (key, value) = word.split_once('=').or_else(|| before.starts_with('-').then_some((before, word)))?;
    let name = Some(key.trim_start_matches('-')).filter(|name| is_name(name))?;
    let parameter = Parameter::guess(name, Some(value.parse().ok()?))?;
    Some((parameter, format!("{}{{{name}}}", word.strip_suffix(value)?)))
}

fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tuned(line: &str) -> (String, Vec<String>) {
        let mut words: Vec<_> = line.split(' ').map(str::to_owned).collect();
        let found = parameters(&mut words).unwrap().into_iter().map(|each| format!("{}: {}", each.name, each.domain));
        (words.join(" "), found.collect())
    }

    #[test]
    fn usual_settings_are_searched_around_their_values() {
        let (line, space) = tuned("t --lr 0.003 --epochs 9 --batch-size=32 model.dropout=0.7");
        assert_eq!(line, "t --lr {lr} --epochs 9 --batch-size={batch-size} model.dropout={model.dropout}");
        let expected = [
            "lr: {type: float, min: 3e-4, max: 3e-2, log: true}",
            "batch-size: {type: choice, values: [16, 32, 64]}",
            "model.dropout: {type: float, min: 0, max: 0.7}",
        ];
        assert_eq!(space, expected);
    }

    #[test]
    fn a_placeholder_is_a_parameter_unless_the_worker_fills_it_in() {
        let (_, space) = tuned("t {alpha} --again={alpha} --seed={seed} --fold={execution}");
        assert_eq!(space, ["alpha: {type: float, min: 0, max: 1}"]);
    }

    #[test]
    fn what_cannot_be_searched_stays_as_it_is() {
        let line = "t --lr auto --wd 0 --dropout=nan --batch-size inf lr 0.1 print({x}) {} {0}";
        assert_eq!(tuned(line), (line.to_owned(), Vec::new()));
    }
}
