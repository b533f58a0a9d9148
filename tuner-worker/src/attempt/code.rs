//! An attempt's private copy of its study's code.
//!
//! The copy repeats the folder's whole path below the attempt's folder. So a relative path, even one that begins with
//! `..`, leads from the command's folder to the same name as it did where the study was written.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tuner_core::hint;
use tuner_core::spec::{Code, Command, PinnedCode, is_path_border, normalized};

use crate::slot::Slot;

/// How programs say that a file is missing, in lower case.
const MISSING: [&str; 9] = [
    "no such file",
    "not found",
    "not find",
    "n't find",
    "not exist",
    "n't exist",
    "not open",
    "n't open",
    "no module named",
];

pub struct CodeCopy {
    /// What stands for `/`.
    root: PathBuf,
    /// Where the code was when the study was written.
    origin: PathBuf,
    /// The paths that the snapshot lacks.
    left_out: Vec<PathBuf>,
    /// The paths to link to that this node lacks.
    unlinked: Vec<PathBuf>,
}

impl CodeCopy {
    /// Unpacks the snapshot into `root` by way of `folder`, unless it is there, and makes `command` run in it.
    pub async fn new(
        slot: &Slot,
        code: &Code,
        pinned: &PinnedCode,
        command: &mut Command,
        root: PathBuf,
        folder: &Path,
    ) -> Result<Self> {
        let left_out = pinned.left_out.iter().map(|path| code.path.join(path)).collect();
        let mut copy = Self { root, origin: code.path.clone(), left_out, unlinked: Vec::new() };
        let (target, workdir) = (copy.path_of(&code.path), normalized(command.workdir.as_ref().unwrap_or(&code.path)));
        if !target.exists() {
            let unpacked = slot.data.unpack(&pinned.snapshot.artifact, &slot.link, &folder.join("unpacked")).await;
            let unpacked = unpacked.context("cannot fetch `train.code`; `tuner create` sends it again")?;
            let placed = fs::create_dir_all(&target).and_then(|()| fs::rename(unpacked, &target));
            placed.with_context(|| format!("cannot write in {}", folder.display()))?;
        }

        copy.redirect_all(command);
        for path in &code.link {
            let source = match slot.settings.workdir.as_ref().zip(path.strip_prefix(&workdir).ok()) {
                Some((own, inside)) => own.join(inside),
                None => path.clone(),
            };
            if source.exists() { copy.link(path, &source)? } else { copy.unlinked.push(path.clone()) }
        }
        let outputs = pinned.empty_folders.iter().map(|path| code.path.join(path));
        for folder in outputs.chain([workdir.clone()]).map(|folder| copy.path_of(&folder)) {
            fs::create_dir_all(&folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        }
        command.workdir = Some(copy.path_of(&workdir));
        Ok(copy)
    }

    /// Makes `path` lead to `source` in the copy, unless something is there.
    pub fn link(&self, path: &Path, source: &Path) -> Result<()> {
        let link = self.path_of(path);
        if link.symlink_metadata().is_ok() {
            return Ok(());
        }
        let linked = link.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| symlink(source, &link));
        linked.with_context(|| format!("cannot link to {}", source.display()))
    }

    fn path_of(&self, path: &Path) -> PathBuf {
        self.root.iter().chain(normalized(path).iter().skip(1)).collect()
    }

    /// An absolute path to a file of the snapshot would otherwise escape the copy. A folder may be meant for results,
    /// so only those of a search path follow.
    fn redirect_all(&self, command: &mut Command) {
        command.words.iter_mut().for_each(|word| self.redirect(word, Path::is_file));
        for (name, value) in &mut command.env {
            self.redirect(value, if name.ends_with("PATH") { Path::exists } else { Path::is_file });
        }
        if let Some(config) = command.config.as_mut().filter(|config| config.starts_with(&self.origin)) {
            *config = self.path_of(config);
        }
    }

    fn redirect(&self, text: &mut String, is_code: fn(&Path) -> bool) {
        let origin = self.origin.to_string_lossy();
        let starts = Vec::from_iter(text.rmatch_indices(&*origin).map(|(start, _)| start));
        for start in starts {
            let (before, rest) = text.split_at(start);
            let cut = rest[origin.len()..].find(is_path_border).map_or(rest, |end| &rest[..origin.len() + end]);
            let is_inside = |path: &Path| path.starts_with(&self.origin) && is_code(&self.path_of(path));
            let path = [rest, cut].into_iter().find(|path| is_inside(Path::new(path)));
            if let Some(path) = path.filter(|_| before.is_empty() || before.ends_with(is_path_border)) {
                let (end, copied) = (start + path.len(), self.path_of(Path::new(path)));
                text.replace_range(start..end, &copied.to_string_lossy());
            }
        }
    }

    /// The likely cause of a failure whose message tells of a missing file, with its mend.
    pub fn explain(&self, message: &str) -> Option<String> {
        let message = message.replace(&*self.path_of(&self.origin).to_string_lossy(), "");
        let complaints =
            || message.lines().filter(|line| MISSING.iter().any(|words| line.to_lowercase().contains(words)));
        let is_missed = |path: &&PathBuf| {
            let mut names =
                complaints().flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)));
            // A module is named without `.py`, and after its packages.
            let module = |name: &str| name.rsplit('.').next().is_some_and(|it| path.file_stem() == Some(it.as_ref()));
            names.any(|name| path.file_name() == Some(name.as_ref()) || module(name))
        };
        if let Some(path) = self.unlinked.iter().find(is_missed) {
            return Some(format!(
                "{} does not travel with `train.code`, and this node lacks it. Put it there, or give the worker a \
                 `--workdir` that has it. Data travels if `train.data` names it",
                path.display()
            ));
        }
        let cause = match self.left_out.iter().filter(|path| !self.path_of(path).is_symlink()).find(is_missed) {
            Some(path) => format!("leaves out {}", hint::list(path.strip_prefix(&self.origin).ok()?.to_str())),
            None => complaints().any(|line| line.contains("../")).then(|| "has nothing from outside".to_owned())?,
        };
        Some(format!(
            "The command runs in a copy of {}, which {cause}. Name such a path under `link`, as in \
             `code: {{path: ., link: [data]}}`, or in `train.data` to send it along",
            self.origin.display()
        ))
    }
}
