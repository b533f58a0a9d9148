//! Carrying out a form, and saying what came of it.

use axum::Form;
use axum::http::StatusCode;
use serde::Deserialize;
use tuner_core::hint::{alternatives, counted};
use tuner_core::{Annotation, Overview, StudyState};

use super::fields;
use crate::Error;
use crate::dashboard::page;
use crate::dashboard::request::{PathParts, Request};
use crate::dashboard::view::View;
use crate::engine::{Engine, Steering};
use crate::error::Result;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Pause,
    Resume,
    Retry,
    Stop,
    Add,
    Budget,
    Range,
    Annotate,
}

/// The answer is a sentence, for the page to show.
pub async fn submit(
    request: Request,
    PathParts((name, action)): PathParts<(String, Action)>,
    Form(form): Form<View>,
) -> (StatusCode, String) {
    let Some(engine) = request.shared.engine.as_ref().filter(|_| request.may_steer) else {
        return (StatusCode::FORBIDDEN, "This dashboard can only show its studies.".to_owned());
    };
    match act(engine, page::named(&name).to_owned(), action, &form).await {
        Ok(outcome) => (StatusCode::OK, outcome),
        Err(error @ (Error::Store(_) | Error::ShuttingDown)) => (StatusCode::SERVICE_UNAVAILABLE, error.to_string()),
        Err(error) => (StatusCode::UNPROCESSABLE_ENTITY, format!("Nothing was changed: {error}")),
    }
}

async fn act(engine: &Engine, name: String, action: Action, form: &View) -> Result<String> {
    let (before, trial) = (engine.reader.study(&name).await?, fields::count(form, "trial")?.map(u32::from));
    Ok(match action {
        Action::Pause => {
            engine.steer(name, Steering::Pause).await?;
            "Paused. Running executions will finish, and no others begin.".to_owned()
        }
        Action::Resume => standing(&engine.steer(name, Steering::Resume).await?),
        Action::Retry => {
            let after = engine.steer(name, Steering::Retry(Vec::from_iter(trial))).await?;
            format!(
                "Reopened {}.",
                counted(before.status.tally.failed.saturating_sub(after.status.tally.failed), "trial")
            )
        }
        Action::Stop => {
            let number = trial.unwrap_or(0);
            engine.steer(name.clone(), Steering::Stop(number)).await?;
            format!("Trial {number} is {}.", engine.reader.trial(&name, number).await?.state)
        }
        Action::Add => add(engine, &before, form).await?,
        Action::Budget => {
            let (trials, steps) = (fields::count(form, "max_trials")?, fields::count(form, "total_steps")?);
            let duration = fields::duration(form, "max_duration")?;
            engine.edit_study(name.clone(), move |spec| spec.with_budget(trials, duration, steps)).await?;
            format!("The budget is set. {}", standing(&engine.reader.study(&name).await?))
        }
        Action::Range => {
            let (space, key) = (&before.spec.space, form.get("name"));
            let unknown =
                || Error::Unable(format!("there is no `{key}`; {}", alternatives(key, "parameters", space.names())));
            let parameter = fields::range(form, space.get(key).ok_or_else(unknown)?)?;
            let words = format!("`{key}` is now {}.", parameter.domain);
            let key = key.to_owned();
            engine.edit_study(name.clone(), |spec| spec.with_range(key, parameter)).await?;
            format!("{words} {}", standing(&engine.reader.study(&name).await?))
        }
        Action::Annotate => {
            let note = form.all("note").last().map(str::to_owned);
            let added = form.all("tag").map(|tag| tag.trim().to_owned()).collect();
            engine
                .annotate(name, trial, Annotation::new(note, added, form.all("untag").map(str::to_owned).collect()))
                .await?;
            "Saved.".to_owned()
        }
    })
}

async fn add(engine: &Engine, before: &Overview, form: &View) -> Result<String> {
    let (point, again) = (fields::point(form, &before.spec.space), !form.get("again").is_empty());
    if point.is_empty() {
        return Err(Error::Unable("a point needs a value for at least one parameter".to_owned()));
    }
    let (study, tried) = engine.add_points(before.spec.name.clone(), vec![point], again).await?;
    Ok(match tried.first().copied().flatten() {
        Some(trial) if again => format!("The point of trial {trial} is trained again, unless a trial is at it now."),
        Some(trial) => Err(Error::Unable(format!("trial {trial} has these values; change one, or tick the box")))?,
        None if study.status.tally.has_used_budget(&study.spec) => {
            "The point is added, but the budget is used up. Raise it for the point to be tried.".to_owned()
        }
        None => "The point is added, and is the next new trial.".to_owned(),
    })
}

/// Whether a change has let the study go on.
fn standing(Overview { status, .. }: &Overview) -> String {
    match (status.state, &status.reason) {
        (StudyState::Finished, Some(reason)) if status.tally.failed > 0 => {
            format!("Nothing trains, since {reason}. Raise the budget, or retry the failed trials.")
        }
        (StudyState::Finished, Some(reason)) => format!("Nothing trains, since {reason}."),
        (state, _) => format!("The study is {state}."),
    }
}
