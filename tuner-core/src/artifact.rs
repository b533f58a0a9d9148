//! Files that are named by their content.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::limits;

/// A SHA-256 hash. Being checked, it is safe to use as a file name.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Digest(String);

impl Digest {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<[u8; 32]> for Digest {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

impl FromStr for Digest {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_sound = text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_sound.then(|| Self(text.to_ascii_lowercase())).ok_or("expected a SHA-256 hash of 64 hexadecimal digits")
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A checkpoint, a model, or a study's data or code, as immutable bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    pub sha256: Digest,
    pub bytes: u64,
}

impl Artifact {
    /// Whether data of this size travels through the oracle.
    pub fn is_stored_data(&self) -> bool {
        self.bytes <= limits::STORED_DATA_BYTES
    }
}

/// A study's code as it was at one time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeSnapshot {
    #[serde(flatten)]
    pub artifact: Artifact,
    /// The git commit that was checked out, if the folder was in a repository.
    pub commit: Option<String>,
    /// Whether the files differed from that commit.
    #[serde(default)]
    pub dirty: bool,
}

/// As in "3f2a9c01b7de, from commit 9b1c0de4 with changes".
impl fmt::Display for CodeSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.12}", self.artifact.sha256)?;
        let changes = if self.dirty { " with changes" } else { "" };
        self.commit.iter().try_for_each(|commit| write!(f, ", from commit {commit:.8}{changes}"))
    }
}

/// An execution's state, or its model, as it was after a step.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Snapshot {
    pub step: u64,
    pub artifact: Artifact,
}
