//! Which of a folder's files are code.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use bytesize::ByteSize;
use ignore::gitignore::Gitignore;
use tuner_core::limits::{CODE_BYTES, CODE_FILES};

use super::git::Repository;

/// Has the syntax of `.gitignore`, and wins over it.
const IGNORE_FILE: &str = ".tunerignore";
const CACHES: [&str; 6] = [".git", "__pycache__", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache"];
/// Each marks a folder that the tuner wrote: an oracle's or its backup, a worker's, and a model's.
const TUNER_MARKS: [&str; 3] = ["oracle.db", "slot-1/id", "trial.json"];
/// What an oracle whose `--dir` is the code's own folder keeps there.
const ORACLE_FILES: [&str; 9] = [
    "oracle.db",
    "oracle.db-wal",
    "oracle.db-shm",
    "oracle.lock",
    "oracle.token",
    "oracle.der",
    "oracle.server",
    "artifacts",
    "worker",
];
/// Each marks a folder that works only where it was made: a virtual environment, one of conda, and a build's cache.
const LOCAL_MARKS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];
const LARGEST_NAMED: usize = 5;

/// The files and folders of a snapshot. A link counts as what it leads to.
pub struct Listing {
    pub folder: PathBuf,
    /// Absolute paths, with the sizes of those that are files.
    entries: BTreeMap<PathBuf, Option<u64>>,
}

impl Listing {
    /// Stops soon after [`CODE_FILES`], since a link may lead to a whole data set.
    pub fn new(folder: &Path, repository: Option<&Repository>, excluded: Vec<PathBuf>) -> Result<Self> {
        ensure!(folder.is_dir(), "expected a folder, and {} is none", folder.display());
        let is_wanted = move |path: &Path| {
            // A link may give a token another name.
            let real = path.canonicalize().unwrap_or_default();
            !excluded.iter().any(|each| each == path || (*each == real && real.is_file()))
                && !is_never_code(path)
                && !has_any(path, &LOCAL_MARKS)
        };
        let (is_in_git, mut walk) = (repository.is_some(), ignore::WalkBuilder::new(folder));
        walk.hidden(false).ignore(false).follow_links(true).add_custom_ignore_filename(IGNORE_FILE);
        // Outside a repository only the folder's own files count, and inside none from above its top.
        walk.require_git(is_in_git).parents(is_in_git).git_global(is_in_git).git_exclude(is_in_git);
        let filter = is_wanted.clone();
        walk.filter_entry(move |entry| filter(entry.path()));

        let mut listing = Self { folder: folder.to_owned(), entries: BTreeMap::from([(folder.to_owned(), None)]) };
        // A link that is broken or leads in a circle, and a folder that cannot be read, are among what is left out.
        walk.build().flatten().take(CODE_FILES + 1).for_each(|entry| listing.add(entry.path()));
        for file in repository.map(Repository::tracked_but_ignored).unwrap_or_default() {
            let way = || file.ancestors().take_while(|path| *path != folder);
            if file.is_file() && way().all(&is_wanted) && !is_in_ignore_file(&file, folder) {
                way().for_each(|path| listing.add(path));
            }
        }
        listing.paths().try_for_each(check_patterns)?;
        Ok(listing)
    }

    fn add(&mut self, path: &Path) {
        if let Some(metadata) = path.metadata().ok().filter(|it| it.is_file() || it.is_dir()) {
            self.entries.insert(path.to_owned(), metadata.is_file().then_some(metadata.len()));
        }
    }

