//! Creating, changing and deleting studies.

use std::sync::Arc;

use tuner_core::lifecycle::{Study, StudySummary};
use tuner_core::space::Parameter;
use tuner_core::spec::{SpecError, StudySpec};
use tuner_core::{Metrics, Overview, StudyState, limits};

use super::Engine;
use super::state::{Entry, State};
use crate::Error;
use crate::error::Result;
use crate::store::StudyId;

type Edited = std::result::Result<StudySpec, SpecError>;

/// What may happen to the study of a spec's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Put {
    Create,
    Update,
    CreateOrUpdate,
}

/// Whether a study's user says that a changed command trains the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Training {
    MayDiffer,
    Same,
}

impl Engine {
    pub async fn put_study(&self, spec: StudySpec, put: Put) -> Result<Overview> {
        self.put_study_as(spec, put, Training::MayDiffer).await
    }

    pub async fn put_study_as(&self, spec: StudySpec, put: Put, training: Training) -> Result<Overview> {
        self.check_on_end(&spec)?;
        let name = spec.name.clone();
        self.write(move |state| Box::pin(state.put_study(spec, put, training))).await?;
        self.reader.study(&name).await
    }

    pub async fn update_space(&self, name: String, parameters: Vec<(String, Parameter)>) -> Result<StudySpec> {
        self.edit_study(name, |spec| spec.with_parameters(parameters)).await
    }

    /// Changes a study's spec as it is in the writer, so that no other change can come between.
    pub async fn edit_study(
        &self,
        name: String,
        edit: impl FnOnce(&StudySpec) -> Edited + Clone + Send + 'static,
    ) -> Result<StudySpec> {
        self.write(|state| Box::pin(state.edit_study(name, edit))).await
    }

    /// Adds those of the parameters that the study lacks. Unlike [`Self::update_space`], it replaces
    /// none, and leaves a halted study alone: what a worker finds in passing must not lift a halt.
    pub async fn add_parameters(&self, study: StudyId, parameters: Vec<(String, Parameter)>) -> Result<()> {
        self.write(move |state| Box::pin(state.add_parameters(study, parameters))).await
    }

    pub async fn delete_study(&self, name: String) -> Result<()> {
        self.write(|state| Box::pin(state.delete_study(name))).await
    }

    /// Halts and renames the study of this name, if there is one, and gives its new name.
    pub async fn set_aside(&self, name: String) -> Result<Option<String>> {
        self.write(|state| Box::pin(state.set_aside(name))).await
    }
}

impl State {
    async fn put_study(&mut self, spec: StudySpec, put: Put, training: Training) -> Result<()> {
        for digest in Vec::from_iter(spec.stored_data()) {
            if !self.artifacts.has(digest, &mut self.store).await? {
                return Err(Error::Unable(format!(
                    "the pinned data or code {digest} is not here; send it with UploadArtifact first"
                )));
            }
        }
        match (self.id_of(&spec.name), put) {
            (Ok(id), Put::Create) => {
                let (study, name) = (self.study(id)?, spec.name.clone());
                let is_same = study.spec().edited(spec, study.summary().tally).is_ok_and(|it| it == **study.spec());
                if is_same { Ok(()) } else { Err(Error::StudyExists(name)) }
            }
            (Ok(id), _) => {
                let (known, names) = (self.study(id)?.spec().warm_start.clone(), spec.warm_start.clone());
                let sources = self.new_sources(&spec, &known).await?;
                self.check_new_metrics(id, &spec).await?;
                if training == Training::Same {
                    self.study(id)?.accept_command(&spec).map_err(Error::BadChange)?;
                }
                self.update(id, spec).await?;
                Ok(self.store.set_sources(id, &names, sources).await?)
            }
            (Err(missing), Put::Update) => Err(missing),
            (Err(_), _) => {
                let sources = self.new_sources(&spec, &[]).await?;
                let id = self.store.insert_study(&spec).await?;
                self.store.set_sources(id, &spec.warm_start, sources).await?;
                self.store.set_data(id, spec.stored_data()).await?;
                tracing::info!(study = spec.name, "study created");
                self.names.insert(spec.name.clone(), id);
                let study = Study::new(Arc::new(spec), StudySummary::default(), Vec::new(), self.lease_ttl);
                self.studies.insert(id, Entry::new(id, study));
                self.has_news = true;
                Ok(())
            }
        }
    }

