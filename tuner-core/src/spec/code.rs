//! `train.code`: the folder that travels with a command.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::field::{Field, Result};
use crate::CodeSnapshot;

/// The digits of a commit in a repository that uses SHA-256.
const LONGEST_COMMIT: usize = 64;

/// The folder that travels with a command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Code {
    pub path: PathBuf,
    /// Paths that do not travel. A copy of the folder links to each that its node has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub link: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<PinnedCode>,
}

/// What the folder held when the study's file was applied.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PinnedCode {
    #[serde(flatten)]
    pub snapshot: CodeSnapshot,
    /// Some of the paths within the folder that the snapshot lacks, to explain a command that misses one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<PathBuf>,
    /// Those of them that training writes to, and may expect to find.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub empty_folders: Vec<PathBuf>,
}

impl Code {
    pub(super) fn read(field: &Field<'_>) -> Result<Self> {
        if !field.is_mapping() {
            return Ok(Self { path: path(field)?, link: Vec::new(), pinned: None });
        }
        field.only_and(&["path", "link"], &["pinned"])?;
        Ok(Self {
            path: path(&field.required("path", ".")?)?,
            link: field.optional("link", |field| field.one_or_more(path))?.unwrap_or_default(),
            pinned: field.optional("pinned", pinned)?,
        })
    }

    pub(super) fn resolve_paths(&mut self, folder: &Path) {
        self.link.iter_mut().chain([&mut self.path]).for_each(|path| *path = normalized(&folder.join(&path)));
    }
}

/// A path from the root, without `.` and `..`. It follows no links, since the path may be another node's.
#[doc(hidden)]
pub fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => _ = normal.pop(),
            Component::Prefix(_) | Component::RootDir | Component::CurDir => {}
        }
    }
    normal
}

/// Whether a character sets a path apart within a command's word, as in `--data=x.csv` or a line for a shell.
#[doc(hidden)]
pub fn is_path_border(character: char) -> bool {
    character.is_whitespace() || "=,:;&|<>()'\"".contains(character)
}

fn path(field: &Field<'_>) -> Result<PathBuf> {
    let text = field.text().ok().filter(|text| !text.is_empty() && !text.contains('\0'));
    text.map(PathBuf::from).ok_or_else(|| field.expected("a path, such as `.`"))
}

fn pinned(field: &Field<'_>) -> Result<PinnedCode> {
    let pinned: PinnedCode = field.deserialize()?;
    // Every trial gets a copy of it.
    match pinned.snapshot.commit.as_ref().map_or(0, String::len) {
        ..=LONGEST_COMMIT => Ok(pinned),
        _ => Err(field.error(format!("a commit may have {LONGEST_COMMIT} digits"))),
    }
}
