//! The calls that steer a study.

use tuner_core::{Annotation, Notes, Overview, Params, Trial};

use super::{Client, Result};
use crate::convert::required;
use crate::v1;

impl Client {
    pub async fn pause_study(&self, study: &str) -> Result<Overview> {
        let request = v1::PauseStudyRequest { study: study.to_owned() };
        Ok(required("study", self.call(self.grpc().pause_study(request)).await?.study)?)
    }

    pub async fn resume_study(&self, study: &str) -> Result<Overview> {
        let request = v1::ResumeStudyRequest { study: study.to_owned() };
        Ok(required("study", self.call(self.grpc().resume_study(request)).await?.study)?)
    }

    /// Reopens these failed trials, or all of them if none is named.
    pub async fn retry_trials(&self, study: &str, trials: Vec<u32>) -> Result<Overview> {
        let request = v1::RetryTrialsRequest { study: study.to_owned(), trials };
        Ok(required("study", self.call(self.grpc().retry_trials(request)).await?.study)?)
    }

    pub async fn add_points(&self, study: &str, points: Vec<Params>) -> Result<Overview> {
        Ok(self.add_or_repeat_points(study, points, false).await?.0)
    }

    /// Also gives, for each point, the trial that already had its values. With `again`, those are trained once more.
    pub async fn add_or_repeat_points(
        &self,
        study: &str,
        points: Vec<Params>,
        again: bool,
    ) -> Result<(Overview, Vec<Option<u32>>)> {
        let points = points.into_iter().map(Into::into).collect();
        let request = v1::AddPointsRequest { study: study.to_owned(), points, again };
        let v1::AddPointsResponse { study, tried_by } = self.call(self.grpc().add_points(request)).await?;
        Ok((required("study", study)?, tried_by.into_iter().map(|trial| (trial > 0).then_some(trial)).collect()))
    }

    pub async fn stop_trial(&self, study: &str, trial: u32) -> Result<Trial> {
        let request = v1::StopTrialRequest { study: study.to_owned(), trial };
        Ok(required("trial", self.call(self.grpc().stop_trial(request)).await?.trial)?)
    }

    /// Hides trials from the ranking and the sampler. The reason may be empty.
    pub async fn set_trials_aside(&self, study: &str, trials: Vec<u32>, reason: String) -> Result<Overview> {
        let request = v1::SetTrialsAsideRequest { study: study.to_owned(), trials, reason, undo: false };
        Ok(required("study", self.call(self.grpc().set_trials_aside(request)).await?.study)?)
    }

    /// Brings back these trials that were set aside, or all of them if none is named.
    pub async fn bring_trials_back(&self, study: &str, trials: Vec<u32>) -> Result<Overview> {
        let request = v1::SetTrialsAsideRequest { study: study.to_owned(), trials, reason: String::new(), undo: true };
        Ok(required("study", self.call(self.grpc().set_trials_aside(request)).await?.study)?)
    }

    /// Changes the notes of a trial or, without one, of the study.
    pub async fn annotate(&self, study: &str, trial: Option<u32>, annotation: Annotation) -> Result<Notes> {
        let Annotation { note, add_tags, remove_tags, .. } = annotation;
        let request =
            v1::AnnotateRequest { study: study.to_owned(), trial: trial.unwrap_or(0), note, add_tags, remove_tags };
        let v1::AnnotateResponse { note, tags } = self.call(self.grpc().annotate(request)).await?;
        Ok(Notes::new(Some(note), tags))
    }
}
