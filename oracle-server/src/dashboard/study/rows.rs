//! Some trials as a table.

use maud::{Markup, html};
use tuner_core::activity::WorkerView;
use tuner_core::comparison::MOST_TRIALS;
use tuner_core::precision::Precision;
use tuner_core::query::{Field, Order};
use tuner_core::spec::Goal;
use tuner_core::{Overview, Trial, TrialState};

use crate::dashboard::focus::Focus;
use crate::dashboard::{page, text, workers};

const MOST_PARAMETERS: usize = 100;
const VALUE_CHARACTERS: usize = 40;

pub fn rows(study: &Overview, trials: &[Trial], order: &Order, workers: &[WorkerView], focus: &Focus) -> Markup {
    let Overview { spec, best, .. } = study;
    let names = Vec::from_iter(spec.space.searched().map(|(name, _)| name).take(MOST_PARAMETERS));
    let metrics = spec.further_metrics().map(|name| metric_column(name, trials));
    let columns = Vec::from_iter(metrics.chain(names.iter().map(|name| parameter_column(name, trials))));
    let precision = Precision::telling_apart(trials.iter().filter_map(text::reached));
    let has_remarks = trials.iter().any(|trial| trial.description().is_some());

    let heading = |label: &str, field: Field| {
        let is_sorted = order.field == field;
        // The first click on the score brings the best to the top.
        let descending =
            if is_sorted { !order.descending } else { field == Field::Score && spec.objective.goal == Goal::Maximize };
        let direction = is_sorted.then_some(if order.descending { "descending" } else { "ascending" });
        let sorted = focus.view.without("page").with("sort", [Order { field: field.clone(), descending }]);
        html! {
            th.number[!matches!(field, Field::Number | Field::State)] aria-sort=[direction] {
                @if focus.is_report { (label) } @else {
                    a.in-place href=(sorted.link(&focus.path, "trials")) { (label) }
                }
            }
        }
    };
    let row = |index: usize, trial: &Trial| {
        let (mean, deviation) = text::score(trial, precision).unwrap_or_default();
        let (is_selected, is_cut) = (focus.selected.contains(&trial.number), trial.state != TrialState::Completed);
        html! {
            tr id={ "trial-" (trial.number) } .leader[best.as_ref().is_some_and(|best| best.number == trial.number)] {
                td {
                    @if !focus.is_report {
                        input type="checkbox" class=(focus.classes(trial.number, "")) name="trial" value=(trial.number)
                            aria-label={ "Select trial " (trial.number) } checked[is_selected]
                            disabled[!is_selected && focus.selected.len() == MOST_TRIALS];
                    }
                    (focus.link(trial.number))
                }
                td { (page::badge(workers::trial_state(trial, workers))) }
                td.number.muted[is_cut] { (mean) }
                td.number.muted[is_cut] { (deviation) }
                td.number { (trial.scores().len()) span.muted { " of " (trial.executions.len()) } }
                @for column in &columns { td.number { (column[index]) } }
                @if has_remarks { td.prose.muted { (text::with_description(String::new(), trial).trim_start()) } }
            }
        }
    };
    html! {
        table {
            thead {
                tr {
                    (heading("Trial", Field::Number))
                    (heading("State", Field::State))
                    (heading(&format!("Mean {}", spec.objective.metric), Field::Score))
                    (heading("Deviation", Field::Stddev))
                    th.number { "Executions" }
                    @for name in spec.further_metrics() { th.number { (name) } }
                    @for name in &names { (heading(name, Field::Parameter((*name).to_owned()))) }
                    @if has_remarks { th { "Remarks" } }
                }
            }
            tbody { @for (index, trial) in trials.iter().enumerate() { (row(index, trial)) } }
        }
    }
}

fn metric_column(name: &str, trials: &[Trial]) -> Vec<String> {
    let precision = Precision::telling_apart(trials.iter().filter_map(|trial| trial.mean_of(name)));
    trials.iter().map(|trial| trial.mean_of(name).map(|mean| precision.number(mean)).unwrap_or_default()).collect()
}

fn parameter_column(name: &str, trials: &[Trial]) -> Vec<String> {
    let values = || trials.iter().map(|trial| trial.params.get(name));
    let precision = Precision::telling_apart(values().filter_map(|value| value?.as_f64()));
    let texts = values().map(|value| value.map(|value| text::value(value, precision)).unwrap_or_default());
    text::apart(&Vec::from_iter(texts), VALUE_CHARACTERS)
}
