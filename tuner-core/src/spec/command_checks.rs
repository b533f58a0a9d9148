//! Signs that a command is not given what its study file means it to be.

use super::placeholder::{self, ADDED, FILLED_IN};
use super::{Command, SpecError, StudySpec, Style, Train, hydra};
use crate::space::Space;
use crate::{Value, hint};

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "ash"];
/// The options of torchrun that override what a gang's variables tell it.
const RENDEZVOUS_OPTIONS: [&str; 7] =
    ["--standalone", "--nnodes", "--node-rank", "--master-addr", "--master-port", "--rdzv-backend", "--rdzv-endpoint"];

impl Command {
    /// Braces around an unknown name are text, as in a line of Python. Where they are a whole value, they are a
    /// typing error if the name is nearly a known one, or if the command is too new to rely on that.
    pub(super) fn check(&self, space: &Space) -> Result<(), SpecError> {
        let known = || space.names().chain(FILLED_IN);
        let is_new = self.style != Style::Equals || self.config.is_some() || self.has_added_placeholders(space);
        for (index, word) in self.words.iter().enumerate() {
            if let Some(name) = placeholder::whole_value(word)
                && !known().chain(ADDED).any(|known| known == name)
                && (hint::nearest(name, known()).is_some() || (is_new && is_name(name)))
            {
                return Err(at_word(index, unknown(name, space)));
            }
        }
        Ok(())
    }
}

impl StudySpec {
    /// What is probably a mistake in the command, though it can be run.
    #[doc(hidden)]
    pub fn command_warnings(&self) -> Vec<SpecError> {
        let (Some(train), Some(command), space) = (&self.train, self.command(), &self.space) else { return Vec::new() };
        let others = [forgotten, swallowed, unused_config, omitted_null, shared_folder, unfilled_value, own_rendezvous];
        unfilled(train, command, space).into_iter().chain(others.iter().flat_map(|it| it(command, space))).collect()
    }
}

fn at_word(index: usize, problem: String) -> SpecError {
    SpecError::new(["train", "command", &index.to_string()], problem)
}

fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && text.chars().all(|it| it.is_alphanumeric() || "_-./".contains(it))
}

fn unknown(name: &str, space: &Space) -> String {
    let known = || space.names().chain(FILLED_IN).chain(ADDED);
    let mend = match hint::nearest(name, known()) {
        Some(near) => format!("did you mean `{{{near}}}`?"),
        None if name.contains("fold") => {
            "a fold can be `{execution}`, from 1, or `{execution_index}`, from 0".to_owned()
        }
        None => format!("the placeholders are {}", hint::list(known())),
    };
    format!("unknown placeholder `{{{name}}}`; {mend}")
}

/// Names in braces that nothing fills in. Within a script, only the value of an option is taken for a placeholder.
fn unfilled(train: &Train, command: &Command, space: &Space) -> Vec<SpecError> {
    let problem = |name: &str| {
        let needs = |key: &str| Some(format!("`{{{name}}}` has no value without `train.{key}`"));
        match name {
            _ if space.get(name).is_some() => None,
            "data" if train.data.is_none() => needs(name),
            "config" if command.config.is_none() => needs(name),
            "max_steps" if train.max_steps.is_none() => needs(name),
            _ if FILLED_IN.contains(&name) || ADDED.contains(&name) => None,
            _ => Some(unknown(name, space)),
        }
    };
    let words = command.words.iter().enumerate().map(|(index, word)| (["command".to_owned(), index.to_string()], word));
    let env = command.env.iter().map(|(name, value)| (["env".to_owned(), name.clone()], value));
    let file = command.metrics.iter().flat_map(|it| &it.file).map(|it| (["metrics", "file"].map(str::to_owned), it));
    let mut warnings = Vec::new();
    for ([section, key], text) in words.chain(env).chain(file) {
        let parts: Vec<&str> = text.split_whitespace().collect();
        for (index, part) in parts.iter().enumerate() {
            let is_value =
                parts.len() == 1 || part.starts_with("--") || (index > 0 && parts[index - 1].starts_with("--"));
            let names = placeholder::names(part, is_name).into_iter().filter(|_| is_value && !part.contains('('));
            warnings
                .extend(names.filter_map(problem).map(|problem| SpecError::new(["train", &section, &key], problem)));
        }
    }
    warnings
}

/// The searched parameters that no placeholder passes on, unless the command is known to read them by itself.
fn unplaced<'a>(command: &Command, space: &'a Space) -> Vec<&'a str> {
    let reads_them = !command.append_params || command.words.iter().any(|word| word.contains("TUNER_PARAMS"));
    let searched = space.searched().map(|(name, _)| name);
    searched.filter(|name| !reads_them && command.config.is_none() && !command.places(name)).collect()
}

