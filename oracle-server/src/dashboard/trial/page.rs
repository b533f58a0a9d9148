//! The sections of a trial's page, in their order.

use bytesize::ByteSize;
use maud::{Markup, html};
use tuner_core::hint::counted;
use tuner_core::precision::Precision;
use tuner_core::spec::StudySpec;
use tuner_core::{Execution, Notes, Snapshot, Trial, TrialState};

use super::{attempts, curves};
use crate::Reader;
use crate::dashboard::focus::Focus;
use crate::dashboard::page::{self, Page};
use crate::dashboard::request::Request;
use crate::dashboard::view::View;
use crate::dashboard::{analysis, steering, study, text, workers};
use crate::error::Result;

const MOST_METRICS: usize = 30;

pub async fn page(request: &Request, reader: &Reader, name: &str, number: u32) -> Result<Page> {
    let (stored, study) = (reader.stored_study(name).await?, reader.study(name).await?);
    let (spec, mut trial) = (&stored.spec, reader.trial(name, number).await?);
    spec.space.arrange(&mut trial.params);
    let focus = Focus::new(&stored, &View::default(), request.may_steer);
    let path = page::trial_path(name, number);
    let is_live = trial.state == TrialState::Running;
    let workers = if is_live { request.workers(reader, Some(name)).await? } else { Vec::new() };
    let neighbour = |label: &str, id: &str, to: u32| {
        let to = to.clamp(1, stored.status.tally.trials.max(number));
        page::step(label, id, &page::trial_path(name, to), to != number)
    };
    let body = html! {
        div.heading #heading {
            h1 { a href=(focus.path) { (name) } " / Trial " (number) }
            (page::badge(workers::trial_state(&trial, &workers)))
            nav.steps #neighbours {
                @if let Some(best) = study.best.as_ref().filter(|best| best.number != number) {
                    @let both = View::default().with("trial", [number, best.number]);
                    a.button #against href=(both.link(&format!("{}/compare", focus.path), "")) {
                        "Compare with the best"
                    }
                }
                (neighbour("← Previous", "previous", number - 1))
                (neighbour("Next →", "next", number.saturating_add(1)))
            }
        }
        @if let Some(message) = (Trial { notes: Notes::default(), ..trial.clone() }).description() {
            div #message { (page::notice(trial.state.as_str(), &message, html! {})) }
        }
        (page::notes(&trial.notes))
        (summary(spec, &trial, &path, study::reproduce(&study, Some(&trial), &request.hints())))
        (steering::of_trial(spec, &trial, &focus))
        @if trial.parent.is_some() {
            section.card #lineage {
                h2 { "Lineage" }
                (analysis::ancestors(spec, &reader.lineage(name, Some(number)).await?, &focus))
            }
        }
        (curves::draw(reader, &stored, &trial).await?)
        (executions(spec, &trial, &reader.models(stored.id, number).await?, &path))
        (attempts::draw(reader, name, number, &workers).await?)
    };
    Ok(Page { title: format!("Trial {number} · {name}"), section: "/", body })
}

fn summary(spec: &StudySpec, trial: &Trial, path: &str, command: Option<String>) -> Markup {
    let below = html! {
        @let is_rounded = |score: &f64| Precision::USUAL.round(*score) != Precision::FINEST.round(*score);
        @if let Some(score) = text::reached(trial).filter(is_rounded) {
            small { "More exactly, " (text::short(score, Precision::FINEST)) }
        }
        small { (trial.scores().len()) " of " (counted(trial.executions.len() as u64, "execution")) " completed" }
    };
    html! {
        div.split #summary {
            (page::tile(&spec.objective.metric, page::score(Some(trial), Precision::USUAL), below))
            section.card {
                h2 { "Parameters" }
                dl.pairs {
                    @for (name, value) in &trial.params {
                        div { dt { (name) } dd { (text::printable(&value.to_string())) } }
                    }
                }
                @if let Some(snapshot) = &trial.code {
                    small #code title=(snapshot.artifact.sha256) {
                        a href={ (path) "/code" } download { "Code " (text::printable(&snapshot.to_string())) }
                    }
                }
                @if let Some(command) = command { pre { (command) } }
            }
        }
    }
}

fn executions(spec: &StudySpec, trial: &Trial, models: &[(u32, Snapshot)], path: &str) -> Markup {
    let mut metrics: Vec<_> = trial.executions.iter().flat_map(|each| each.metrics.iter()).map(|it| it.0).collect();
    metrics.sort_unstable();
    metrics.dedup();
    metrics.retain(|name| *name != spec.objective.metric);
    metrics.truncate(MOST_METRICS);
    let numbers = ["Seed", "Steps", "Scored step", &spec.objective.metric];
    let of_scores = Precision::telling_apart(trial.executions.iter().filter_map(|it| it.score));
    let of_metric =
        |name: &&str| Precision::telling_apart(trial.executions.iter().filter_map(|it| it.metrics.get(name)));
    let precisions = Vec::from_iter(metrics.iter().map(of_metric));
    let row = |execution: &Execution| {
        html! {
            tr {
                td { (execution.number) }
                td { (page::badge(execution.state.as_str())) }
                td {
                    @if let Some((_, model)) = models.iter().find(|(number, _)| *number == execution.number) {
                        a href={ (path) "/executions/" (execution.number) "/model" } download {
                            "Model of execution " (execution.number)
                        }
                        span.muted { " step " (model.step) ", " (ByteSize(model.artifact.bytes).display().si()) }
                    } @else { span.muted { "–" } }
                }
                td.number { (execution.seed) }
                td.number { (execution.steps) }
                td.number { @if let Some(step) = execution.best_step { (step) } }
                td.number { strong { @if let Some(score) = execution.score { (of_scores.number(score)) } } }
                @for (name, precision) in metrics.iter().zip(&precisions) {
                    td.number { @if let Some(value) = execution.metrics.get(name) { (precision.number(value)) } }
                }
            }
        }
    };
    html! {
        section.card #executions {
            header { h2 { "Executions" } small { "Metrics are those of the scored step" } }
            div.scroll {
                table {
                    thead {
                        tr {
                            @for name in ["Execution", "State", "Model"] { th { (name) } }
                            @for name in numbers.iter().chain(&metrics) { th.number { (name) } }
                        }
                    }
                    tbody { @for execution in &trial.executions { (row(execution)) } }
                }
            }
            @if models.is_empty() && trial.score.is_some() {
                small { "Models are kept for the best " (counted(spec.keep_models, "trial")) ", if they saved one." }
            }
        }
    }
}