    async fn edit_study(&mut self, name: String, edit: impl FnOnce(&StudySpec) -> Edited) -> Result<StudySpec> {
        let id = self.id_of(&name)?;
        let spec = edit(self.study(id)?.spec()).map_err(Error::BadSpec)?;
        self.update(id, spec.clone()).await?;
        Ok(spec)
    }

    async fn add_parameters(&mut self, id: StudyId, mut parameters: Vec<(String, Parameter)>) -> Result<()> {
        let study = self.study(id)?;
        let spec = study.spec().clone();
        parameters.retain(|(name, _)| spec.space.get(name).is_none());
        if parameters.is_empty() || spec.train.is_some() || study.status().state == StudyState::Halted {
            return Ok(());
        }
        tracing::info!(study = spec.name, names = ?Vec::from_iter(parameters.iter().map(|(name, _)| name)), "space grows");
        self.update(id, spec.with_parameters(parameters).map_err(Error::BadSpec)?).await
    }

    pub(super) async fn update(&mut self, id: StudyId, spec: StudySpec) -> Result<()> {
        let mut unscored = Vec::new();
        for execution in self.study(id)?.unscored() {
            unscored.push((execution, self.measure(id, execution, &spec, &Metrics::new()).await?));
        }
        let study = self.study(id)?;
        let old = study.spec().clone();
        let had_score = study.summary().tally.has_score();
        let trials: Vec<u32> = unscored.iter().map(|(execution, _)| execution.trial).collect();
        study.update(spec, unscored).map_err(Error::BadChange)?;
        let new = study.spec().clone();
        let (can_resume, raised_top) = (old.resumes_as(&new), old.top_raised_by(&new));
        let ranks_alike = (&old.objectives, &old.constraints) == (&new.objectives, &new.constraints);
        self.save_changes(id, None).await?;
        self.forget_warnings(id, had_score, &trials).await?;
        for trial in self.study(id)?.paused_outside_space() {
            self.stop(id, trial, "by a change of the space").await?;
        }
        if let Some(top) = raised_top {
            self.store.keep_top(id, top).await?;
        }
        if !ranks_alike {
            self.regrade(id).await?;
        }
        if raised_top.is_some() || !ranks_alike {
            self.rerank(id).await?;
        }
        // Not after a new bound, which may yet be taken back.
        if new.keep_models < old.keep_models {
            self.store.keep_best_models(id, &new).await?;
        }
        if !can_resume {
            self.store.keep_failed_files(id, 0).await?;
        }
        self.save_spec(id).await
    }

    async fn delete_study(&mut self, name: String) -> Result<()> {
        let id = self.id_of(&name)?;
        self.names.remove(&name);
        self.studies.remove(&id);
        self.has_news = true;
        tracing::info!(study = name, "study deleted");
        Ok(self.store.delete_study(id).await?)
    }

    async fn set_aside(&mut self, name: String) -> Result<Option<String>> {
        let Ok(id) = self.id_of(&name) else { return Ok(None) };
        let stem = &name[..name.floor_char_boundary(limits::NAME_BYTES - 16)];
        let free = (1..=u32::MAX).map(|n| format!("{stem}.old{n}")).find(|name| !self.names.contains_key(name));
        if let Some(free) = &free {
            self.study(id)?.set_aside(free.clone());
            self.save_spec(id).await?;
        }
        Ok(free)
    }
}
