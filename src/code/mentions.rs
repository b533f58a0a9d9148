//! Finding the paths that a command needs although its snapshot lacks them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use tuner_core::spec::{Command, is_path_border, normalized};

use super::listing::Listing;

const SOURCES: [&str; 11] = ["py", "sh", "R", "r", "jl", "lua", "yaml", "yml", "toml", "json", "cfg"];
const LARGEST_SOURCE: u64 = 1 << 20;
#[rustfmt::skip]
const OUTPUT_WORDS: [&str; 19] = [
    "out", "output", "outputs", "run", "runs", "result", "results", "log", "logs", "checkpoint", "checkpoints", "ckpt",
    "ckpts", "save", "saved", "best", "last", "wandb", "mlruns",
];

/// Whether training seems to write there. Through a link, trials would resume from each other's files.
pub fn is_output(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    (name.split(|it: char| !it.is_alphabetic()).any(|word| OUTPUT_WORDS.contains(&word)) && !name.contains("data"))
        || fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none())
}

pub fn is_output_folder(path: &Path) -> bool {
    path.is_dir() && is_output(path)
}

/// A word of a command, and its parts that may be paths, as in `--data=x.csv` or a line for a shell.
pub fn pieces(word: &str) -> impl Iterator<Item = &str> {
    let parts = word.split(is_path_border);
    let value = word.split_once('=').map(|(_, value)| value);
    [word].into_iter().chain(value).chain(parts).filter(|piece| !piece.is_empty())
}

/// What must be linked for the relative paths in a command to lead where they do now.
pub fn named_by(command: &Command, listing: &Listing) -> BTreeSet<PathBuf> {
    let workdir = command.workdir.as_ref().unwrap_or(&listing.folder);
    let config = command.config.iter().filter_map(|config| config.to_str());
    let texts = command.words.iter().chain(command.env.values()).flat_map(|word| pieces(word)).chain(config);
    // Each attempt must write its metrics into a file of its own.
    let metrics = command.metrics.iter().flat_map(|source| &source.file).map(|file| normalized(&workdir.join(file)));
    let holds_metrics = |path: &PathBuf| metrics.clone().any(|file| file.starts_with(path));
    let is_input = |path: &PathBuf| !holds_metrics(path) && !is_output_folder(path);
    texts.filter_map(|text| missing_part(text, workdir, listing)).filter(is_input).collect()
}

/// The same for the paths that the listed sources seem to open, if they run in the listing's folder.
pub fn opened_by(listing: &Listing) -> BTreeSet<PathBuf> {
    let is_source = |path: &Path| path.extension().is_some_and(|own| SOURCES.iter().any(|known| own == *known));
    let mut found = BTreeSet::new();
    for (file, _) in listing.sizes().filter(|(path, size)| is_source(path) && *size <= LARGEST_SOURCE) {
        let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        // A bare word is likelier to be a variable.
        let quoted = ['"', '\'']
            .into_iter()
            .flat_map(|quote| text.lines().flat_map(move |line| line.split(quote).skip(1).step_by(2)));
        let with_sign = text.split_whitespace().flat_map(pieces).filter(|piece| piece.contains(['/', '.']));
        let candidates: BTreeSet<&str> = quoted.chain(with_sign).collect();
        found.extend(candidates.into_iter().filter_map(|text| missing_part(text, &listing.folder, listing)));
    }
    found.retain(|path| !is_output(path));
    found
}

/// The first step on a relative path that exists here, but would not in a copy of the snapshot.
fn missing_part(text: &str, workdir: &Path, listing: &Listing) -> Option<PathBuf> {
    let (path, workdir) = (normalized(&workdir.join(text)), normalized(workdir));
    let is_in_copy =
        |part: &Path| listing.contains(part) || listing.folder.starts_with(part) || workdir.starts_with(part);
    let part = path.ancestors().take_while(|part| !is_in_copy(part)).last()?;
    (Path::new(text).is_relative() && part.exists()).then(|| part.to_owned())
}
