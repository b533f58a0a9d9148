//! Commands for a user to paste, with the options that lead to the same oracle.

use std::path::Path;

use crate::hint::shell_word;
use crate::spec::StudySpec;

/// The options that reach an oracle.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Hints {
    /// `--oracle` or `--dir`, as [`option`] writes it. Empty for the default folder.
    pub place: String,
    /// `--token-file` and `--tls-ca`, likewise.
    pub access: String,
}

impl Hints {
    pub fn new(place: String, access: String) -> Self {
        Self { place, access }
    }

    pub fn in_folder(folder: &Path) -> Self {
        Self::new(option("dir", &folder.to_string_lossy()), String::new())
    }

    /// A command of `tuner` about a study. `options` begins with a space, if there are any.
    pub fn command(&self, command: &str, study: &str, options: &str) -> String {
        let Self { place, access } = self;
        match shell_word(study) {
            name if study.starts_with('-') => format!("tuner {command}{options}{place}{access} -- {name}"),
            name => format!("tuner {command} {name}{options}{place}{access}"),
        }
    }

    /// The same without options, in backticks.
    pub fn about(&self, command: &str, study: &str) -> String {
        format!("`{}`", self.command(command, study, ""))
    }

    /// The command that applies a study's file.
    pub fn create(&self) -> String {
        format!("tuner create STUDY.yaml{}{}", self.place, self.access)
    }

    /// The command that applies a study's file and trains it, in a folder without an oracle.
    pub fn run(&self) -> String {
        format!("tuner run STUDY.yaml{}", self.place)
    }

    /// The two ways to get an oracle in a folder that has none, in words.
    pub fn start_oracle(&self) -> String {
        format!("`oracle-server{0}`, or `tuner run{0}` with the study's file", self.place)
    }

    pub fn worker(&self, oracle: &str, spec: &StudySpec) -> String {
        let consent = if spec.command().is_some() { " --allow-commands" } else { "" };
        format!("tuner-worker{}{}{}{consent}", option("oracle", oracle), self.access, option("study", &spec.name))
    }
}

/// An option with its value, after a space.
pub fn option(name: &str, value: &str) -> String {
    format!(" --{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, shell_word(value))
}

/// A path as one argument in a shell, and no option.
pub fn path_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.into_owned() })
}