fn forgotten(command: &Command, space: &Space) -> Option<SpecError> {
    let names = unplaced(command, space);
    let first = names.first().filter(|_| !command.appends(space))?;
    let problem = format!(
        "the command is not given {}: it has a placeholder for another parameter, so none is appended. \
         Add `{{{first}}}` to it or, if the script reads `TUNER_PARAMS`, set `append_params: false`",
        hint::list(&names)
    );
    Some(SpecError::new(["train", "command"], problem))
}

/// What follows the script of `sh -c` becomes `$0`, `$1` and so on.
fn swallowed(command: &Command, space: &Space) -> Option<SpecError> {
    let words = &command.words;
    let shell = words.iter().position(|word| SHELLS.contains(&word.rsplit('/').next().unwrap_or_default()))?;
    let takes_script = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
    let options = words[shell + 1..].iter().take_while(|word| word.starts_with('-') || *word == "pipefail");
    let index = shell + 2 + options.into_iter().position(takes_script)?;
    let script = words.get(index)?;
    let passes_on = ["$@", "$*", "${@", "${*", "$1", "${1"].iter().any(|all| script.contains(all));
    let has_name = index + 1 < words.len() || script.contains("$0") || script.contains("${0");
    let mut names = if command.appends(space) { unplaced(command, space) } else { Vec::new() };
    if command.style == Style::Hydra && !hydra::sets_output_folder(script) {
        names.push(hydra::OUTPUT_FOLDER);
    }
    if names.is_empty() || (passes_on && has_name) {
        return None;
    }
    let problem = format!(
        "the script is not given {}: a shell keeps the appended arguments to itself. Put `\"$@\"` in the script and \
         one more word, such as `sh`, after it or, if the script reads `TUNER_PARAMS`, set `append_params: false`",
        hint::list(if passes_on { &names[..1] } else { &names })
    );
    Some(at_word(index, problem))
}

fn unused_config(command: &Command, _: &Space) -> Option<SpecError> {
    let problem =
        "the command is not given the copy that holds the parameters; put `{config}` where it takes this file";
    (command.config.is_some() && !command.places("config")).then(|| SpecError::new(["train", "config"], problem))
}

fn omitted_null(command: &Command, space: &Space) -> Option<SpecError> {
    let are_options = command.appends(space) && matches!(command.style, Style::Equals | Style::Space);
    let is_option = |name: &str| {
        let is_value = |pair: &[String]| {
            let option = if pair[1].starts_with('{') { &pair[0] } else { &pair[1] };
            option.starts_with('-') && placeholder::whole_value(&pair[1]) == Some(name)
        };
        are_options || command.words.windows(2).any(is_value)
    };
    let (name, _) = space.iter().find(|(name, it)| it.domain.listed().contains(&Value::Null) && is_option(name))?;
    let problem = "for null its option is left out, so the script's own default applies. If that default is None, \
                   set `train.null_as: omit`; otherwise set it to the word that the script takes, as in `null_as: None`";
    command.null_as.is_none().then(|| SpecError::new(["space", name], problem))
}

fn shared_folder(command: &Command, _: &Space) -> Option<SpecError> {
    let index = command.words.iter().position(|word| hydra::sets_output_folder(word) && !word.contains('{'))?;
    let problem = "every trial writes to this one folder; put `{log_dir}` or `{trial}` in it".to_owned();
    Some(at_word(index, problem))
}

fn unfilled_value(command: &Command, space: &Space) -> Option<SpecError> {
    let is_folder =
        |value: &Value| value.as_str().is_some_and(|it| it.contains("{checkpoint_dir}") || it.contains("{log_dir}"));
    let (name, _) = space.iter().find(|(_, parameter)| parameter.domain.listed().iter().any(is_folder))?;
    let problem = "a placeholder in a value is filled in only for `train.config`; put this option in `train.command`";
    command.config.is_none().then(|| SpecError::new(["space", name], problem))
}

fn own_rendezvous(command: &Command, _: &Space) -> Option<SpecError> {
    command.nodes?;
    command.words.iter().enumerate().find_map(|(index, word)| {
        // A shell script may pass the variables on by itself.
        let dashed = Some(word.replace('_', "-")).filter(|_| !word.contains('$'))?;
        let option = dashed.split([' ', '=']).find(|part| RENDEZVOUS_OPTIONS.contains(part))?;
        let problem = format!("`{option}` overrides how the worker tells torchrun of the other nodes; take it out");
        Some(at_word(index, problem))
    })
}
