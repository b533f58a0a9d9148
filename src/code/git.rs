//! What git knows about a folder of code.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The repository that a folder belongs to. If git is missing or refuses it, nothing is known of its commits.
pub struct Repository {
    folder: PathBuf,
}

impl Repository {
    /// A folder that its repository ignores as a whole is no part of it.
    pub fn around(folder: &Path) -> Option<Self> {
        let top = folder.ancestors().find(|each| each.join(".git").exists())?;
        let repository = Self { folder: folder.to_owned() };
        (top == folder || repository.git(&["check-ignore", "--quiet", "."]).is_none()).then_some(repository)
    }

    pub fn commit(&self) -> Option<String> {
        Some(String::from_utf8(self.git(&["rev-parse", "--verify", "HEAD"])?).ok()?.trim().to_owned())
    }

    /// The files that were added although a pattern ignores them.
    pub fn tracked_but_ignored(&self) -> Vec<PathBuf> {
        self.paths(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"])
    }

    /// Whether any of `files` is untracked, or a tracked file other than the `private` ones differs from the commit.
    pub fn is_dirty(&self, files: &[&Path], private: &[PathBuf]) -> bool {
        let tracked: HashSet<_> = self.paths(&["ls-files", "-z"]).into_iter().collect();
        // A submodule, or a link to a folder, is tracked as one path.
        let is_tracked = |file: &&Path| file.ancestors().any(|path| tracked.contains(path));
        let changed = self.paths(&["diff", "-z", "--name-only", "--relative", "HEAD", "--"]);
        !files.iter().all(is_tracked) || changed.iter().any(|path| !private.contains(path))
    }

    fn paths(&self, arguments: &[&str]) -> Vec<PathBuf> {
        let output = self.git(arguments).unwrap_or_default();
        let names = output.split(|byte| *byte == 0).filter(|name| !name.is_empty());
        names.map(|name| self.folder.join(OsStr::from_bytes(name))).collect()
    }

    fn git(&self, arguments: &[&str]) -> Option<Vec<u8>> {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks").args(arguments).current_dir(&self.folder).stdin(Stdio::null());
        git.output().ok().filter(|output| output.status.success()).map(|output| output.stdout)
    }
}
