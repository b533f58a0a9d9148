//! Reading studies, trials, logs and models.

use tuner_core::work::AttemptLog;
use tuner_core::{KeptModel, Overview, Params, Trial};

use super::trials::{self, Selection};
use super::{Reader, StoredStudy, StudyId, logs, ranking, snapshots, studies};
use crate::Error;
use crate::error::Result;
use crate::sql::{Connection, Json, is_unreadable_row, query};

/// A study, with the trials that changed after some revision.
#[derive(Debug)]
pub struct Changed {
    pub id: StudyId,
    pub study: Overview,
    pub trials: Vec<Trial>,
    /// Where to go on from.
    pub revision: i64,
    pub more: bool,
}

impl Reader {
    /// Every study, by name. One that cannot be read is listed as halted, with the cause.
    pub async fn studies(&self) -> Result<Vec<Overview>> {
        let mut snapshot = self.pool.snapshot().await?;
        let mut overviews = Vec::new();
        for (_, name, study) in studies::all(&mut snapshot).await? {
            overviews.push(match async { overview(&mut snapshot, study?).await }.await {
                Err(error) if is_unreadable_row(&error) => Overview::unreadable(name, error),
                overview => overview?,
            });
        }
        Ok(overviews)
    }

    pub async fn study(&self, name: &str) -> Result<Overview> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, name).await?;
        Ok(overview(&mut snapshot, study).await?)
    }

    pub async fn trial(&self, study: &str, number: u32) -> Result<Trial> {
        let (stored, mut trials) = self.select(study, Selection::one(number)).await?;
        let missing = || Error::NoTrial { study: study.to_owned(), number, trials: stored.status.tally.trials };
        trials.pop().filter(|trial| trial.number == number).ok_or_else(missing)
    }

    /// Up to `limit` trials in order, from the one after `number`.
    pub async fn trials(&self, study: &str, number: u32, limit: u32) -> Result<Vec<Trial>> {
        Ok(self.select(study, Selection::After { number, limit }).await?.1)
    }

    /// The trial with a number or, without one, the best.
    pub(super) async fn trial_or_best(&self, name: &str, number: Option<u32>) -> Result<Trial> {
        if let Some(number) = number {
            return self.trial(name, number).await;
        }
        let mut study = self.study(name).await?;
        study.best.take().ok_or_else(|| Error::NoModel(study.why_no_best()))
    }

    /// For each of some points, the latest trial that has all of its values and is not set aside.
    pub(crate) async fn trials_at(&self, study: &StoredStudy, points: &[Params]) -> Result<Vec<Option<u32>>> {
        let sql = "SELECT number, params FROM trials WHERE study = ? AND set_aside IS NULL ORDER BY number DESC";
        let mut snapshot = self.pool.snapshot().await?;
        let (mut rows, mut found) = (query(sql).bind(study.id).rows(&mut snapshot).await?, vec![None; points.len()]);
        while let Some((number, Json::<Params>(mut params))) = rows.next().await? {
            study.spec.space.complete(&mut params);
            for (point, found) in points.iter().zip(&mut found).filter(|(_, found)| found.is_none()) {
                *found = point
                    .iter()
                    .all(|(name, value)| params.get(name).is_some_and(|own| own.same_as(value)))
                    .then_some(number);
            }
        }
        Ok(found)
    }

    /// The attempts at a trial, or at one of its executions, each with the end of its output.
    pub async fn logs(&self, name: &str, trial: u32, execution: Option<u32>) -> Result<Vec<AttemptLog>> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, name).await?;
        if trial > study.status.tally.trials {
            return Err(Error::NoTrial { study: name.to_owned(), number: trial, trials: study.status.tally.trials });
        }
        Ok(logs::of_trial(&mut snapshot, study.id, trial, execution).await?)
    }

    /// The model of an execution. Each number that is left out means the best.
    pub async fn model(&self, name: &str, trial: Option<u32>, execution: Option<u32>) -> Result<KeptModel> {
        let trial = self.trial_or_best(name, trial).await?;
        let mut connection = self.pool.connection().await?;
        let StoredStudy { id, spec, .. } = studies::named(&mut connection, name).await?;
        let loss = |number: u32| {
            let found =
                trial.executions.iter().find(|each| each.number == number && execution.is_none_or(|it| it == number));
            found?.score.map(|score| spec.objective.goal.loss(score))
        };
        let models = snapshots::models(&mut connection, id, trial.number).await?;
        let scored = models.into_iter().filter_map(|(number, model)| Some((loss(number)?, number, model)));
        match scored.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, execution, snapshot)) => Ok(KeptModel { trial, execution, snapshot }),
            None => Err(Error::NoModel(format!(
                "{}trial {} has no model: only completed executions that saved one do, in the best {} trials (`keep_models`)",
                execution.map(|number| format!("execution {number} of ")).unwrap_or_default(),
                trial.number,
                spec.keep_models
            ))),
        }
    }

    /// Up to `limit` trials that changed after `revision`; none if that is absent.
    pub async fn changed(&self, name: &str, revision: Option<i64>, limit: u32) -> Result<Changed> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, name).await?;
        let selection = Selection::ChangedAfter { revision: revision.unwrap_or(study.revision), limit };
        let (trials, last) = trials::select(&mut snapshot, study.id, &study.spec.space, selection).await?;
        let revision = last.unwrap_or(study.revision);
        let (id, more) = (study.id, revision < study.revision);
        Ok(Changed { id, study: overview(&mut snapshot, study).await?, trials, revision, more })
    }

    async fn select(&self, name: &str, selection: Selection) -> Result<(StoredStudy, Vec<Trial>)> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, name).await?;
        let (trials, _) = trials::select(&mut snapshot, study.id, &study.spec.space, selection).await?;
        Ok((study, trials))
    }
}

async fn overview(connection: &mut Connection, study: StoredStudy) -> sqlx::Result<Overview> {
    let best = ranking::best(connection, &study, 1).await?.pop();
    let mut warnings = ranking::unconfirmed(connection, &study).await?;
    warnings.extend(study.warnings.with_those_of(&study.spec));
    let StoredStudy { spec, status, summary, notes, .. } = study;
    Ok(Overview { warnings, spec, status, elapsed: summary.elapsed, best, notes })
}
