//! The controls, which only those who may write are shown.

use maud::{Markup, html};
use serde_json::json;
use tuner_core::hint::counted;
use tuner_core::space::{Domain, Parameter};
use tuner_core::spec::StudySpec;
use tuner_core::{Notes, Overview, StudyState, Trial, TrialState, Value};

use super::fields::PARAMETER;
use crate::dashboard::focus::Focus;
use crate::dashboard::text;

const FILE_WINS: &str = "Applying the study file again undoes this, so change it there too.";

fn form(focus: &Focus, id: &str, action: &str, trial: Option<u32>, content: Markup) -> Markup {
    html! {
        form id=(id) method="post" action={ (focus.path) "/steer/" (action) } {
            @if let Some(trial) = trial { input type="hidden" name="trial" value=(trial); }
            (content)
        }
    }
}

fn panel(id: &str, title: &str, content: Markup) -> Markup {
    html! { details id=(id) { summary { (title) } div.stack { (content) } } }
}

fn field(label: &str, name: &str, value: &str, placeholder: &str) -> Markup {
    html! {
        label {
            span { (label) }
            input name=(name) value=(value) placeholder=(placeholder) autocomplete="off" spellcheck="false";
        }
    }
}

pub fn of_study(Overview { spec, status, notes, .. }: &Overview, focus: &Focus) -> Markup {
    if !focus.may_steer {
        return html! {};
    }
    let (action, label) = match status.state {
        StudyState::Running => ("pause", "Pause"),
        StudyState::Halted => ("resume", "Resume, once the cause is mended"),
        StudyState::Paused | StudyState::Finished => ("resume", "Resume"),
    };
    html! {
        section.card.steering #steering aria-label="Steering" {
            div.row {
                h2 { "Steer" }
                @if status.state != StudyState::Finished {
                    (form(focus, "toggle", action, None, html! { button { (label) } }))
                }
                @if status.tally.failed > 0 {
                    @let failed = counted(status.tally.failed, "failed trial");
                    (form(focus, "retry", "retry", None, html! { button { "Retry " (failed) } }))
                }
            }
            div.panels {
                (panel("budget", "Budget", budget(spec, focus)))
                @if takes_points(spec) { (panel("add", "Add a point", point(spec, None, focus))) }
                @if !spec.space.is_empty() { (panel("ranges", "Ranges", ranges(spec, focus))) }
                (panel("notes", "Note and tags", annotation(notes, None, focus)))
            }
        }
    }
}

pub fn of_trial(spec: &StudySpec, trial: &Trial, focus: &Focus) -> Markup {
    let number = Some(trial.number);
    let question = format!("Stop trial {} for good, with the score that it has so far?", trial.number);
    html! {
        @if focus.may_steer {
            // Its own id, so that nothing typed for one trial is carried over to the next.
            section.card.steering id={ "steering-" (trial.number) } aria-label="Steering" {
                div.row {
                    h2 { "Steer" }
                    @if !trial.state.has_ended() {
                        @let button = html! { button data-question=(question) { "Stop this trial" } };
                        (form(focus, "stop", "stop", number, button))
                    } @else if trial.state == TrialState::Failed {
                        (form(focus, "retry", "retry", number, html! { button { "Retry this trial" } }))
                    }
                }
                div.panels {
                    @if takes_points(spec) {
                        (panel("add", "Add a point, starting from this one", point(spec, Some(trial), focus)))
                    }
                    (panel("notes", "Note and tags", annotation(&trial.notes, number, focus)))
                }
            }
        }
    }
}

/// A button for each of some wider ranges. `place` tells their ids from those elsewhere on the page.
pub fn widen<'a>(focus: &Focus, place: &str, wider: impl IntoIterator<Item = (&'a String, &'a Domain)>) -> Markup {
    let button = |(name, domain): (&String, &Domain)| {
        let [min, max] = bounds(domain)?;
        let content = html! {
            @for (key, value) in [("name", name), ("min", &min), ("max", &max)] {
                input type="hidden" name=(key) value=(value);
            }
            button { "Search " (name) " from " (min) " to " (max) }
        };
        Some(form(focus, &format!("{place}={name}"), "range", None, content))
    };
    let buttons = Vec::from_iter(wider.into_iter().filter(|_| focus.may_steer).filter_map(button));
    html! { @if !buttons.is_empty() { div.row { @for button in buttons { (button) } } } }
}

