//! Commands for a user to paste, with the options that lead to the same oracle.

use std::path::Path;

use tuner_core::hint::shell_word;
use tuner_core::spec::StudySpec;
use tuner_proto::Address;

/// Gives each command in backticks.
#[derive(Clone, Default)]
pub struct Hints {
    /// `--oracle` or `--dir`, as [`option`] writes it. Empty for the default folder.
    pub place: String,
    /// `--token-file` and `--tls-ca`, likewise.
    pub access: String,
}

impl Hints {
    /// A command of `tuner` about a study.
    pub fn about(&self, command: &str, study: &str) -> String {
        let Self { place, access } = self;
        match shell_word(study) {
            name if study.starts_with('-') => format!("`tuner {command}{place}{access} -- {name}`"),
            name => format!("`tuner {command} {name}{place}{access}`"),
        }
    }

    /// The two ways to get an oracle in a folder that has none.
    pub fn oracle(&self) -> String {
        format!("`oracle-server{0}`, or `tuner run{0}` with the study's file", self.place)
    }

    pub fn worker(&self, oracle: &Address, spec: &StudySpec) -> String {
        let options = option("oracle", &oracle.to_string()) + &self.access + &option("study", &spec.name);
        let consent = if spec.command().is_some() { " --allow-commands" } else { "" };
        // The folder's own token lasts only until its oracle restarts.
        let lacks_token = oracle.has_token() && !self.access.starts_with(" --token-file");
        format!("`tuner-worker{options}{consent}`{}", if lacks_token { " and the oracle's `--token-file`" } else { "" })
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
