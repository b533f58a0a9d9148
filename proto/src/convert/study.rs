//! Studies.

use std::time::Duration;

use tuner_core::activity::TrainingTime;
use tuner_core::spec::StudySpec;
use tuner_core::{Overview, Status, StudyState, Tally, Warning};

use super::artifact::digest;
use super::{Invalid, name, present, twin_enum};
use crate::v1;

twin_enum!(StudyState, "state": Running, Paused, Finished, Halted);

/// The hashes of a study's scripts, which travel beside its JSON.
pub fn scripts(spec: &StudySpec) -> Vec<String> {
    spec.train.iter().flat_map(|train| &train.scripts).map(|(path, hash)| format!("{hash} {path}")).collect()
}

/// A study with the [`scripts`] that came beside it.
pub fn with_scripts(mut spec: StudySpec, scripts: &[String]) -> Result<StudySpec, Invalid> {
    if let Some(train) = &mut spec.train {
        let script = |text: &String| {
            let (hash, path) = text.split_once(' ').unwrap_or_default();
            Ok((name("scripts", path.to_owned())?, digest(hash)?))
        };
        train.scripts = scripts.iter().map(script).collect::<Result<_, Invalid>>()?;
    }
    Ok(spec)
}

impl From<Overview> for v1::Study {
    fn from(Overview { spec, status, elapsed, best, warnings }: Overview) -> Self {
        let Tally { trials, running, paused, completed, pruned, failed, completed_executions } = status.tally;
        Self {
            state: v1::StudyState::from(status.state).into(),
            reason: status.reason.unwrap_or_default(),
            spec: spec.to_json(),
            scripts: scripts(&spec),
            name: spec.name,
            tally: Some(v1::Tally { trials, running, paused, completed, pruned, failed, completed_executions }),
            best: best.map(Into::into),
            kept_seconds: status.time.kept,
            lost_seconds: status.time.lost,
            elapsed_seconds: elapsed.as_secs_f64(),
            warnings: warnings.into_iter().map(|it| v1::Warning { message: it.message, trial: it.trial }).collect(),
        }
    }
}

impl TryFrom<v1::Study> for Overview {
    type Error = Invalid;

    fn try_from(study: v1::Study) -> Result<Self, Invalid> {
        let v1::Tally { trials, running, paused, completed, pruned, failed, completed_executions } =
            study.tally.unwrap_or_default();
        let spec = StudySpec::from_json(&study.spec).map_err(|error| Invalid::new("spec", error))?;
        Ok(Self {
            spec: with_scripts(spec, &study.scripts)?,
            status: Status {
                state: study.state().try_into()?,
                reason: present(study.reason),
                tally: Tally { trials, running, paused, completed, pruned, failed, completed_executions },
                time: TrainingTime { kept: study.kept_seconds, lost: study.lost_seconds },
            },
            elapsed: Duration::try_from_secs_f64(study.elapsed_seconds).unwrap_or_default(),
            best: study.best.map(TryInto::try_into).transpose()?,
            warnings: study.warnings.into_iter().map(|it| Warning::new(it.message, it.trial)).collect(),
        })
    }
}