fn bounds(domain: &Domain) -> Option<[String; 2]> {
    match *domain {
        Domain::Float { min, max, .. } => Some([min, max].map(|bound| Value::Float(bound).to_string())),
        Domain::Int { min, max, .. } => Some([min, max].map(|bound| bound.to_string())),
        Domain::Choice { .. } | Domain::Bool | Domain::Fixed { .. } => None,
    }
}

fn budget(spec: &StudySpec, focus: &Focus) -> Markup {
    let shown = |limit: Option<u32>| limit.map(|limit| limit.to_string()).unwrap_or_default();
    let duration = spec.max_duration.map(|limit| humantime::format_duration(limit).to_string()).unwrap_or_default();
    let fields = html! {
        // Under `pbt` that is the population, and no budget.
        @if !spec.is_population_based() { (field("Trials", "max_trials", &shown(spec.max_trials), "no limit")) }
        (field("Time", "max_duration", &duration, "no limit"))
        @if let Some(scheduler) = spec.scheduler {
            (field("Steps in all", "total_steps", &shown(scheduler.total_steps), "no limit"))
        }
        button { "Set the budget" }
    };
    html! { (form(focus, "budget-form", "budget", None, fields)) small { (FILE_WINS) } }
}

/// A population has all its members from the start.
fn takes_points(spec: &StudySpec) -> bool {
    spec.space.searched().next().is_some() && !spec.is_population_based()
}

fn point(spec: &StudySpec, from: Option<&Trial>, focus: &Focus) -> Markup {
    let entry = |name: &str, parameter: &Parameter| {
        let (key, value) = (format!("{PARAMETER}{name}"), from.and_then(|trial| trial.params.get(name)));
        let label = text::parameter(name, parameter);
        if let Some([min, max]) = bounds(&parameter.domain) {
            return field(&label, &key, &value.map(Value::to_string).unwrap_or_default(), &format!("{min} to {max}"));
        }
        let mut choices = parameter.domain.extremes();
        choices.extend(value.filter(|value| !choices.contains(value)).cloned());
        html! {
            label { span { (label) } select name=(key) {
                option value="" {}
                @for choice in &choices {
                    // With an id, what is chosen stays so when the list changes.
                    @let json = json!(choice);
                    option id={ (key) "=" (json) } value=(json) selected[Some(choice) == value] {
                        (text::printable(&choice.to_string()))
                    }
                }
            } }
        }
    };
    let fields = html! {
        @for (name, parameter) in spec.space.searched() { (entry(name, parameter)) }
        label.check { input type="checkbox" name="again"; "Train it again if it was tried" }
        button { "Add the point" }
    };
    html! {
        (form(focus, "add-form", "add", None, fields))
        small { "It is the next new trial. An empty field takes its default, or else a random value." }
    }
}

fn ranges(spec: &StudySpec, focus: &Focus) -> Markup {
    let fields = |name: &str, domain: &Domain| {
        html! {
            input type="hidden" name="name" value=(name);
            @if let Some([min, max]) = bounds(domain) {
                (field(&format!("{name} from"), "min", &min, "")) (field(&format!("{name} to"), "max", &max, ""))
            } @else {
                (field(&format!("Values of {name}"), "values", &json!(domain.extremes()).to_string(), ""))
            }
            button aria-label={ "Change " (name) } { "Change" }
        }
    };
    html! {
        @for (name, parameter) in spec.space.iter() {
            (form(focus, &format!("range={name}"), "range", None, fields(name, &parameter.domain)))
        }
        small {
            "Outside a range, finished trials stay ranked, paused ones are pruned, and points to try are dropped. "
            (FILE_WINS)
        }
    }
}

fn annotation(Notes { note, tags, .. }: &Notes, trial: Option<u32>, focus: &Focus) -> Markup {
    // A browser drops a line break at the start of a text area.
    let note = html! {
        label.wide { span { "Note" } textarea name="note" rows="3" { "\n" (note.as_deref().unwrap_or_default()) } }
        button { "Save the note" }
    };
    let untag = html! {
        @for tag in tags {
            button id={ "tag=" (tag) } name="untag" value=(tag) aria-label={ "Remove the tag " (tag) } { (tag) " ×" }
        }
    };
    html! {
        (form(focus, "note-form", "annotate", trial, note))
        (form(focus, "tag-form", "annotate", trial, html! { (field("Tag", "tag", "", "")) button { "Add the tag" } }))
        @if !tags.is_empty() { (form(focus, "untag-form", "annotate", trial, untag)) }
    }
}