    /// Parents come first.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.entries.keys().map(PathBuf::as_path)
    }

    pub fn sizes(&self) -> impl Iterator<Item = (&Path, u64)> {
        self.entries.iter().filter_map(|(path, size)| Some((path.as_path(), (*size)?)))
    }

    pub fn files(&self) -> Vec<&Path> {
        self.sizes().map(|(path, _)| path).collect()
    }

    pub fn bytes(&self) -> u64 {
        self.sizes().map(|(_, size)| size).sum()
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.entries.contains_key(path)
    }

    pub fn relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.folder).unwrap_or(path)
    }

    /// What the listed folders hold besides, and a command might miss. Those nearest the top come first.
    pub fn left_out(&self) -> Vec<PathBuf> {
        let folders = self.entries.iter().filter(|(_, size)| size.is_none());
        let inside = folders.flat_map(|(folder, _)| fs::read_dir(folder)).flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> =
            inside.filter(|path| !self.contains(path) && !is_never_code(path) && path.to_str().is_some()).collect();
        paths.sort_by_cached_key(|path| (path.iter().count(), path.clone()));
        paths
    }

    /// The number of paths and of bytes in each entry of the top folder.
    pub fn totals(&self) -> BTreeMap<&Path, (usize, u64)> {
        let mut totals = BTreeMap::<_, (usize, u64)>::new();
        for (path, size) in &self.entries {
            if let Some(top) = self.relative(path).iter().next() {
                let (count, bytes) = totals.entry(Path::new(top)).or_default();
                (*count, *bytes) = (*count + 1, *bytes + size.unwrap_or(0));
            }
        }
        totals
    }

    pub fn check_size(&self) -> Result<()> {
        let size = |bytes| ByteSize(bytes).display().iec();
        let mend = format!(
            "List what is not code in `.gitignore` or `{IGNORE_FILE}`, or, if the command needs it, under `link`, as in \
             `code: {{path: ., link: [data]}}`"
        );
        if self.entries.len() > CODE_FILES {
            let fullest = self.totals().into_iter().max_by_key(|(_, total)| *total).map(|(path, _)| path);
            let fullest = fullest.unwrap_or(&self.folder).display();
            bail!(
                "code may have {CODE_FILES} files and folders, and this has more, most of all in `{fullest}`. {mend}"
            );
        }
        if self.bytes() > CODE_BYTES {
            let mut files: Vec<_> = self.sizes().collect();
            files.sort_by_key(|(_, bytes)| Reverse(*bytes));
            let name = |(path, bytes): &(&Path, u64)| format!("`{}` ({})", self.relative(path).display(), size(*bytes));
            let largest = files.iter().take(LARGEST_NAMED).map(name).collect::<Vec<_>>().join(", ");
            let (limit, found) = (size(CODE_BYTES), size(self.bytes()));
            bail!("code may have {limit}, and this has {found}. The largest files are {largest}. {mend}");
        }
        Ok(())
    }
}

/// Whether the nearest [`IGNORE_FILE`] that speaks of a file leaves it out.
fn is_in_ignore_file(file: &Path, top: &Path) -> bool {
    let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
    let mut answers = folders.map(|folder| {
        let (patterns, _) = Gitignore::new(folder.join(IGNORE_FILE));
        patterns.matched_path_or_any_parents(file, false).map(drop)
    });
    answers.find(|answer| !answer.is_none()).is_some_and(|answer| answer.is_ignore())
}

/// The walk drops every pattern after a line that is not UTF-8, which could send a secret along.
fn check_patterns(folder: &Path) -> Result<()> {
    for file in [".gitignore", IGNORE_FILE].map(|name| folder.join(name)) {
        let bytes = fs::read(&file).unwrap_or_default();
        ensure!(str::from_utf8(&bytes).is_ok(), "{} is not UTF-8; save the file as UTF-8", file.display());
    }
    Ok(())
}

fn is_never_code(path: &Path) -> bool {
    let is_named = |names: &[&str]| names.iter().any(|name| path.ends_with(name));
    is_named(&CACHES)
        || has_any(path, &TUNER_MARKS)
        || (is_named(&ORACLE_FILES) && path.with_file_name("oracle.db").exists())
}

fn has_any(folder: &Path, marks: &[&str]) -> bool {
    folder.is_dir() && marks.iter().any(|mark| folder.join(mark).exists())
}
