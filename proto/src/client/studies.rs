//! The calls that create, read and follow studies.

use tonic::Streaming;
use tuner_core::spec::StudySpec;
use tuner_core::work::AddedTrial;
use tuner_core::{Overview, Trial};

use super::{Client, Error, Result};
use crate::convert::{each, required, scripts};
use crate::v1;

/// A study, with the trials that changed since the update before.
#[derive(Debug)]
pub struct Update {
    pub study: Overview,
    pub trials: Vec<Trial>,
    /// More changed trials follow at once.
    pub more: bool,
}

/// The updates of one study.
#[derive(Debug)]
pub struct Watch {
    client: Client,
    stream: Streaming<v1::WatchStudyResponse>,
}

impl Watch {
    /// Waits for the next update. Cancelling loses none.
    pub async fn next(&mut self) -> Result<Update> {
        let message = self.stream.message().await.map_err(|status| Error::new(&self.client.address, &status))?;
        let v1::WatchStudyResponse { study, trials, more } = message.unwrap_or_default();
        Ok(Update { study: required("study", study)?, trials: each(trials)?, more })
    }
}

impl Client {
    /// Creates the study, or applies the changes to the one of its name.
    pub async fn put_study(&self, spec: &StudySpec) -> Result<Overview> {
        self.put_study_as(spec, false).await
    }

    /// Like [`Self::put_study`]. With `same_training`, a changed command is taken to train the same.
    pub async fn put_study_as(&self, spec: &StudySpec, same_training: bool) -> Result<Overview> {
        let request =
            v1::UpdateStudyRequest { spec: spec.to_json(), allow_missing: true, scripts: scripts(spec), same_training };
        Ok(required("study", self.call(self.grpc().update_study(request)).await?.study)?)
    }

    pub async fn study(&self, study: &str) -> Result<Overview> {
        let request = v1::GetStudyRequest { study: study.to_owned() };
        Ok(required("study", self.call(self.grpc().get_study(request)).await?.study)?)
    }

    /// Adds trials after the `before` that the study must have.
    #[doc(hidden)]
    pub async fn add_trials(&self, study: &str, trials: Vec<AddedTrial>, before: u32) -> Result<()> {
        let trials = trials.into_iter().map(Into::into).collect();
        let request = v1::AddTrialsRequest { study: study.to_owned(), trials, trials_before: Some(before) };
        self.call(self.grpc().add_trials(request)).await.map(drop)
    }

    pub async fn delete_study(&self, study: &str) -> Result<()> {
        self.call(self.grpc().delete_study(v1::DeleteStudyRequest { study: study.to_owned() })).await.map(drop)
    }

    /// Every study, by name.
    pub async fn studies(&self) -> Result<Vec<Overview>> {
        let (mut studies, mut page_token) = (Vec::new(), String::new());
        loop {
            let page =
                self.call(self.grpc().list_studies(v1::ListStudiesRequest { page_token, whole_specs: true })).await?;
            for study in page.studies {
                let name = study.name.clone();
                studies.push(study.try_into().unwrap_or_else(|cause| Overview::unreadable(name, cause)));
            }
            if page.next_page_token.is_empty() {
                return Ok(studies);
            }
            page_token = page.next_page_token;
        }
    }

    /// Follows a study from now on.
    pub async fn watch(&self, study: &str) -> Result<Watch> {
        self.start_watch(v1::WatchStudyRequest { study: study.to_owned(), changes_only: true }).await
    }

    /// Gives every trial as it is, and then follows the study.
    pub async fn watch_from_start(&self, study: &str) -> Result<Watch> {
        self.start_watch(v1::WatchStudyRequest { study: study.to_owned(), changes_only: false }).await
    }

    async fn start_watch(&self, request: v1::WatchStudyRequest) -> Result<Watch> {
        Ok(Watch { stream: self.call(self.grpc().watch_study(request)).await?, client: self.clone() })
    }
}
