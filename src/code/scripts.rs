//! Noticing that a script has changed, in a study without `train.code`.

use std::collections::BTreeMap;
use std::path::Path;

use tuner_core::spec::{Command, StudySpec};
use tuner_core::{Digest, hint, limits};
use tuner_proto::archive;

use super::mentions::pieces;

const EXTENSIONS: [&str; 11] = ["py", "sh", "bash", "R", "r", "jl", "lua", "js", "rb", "pl", "ipynb"];
/// They are hashed again and again during a search.
const LARGEST: u64 = 16 << 20;

pub type Scripts = BTreeMap<String, Digest>;

/// The scripts that a study's command names, and its config, as they are now. A study with code needs none.
pub fn measure(spec: &StudySpec) -> Scripts {
    let command = spec.command().filter(|_| spec.code().is_none());
    command.and_then(|command| Some(measure_in(command, command.workdir.as_ref()?))).unwrap_or_default()
}

pub fn measure_in(command: &Command, workdir: &Path) -> Scripts {
    let is_script = |name: &&str| {
        let (path, is_own) = (workdir.join(name), Path::new(name).is_relative());
        path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known))
            || (is_own && command.words.first().is_some_and(|program| program == name))
    };
    let files = command.words.iter().flat_map(|word| pieces(word)).filter(is_script).map(str::to_owned);
    let module = command.words.iter().skip_while(|word| *word != "-m").nth(1).map(|name| name.replace('.', "/"));
    let modules = module.iter().flat_map(|path| [format!("{path}.py"), format!("{path}/__main__.py")]);
    let config = command.config.iter().map(|config| config.to_string_lossy().into_owned());
    let hashed = |name: String| {
        let path = workdir.join(&name);
        limits::check_name(&name).ok()?;
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST)?;
        Some((name, archive::measure_data(&path).ok()?.sha256))
    };
    files.chain(modules).chain(config).filter_map(hashed).collect()
}

/// Those that were there when the study's file was applied.
pub fn recorded(spec: &StudySpec) -> Scripts {
    spec.train.as_ref().map(|train| train.scripts.clone()).unwrap_or_default()
}

/// As in "`train.py` has changed", if any has.
pub fn change(old: &Scripts, new: &Scripts) -> Option<String> {
    let is_changed = |name: &&String| old.get(*name).is_some_and(|hash| *hash != new[*name]);
    match new.keys().filter(is_changed).collect::<Vec<_>>()[..] {
        [] => None,
        [name] => Some(format!("`{name}` has changed")),
        ref names => Some(format!("{} have changed", hint::list(names))),
    }
}

/// What to tell of a [`change`] in a study that has trials.
pub fn warning(change: &str) -> String {
    format!(
        "warning: {change}, so the trials from now on may not compare with the earlier ones. With `code: .` under \
         `train`, each trial keeps and records its code"
    )
}
