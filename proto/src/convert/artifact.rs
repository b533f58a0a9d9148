//! Artifacts and snapshots.

use tuner_core::{Artifact, Digest, Snapshot};

use super::{Invalid, required, step};
use crate::v1;

/// A field that must hold a hash.
pub fn digest(text: &str) -> Result<Digest, Invalid> {
    text.parse().map_err(|problem| Invalid::new("sha256", problem))
}

impl From<Artifact> for v1::Artifact {
    fn from(artifact: Artifact) -> Self {
        Self { sha256: artifact.sha256.to_string(), bytes: artifact.bytes }
    }
}

impl TryFrom<v1::Artifact> for Artifact {
    type Error = Invalid;

    fn try_from(artifact: v1::Artifact) -> Result<Self, Invalid> {
        Ok(Self { sha256: digest(&artifact.sha256)?, bytes: artifact.bytes })
    }
}

impl From<Snapshot> for v1::Snapshot {
    fn from(snapshot: Snapshot) -> Self {
        Self { step: snapshot.step.cast_signed(), artifact: Some(snapshot.artifact.into()) }
    }
}

impl TryFrom<v1::Snapshot> for Snapshot {
    type Error = Invalid;

    fn try_from(snapshot: v1::Snapshot) -> Result<Self, Invalid> {
        Ok(Self { step: step(snapshot.step)?, artifact: required("artifact", snapshot.artifact)? })
    }
}
