//! Studies.

use std::time::Duration;

use tuner_core::activity::TrainingTime;
use tuner_core::advice::Lead;
use tuner_core::spec::StudySpec;
use tuner_core::{Notes, Overview, Status, StudyState, Tally, Warning};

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

impl From<Tally> for v1::Tally {
    fn from(tally: Tally) -> Self {
        let Tally { trials, running, paused, completed, pruned, failed, completed_executions, .. } = tally;
        let Tally { set_aside, derived, steps, .. } = tally;
        Self { trials, running, paused, completed, pruned, failed, completed_executions, set_aside, derived, steps }
    }
}

impl From<v1::Tally> for Tally {
    fn from(tally: v1::Tally) -> Self {
        let v1::Tally { trials, running, paused, completed, pruned, failed, completed_executions, .. } = tally;
        let v1::Tally { set_aside, derived, steps, .. } = tally;
        Self { trials, running, paused, completed, pruned, failed, completed_executions, set_aside, derived, steps }
    }
}

impl From<Lead> for v1::get_advice_response::Lead {
    fn from(Lead { leader, runner_up, gap, margin, is_paired, is_clear, .. }: Lead) -> Self {
        Self { leader, runner_up, gap, margin, is_paired, is_clear }
    }
}

impl From<Overview> for v1::Study {
    fn from(Overview { spec, status, elapsed, best, warnings, notes }: Overview) -> Self {
        Self {
            state: v1::StudyState::from(status.state).into(),
            reason: status.reason.unwrap_or_default(),
            spec: spec.to_json(),
            scripts: scripts(&spec),
            name: spec.name,
            tally: Some(status.tally.into()),
            note: notes.note.unwrap_or_default(),
            tags: notes.tags.into_iter().collect(),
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
        let spec = StudySpec::from_json(&study.spec).map_err(|error| Invalid::new("spec", error))?;
        Ok(Self {
            spec: with_scripts(spec, &study.scripts)?,
            status: Status {
                state: study.state().try_into()?,
                reason: present(study.reason),
                tally: study.tally.unwrap_or_default().into(),
                time: TrainingTime { kept: study.kept_seconds, lost: study.lost_seconds },
            },
            elapsed: Duration::try_from_secs_f64(study.elapsed_seconds).unwrap_or_default(),
            best: study.best.map(TryInto::try_into).transpose()?,
            warnings: study.warnings.into_iter().map(|it| Warning::new(it.message, it.trial)).collect(),
            notes: Notes::new(Some(study.note), study.tags),
        })
    }
}
