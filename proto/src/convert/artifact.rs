//! Artifacts and snapshots.

use tuner_core::work::Resume;
use tuner_core::{Artifact, Digest, Progress, Snapshot};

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

impl From<Resume> for v1::Resume {
    fn from(Resume { checkpoint, progress }: Resume) -> Self {
        let progress = v1::resume::Progress {
            last_step: progress.last_step.map(u64::cast_signed),
            scored_step: progress.scored_step.map(u64::cast_signed),
            best_loss: progress.best,
            anchor_loss: progress.anchor,
            reports_since_anchor: progress.reports_since_anchor,
        };
        Self { checkpoint: Some(checkpoint.into()), progress: Some(progress) }
    }
}

impl TryFrom<v1::Resume> for Resume {
    type Error = Invalid;

    fn try_from(resume: v1::Resume) -> Result<Self, Invalid> {
        let progress = resume.progress.unwrap_or_default();
        let progress = Progress {
            last_step: progress.last_step.map(step).transpose()?,
            scored_step: progress.scored_step.map(step).transpose()?,
            best: progress.best_loss,
            anchor: progress.anchor_loss,
            reports_since_anchor: progress.reports_since_anchor,
        };
        Ok(Self { checkpoint: required("checkpoint", resume.checkpoint)?, progress })
    }
}
