//! Pausing, resuming, retrying and adding points.

use tuner_core::{ExecutionId, Overview, Params, TrialState};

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
    AddPoints(Vec<Params>),
}

impl Engine {
    pub async fn steer(&self, name: String, steering: Steering) -> Result<Overview> {
        let study = name.clone();
        self.write(|state| Box::pin(state.steer(study, steering))).await?;
        self.reader.study(&name).await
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
            Steering::AddPoints(points) => {
                study.add_points(points).map_err(Error::BadSpec)?;
                self.save_spec(id).await?;
            }
        }
        self.has_news = true;
        self.save(id, None).await
    }

    async fn retry(&mut self, id: StudyId, mut numbers: Vec<u32>) -> Result<()> {
        let study = self.study(id)?;
        let (spec, trials) = (study.spec().clone(), study.summary().tally.trials);
        if let Some(&number) = numbers.iter().find(|number| !(1..=trials).contains(number)) {
            return Err(Error::NoTrial { study: spec.name.clone(), number, trials });
        }
        if numbers.is_empty() {
            numbers = self.store.failed_trials(id).await?;
        }
        for number in numbers {
            let trial = self.store.trial(id, &spec.space, number).await?;
            if trial.state == TrialState::Failed {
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
