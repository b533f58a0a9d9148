//! Carrying out a form, and saying what came of it.

use axum::Form;
use axum::http::StatusCode;
use serde::Deserialize;
use tuner_core::hint::{alternatives, counted, list};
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
        Err(Error::BadSpec(error) | Error::BadChange(error)) => {
            let more = matches!(action, Action::Range).then_some(". Any other key is changed in the study file.");
            refusal(error.from_parameter().to_string() + more.unwrap_or_default())
        }
        Err(error) => refusal(error.to_string()),
    }
}

fn refusal(cause: String) -> (StatusCode, String) {
    (StatusCode::UNPROCESSABLE_ENTITY, format!("Nothing was changed: {cause}"))
}

async fn act(engine: &Engine, name: String, action: Action, form: &View) -> Result<String> {
    let (before, trial) = (engine.reader.study(&name).await?, fields::count(form, "trial")?.map(u32::from));
    Ok(match action {
        Action::Pause => {
            engine.steer(name, Steering::Pause).await?;
            "Paused. Running executions will finish, and no others begin.".to_owned()
        }
        Action::Resume => standing(&before, &engine.steer(name, Steering::Resume).await?),
        Action::Retry => {
            let after = engine.steer(name, Steering::Retry(Vec::from_iter(trial))).await?;
            let reopened = before.status.tally.failed.saturating_sub(after.status.tally.failed);
            format!("Reopened {}. {}", counted(reopened, "trial"), standing(&before, &after))
        }
        Action::Stop => {
            let number = trial.ok_or_else(|| Error::Unable("`trial` is empty".to_owned()))?;
            engine.steer(name.clone(), Steering::Stop(number)).await?;
            format!("Trial {number} is {}.", engine.reader.trial(&name, number).await?.state)
        }
        Action::Add => add(engine, &before, form).await?,
        Action::Budget => {
            let (trials, steps) = (fields::count(form, "max_trials")?, fields::count(form, "total_steps")?);
            let duration = fields::duration(form, "max_duration")?;
            engine.edit_study(name.clone(), move |spec| spec.with_budget(trials, duration, steps)).await?;
            format!("The budget is set. {}", standing(&before, &engine.reader.study(&name).await?))
        }
        Action::Range => change_range(engine, &before, form).await?,
        Action::Annotate => {
            let note = form.all("note").last().map(str::to_owned);
            let added = form.all("tag").map(|tag| tag.trim().to_owned()).collect();
            let removed = form.all("untag").map(str::to_owned).collect();
            engine.annotate(name, trial, Annotation::new(note, added, removed)).await?;
            "Saved.".to_owned()
        }
    })
}

async fn change_range(engine: &Engine, before: &Overview, form: &View) -> Result<String> {
    let (spec, name) = (&before.spec, form.get("name").to_owned());
    let Some(parameter) = spec.space.get(&name) else {
        let known = alternatives(&name, "parameters", spec.space.names());
        return Err(Error::Unable(format!("there is no `{name}`; {known}")));
    };
    let parameter = fields::range(form, parameter)?;
    let mut words = format!("`{name}` is now {}", parameter.domain);
    engine.edit_study(spec.name.clone(), |spec| spec.with_range(name, parameter)).await?;
    let after = engine.reader.study(&spec.name).await?;
    if let dropped @ 1.. = spec.points.len().saturating_sub(after.spec.points.len()) {
        words += &format!(", which drops {}", counted(dropped as u64, "listed or added point"));
    }
    Ok(format!("{words}. {}", standing(before, &after)))
}

async fn add(engine: &Engine, before: &Overview, form: &View) -> Result<String> {
    let ((point, ruled_out), again) = (fields::point(form, &before.spec.space), !form.get("again").is_empty());
    if point.is_empty() {
        return Err(Error::Unable("a point needs a value for at least one parameter".to_owned()));
    }
    let (after, tried) = engine.add_points(before.spec.name.clone(), vec![point], again).await?;
    let mut words = match tried.first().copied().flatten() {
        Some(trial) if again => format!("The point of trial {trial} is trained again, unless a trial is at it now."),
        Some(trial) => {
            return Err(Error::Unable(format!("trial {trial} has these values; change one, or tick the box")));
        }
        None if after.status.state == StudyState::Running && after.status.tally.has_used_budget(&after.spec) => {
            "The point is added, but the budget is used up. Raise it for the point to be tried.".to_owned()
        }
        None => "The point is added, as the next new trial.".to_owned(),
    };
    if !ruled_out.is_empty() {
        words += &format!(" Its other values rule out {}.", list(ruled_out));
    }
    Ok(format!("{words} {}", standing(before, &after)))
}

/// Whether the study goes on after a change.
fn standing(before: &Overview, Overview { status, .. }: &Overview) -> String {
    match (status.state, &status.reason) {
        (StudyState::Finished, Some(reason)) if status.tally.failed > 0 => {
            format!("Nothing trains, since {reason}. Raise the budget, or retry the failed trials.")
        }
        (StudyState::Finished, Some(reason)) => format!("Nothing trains, since {reason}."),
        (StudyState::Running, _) if before.status.state == StudyState::Halted => {
            "The halt is lifted, and will come again unless its cause was mended.".to_owned()
        }
        (state, _) => format!("The study is {state}."),
    }
}
