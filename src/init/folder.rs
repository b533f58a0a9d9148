//! The folder that gets the study, which need not exist until there is something to write.

use std::fs;
use std::io::{self, Write};
use std::iter;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};

use crate::BadInput;

pub struct Folder {
    typed: PathBuf,
    /// Absolute and without links, as `tuner run` will see it.
    real: PathBuf,
}

impl Folder {
    pub fn new(path: &Path) -> Result<Self> {
        let real = real(path)?;
        if real.exists() && !real.is_dir() {
            let mend = "expected a folder; name data with `--data`, and a command after `--`";
            return Err(BadInput(format!("{} is a file, and {mend}", path.display())).into());
        }
        text(&real)?;
        Ok(Self { typed: path.to_owned(), real })
    }

    /// The path of a file in here, as its user would type it.
    pub fn as_typed(&self, name: &str) -> PathBuf {
        if self.typed == Path::new(".") { name.into() } else { self.typed.join(name) }
    }

    /// `path` as seen from here. It is relative, so that the two can move together, unless `path` is absolute
    /// and lies elsewhere.
    pub fn path_to(&self, path: &Path) -> Result<String> {
        // A link to data stays a link.
        let goal = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => real(&Path::new(".").join(parent))?.join(name),
            _ => real(path)?,
        };
        if path.is_absolute() && !goal.starts_with(&self.real) {
            return text(path);
        }
        let shared = iter::zip(&self.real, &goal).take_while(|(ours, theirs)| ours == theirs).count();
        let up = self.real.components().skip(shared).map(|_| Component::ParentDir);
        let way: PathBuf = up.chain(goal.components().skip(shared)).collect();
        if way.as_os_str().is_empty() { Ok(".".to_owned()) } else { text(&way) }
    }

    pub fn check_free(&self, name: &str) -> Result<(), BadInput> {
        if self.real.join(name).symlink_metadata().is_ok() { Err(self.taken(name)) } else { Ok(()) }
    }

    /// Writes a new file. One that is already there is left alone, and is an error unless it holds the same.
    pub fn write(&self, name: &str, content: &str) -> Result<()> {
        fs::create_dir_all(&self.real).with_context(|| format!("cannot make the folder {}", self.typed.display()))?;
        let path = self.real.join(name);
        let written = match fs::File::create_new(&path) {
            Ok(mut file) => file.write_all(content.as_bytes()).inspect_err(|_| drop(fs::remove_file(&path))),
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            Err(_) if holds(&path, content) => Ok(()),
            Err(_) => return Err(self.taken(name).into()),
        };
        written.with_context(|| format!("cannot write {}", self.as_typed(name).display()))
    }

    fn taken(&self, name: &str) -> BadInput {
        let path = self.as_typed(name);
        BadInput(format!("{} already exists; move it away, or name another folder", path.display()))
    }
}

fn holds(path: &Path, content: &str) -> bool {
    path.metadata().is_ok_and(|file| file.len() == content.len() as u64)
        && fs::read(path).is_ok_and(|bytes| bytes == content.as_bytes())
}

/// Like `canonicalize`, for a path whose end may be missing.
fn real(path: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).context("cannot tell the current folder")?.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = real.canonicalize().unwrap_or(real);
        }
    }
    Ok(real)
}

fn text(path: &Path) -> Result<String> {
    let not_text = || BadInput(format!("the path {} is not UTF-8; rename it", path.display()));
    Ok(path.to_str().ok_or_else(not_text)?.to_owned())
}
