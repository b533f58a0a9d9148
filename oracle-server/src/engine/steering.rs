//! What a person does to a live study and its trials.

use tuner_core::{Annotation, ExecutionId, Metrics, Notes, Overview, Params, TrialState};

use super::Engine;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::store::StudyId;

/// What a person can do to a live study.
#[derive(Debug, Clone)]
pub enum Steering {
    Pause,
    Resume,
    /// These failed trials, or all of them if none is named.
    Retry(Vec<u32>),
    /// These points, and a new trial at the point of each of these trials.
    AddPoints(Vec<Params>, Vec<u32>),
    Stop(u32),
    /// With the reason.
    SetAside(Vec<u32>, String),
    /// These trials, or all that are set aside if none is named.
    BringBack(Vec<u32>),
}

impl Engine {
    pub async fn steer(&self, name: String, steering: Steering) -> Result<Overview> {
        let study = name.clone();
        self.write(|state| Box::pin(state.steer(study, steering))).await?;
        self.reader.study(&name).await
    }

    /// Also gives the trial that each point was tried by. With `again`, those get a new trial.
    pub async fn add_points(
        &self,
        name: String,
        points: Vec<Params>,
        again: bool,
    ) -> Result<(Overview, Vec<Option<u32>>)> {
        let study = self.reader.stored_study(&name).await?;
        let implied = study.spec.implied_by(&points).map_err(Error::BadSpec)?;
        let tried = self.reader.trials_at(&study, &implied).await?;
        let repeated = tried.iter().flatten().copied().filter(|_| again).collect();
        let listed = points.into_iter().zip(&tried).filter(|(_, trial)| !again || trial.is_none());
        Ok((self.steer(name, Steering::AddPoints(listed.map(|(point, _)| point).collect(), repeated)).await?, tried))
    }

    /// Changes the notes of a trial or, without one, of the study.
    pub async fn annotate(&self, name: String, trial: Option<u32>, annotation: Annotation) -> Result<Notes> {
        self.write(move |state| Box::pin(state.annotate(name, trial, annotation))).await
    }
}

impl State {
    async fn steer(&mut self, name: String, steering: Steering) -> Result<()> {
        let id = self.id_of(&name)?;
        let study = self.study(id)?;
        let spec = study.spec().clone();
        match steering {
            Steering::Pause => study.set_paused(true),
            Steering::Resume => {
                study.set_paused(false);
                self.update(id, (*spec).clone()).await?;
            }
            Steering::Retry(trials) => self.retry(id, trials).await?,
            Steering::AddPoints(points, repeated) => {
                study.add_points(points).map_err(Error::BadSpec)?;
                for number in repeated {
                    let params = self.store.trial(id, &spec.space, number).await?.params;
                    self.study(id)?.repeat(params);
                }
                self.save_spec(id).await?;
            }
            Steering::Stop(trial) => {
                self.check_numbers(id, &[trial])?;
                self.stop(id, trial, "by hand").await?;
            }
            Steering::SetAside(trials, reason) => self.set_trials_aside(id, trials, Some(reason)).await?,
            Steering::BringBack(trials) if trials.is_empty() => {
                let all = self.store.trials_set_aside(id).await?;
                self.set_trials_aside(id, all, None).await?;
            }
            Steering::BringBack(trials) => self.set_trials_aside(id, trials, None).await?,
        }
        self.has_news = true;
        self.save(id, None).await
    }

    fn check_numbers(&mut self, id: StudyId, numbers: &[u32]) -> Result<()> {
        let study = self.study(id)?;
        let trials = study.summary().tally.trials;
        match numbers.iter().find(|number| !(1..=trials).contains(number)) {
            Some(&number) => Err(Error::NoTrial { study: study.spec().name.clone(), number, trials }),
            None => Ok(()),
        }
    }

    /// Prunes a trial, if it is open.
    pub(super) async fn stop(&mut self, id: StudyId, trial: u32, cause: &str) -> Result<()> {
        let (spec, mut measured) = (self.study(id)?.spec().clone(), Vec::new());
        for execution in self.study(id)?.executions_to_stop(trial) {
            measured.push((execution, self.measure(id, execution, &spec, &Metrics::new()).await?));
        }
        self.study(id)?.stop(measured, cause);
        self.save_changes(id, None).await
    }

    /// Without a reason, they come back. A confirmation ran the same code and a copy has its weights, so those go too.
    async fn set_trials_aside(&mut self, id: StudyId, numbers: Vec<u32>, reason: Option<String>) -> Result<()> {
        self.check_numbers(id, &numbers)?;
        let spec = self.study(id)?.spec().clone();
        for number in self.store.with_derived(id, &numbers).await? {
            if reason.is_some() {
                self.stop(id, number, "by hand").await?;
            }
            let trial = self.store.trial(id, &spec.space, number).await?;
            self.study(id)?.set_trial_aside(trial, reason.clone());
            self.save_changes(id, None).await?;
        }
        self.rerank(id).await
    }

    async fn annotate(&mut self, name: String, trial: Option<u32>, annotation: Annotation) -> Result<Notes> {
        let id = self.id_of(&name)?;
        let changed = |notes: &Notes| notes.with(&annotation).map_err(Error::BadNotes);
        let Some(number) = trial else {
            let notes = changed(&self.store.notes(id).await?)?;
            self.store.save_notes(id, &notes).await?;
            return Ok(notes);
        };
        self.check_numbers(id, &[number])?;
        let spec = self.study(id)?.spec().clone();
        let trial = self.store.trial(id, &spec.space, number).await?;
        let notes = changed(&trial.notes)?;
        self.study(id)?.annotate(trial, notes.clone());
        self.save(id, None).await?;
        Ok(notes)
    }

    async fn retry(&mut self, id: StudyId, mut numbers: Vec<u32>) -> Result<()> {
        self.check_numbers(id, &numbers)?;
        let spec = self.study(id)?.spec().clone();
        if numbers.is_empty() {
            numbers = self.store.failed_trials(id).await?;
        }
        for number in numbers {
            let trial = self.store.trial(id, &spec.space, number).await?;
            if trial.state == TrialState::Failed && trial.set_aside.is_none() {
                self.study(id)?.retry(trial);
                // This drops the checkpoints of a trial that starts over.
                self.save(id, None).await?;
                let first = ExecutionId { trial: number, execution: 1 };
                if let Some(checkpoint) = self.store.latest_checkpoint(id, first).await? {
                    let mut curve = self.store.curve(id, first, &spec.objective.metric).await?;
                    curve.retain(|(step, _)| *step <= checkpoint.step);
                    self.study(id)?.return_to_rungs(first, &curve);
                }
                self.save(id, None).await?;
            }
        }
        Ok(())
    }
}
