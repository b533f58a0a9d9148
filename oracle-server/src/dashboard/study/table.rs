//! The table of trials, filtered and sorted as `tuner trials` does.

use maud::{Markup, html};
use serde::Deserialize;
use tuner_core::hint::counted;
use tuner_core::query::{Field, Order, TrialQuery};
use tuner_core::spec::Goal;
use tuner_core::{Overview, Trial};

use crate::Reader;
use crate::dashboard::{page, text};
use crate::error::Result;
use crate::store::Found;

const ROWS: u32 = 25;
const MOST_PARAMETERS: usize = 100;
const NEWEST_FIRST: &str = "-number";

/// What the address asks of the table. Any text is taken, so that a mistake gets a page that explains it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct View {
    filter: String,
    sort: String,
    page: String,
}

impl View {
    fn link(&self, sort: &str, number: u32) -> String {
        format!("?filter={}&sort={}&page={number}#trials", page::encoded(&self.filter), page::encoded(sort))
    }
}

pub(super) async fn draw(reader: &Reader, study: &Overview, view: &View) -> Result<Markup> {
    let sort = if view.sort.is_empty() { NEWEST_FIRST } else { &view.sort };
    let current = view.page.parse().unwrap_or(1).clamp(1, u32::MAX / ROWS);
    let content = match TrialQuery::parse(&study.spec, &view.filter, sort) {
        Err(error) => html! { p.notice.failed role="alert" { (text::sentence(&error.to_string())) } },
        Ok(query) => {
            let query = TrialQuery { offset: (current - 1) * ROWS, limit: ROWS, ..query };
            let Found { trials, total } = reader.find_trials(&study.spec.name, &query).await?;
            let last = total.div_ceil(ROWS).max(1);
            let step = |label: &str, to: u32| match to == current {
                true => html! { span.button { (label) } },
                false => html! { a.button.in-place href=(view.link(sort, to)) { (label) } },
            };
            html! {
                div.scroll { (table(study, view, &query.order, &trials)) }
                nav.steps {
                    small { (counted(total, "trial")) ", page " (current) " of " (last) }
                    @if last > 1 || current > 1 {
                        (step("First", 1)) (step("Previous", (current - 1).clamp(1, last)))
                        (step("Next", (current + 1).min(last))) (step("Last", last))
                    }
                }
            }
        }
    };
    Ok(html! {
        section.card #trials {
            header {
                h2 { "Trials" }
                form action="#trials" role="search" {
                    input type="search" name="filter" value=(view.filter) aria-label="Filter" spellcheck="false"
                        autocomplete="off" placeholder="state=completed score>0.9 NAME<0.01";
                    input type="hidden" name="sort" value=(sort);
                    button { "Filter" }
                }
            }
            (content)
        }
    })
}

fn table(Overview { spec, best, .. }: &Overview, view: &View, order: &Order, trials: &[Trial]) -> Markup {
    let names: Vec<_> = spec.space.searched().map(|(name, _)| name).take(MOST_PARAMETERS).collect();
    let heading = |label: &str, field: Field| {
        let is_sorted = order.field == field;
        // The first click on the score brings the best to the top.
        let descending =
            if is_sorted { !order.descending } else { field == Field::Score && spec.objective.goal == Goal::Maximize };
        let direction = is_sorted.then_some(if order.descending { "descending" } else { "ascending" });
        html! {
            th.number[!matches!(field, Field::Number | Field::State)] aria-sort=[direction] title=(label) {
                a.in-place href=(view.link(&Order { field: field.clone(), descending }.to_string(), 1)) { (label) }
            }
        }
    };
    let row = |trial: &Trial| {
        let (mean, deviation) = text::score(trial).unwrap_or_default();
        html! {
            tr id={ "trial-" (trial.number) } .leader[best.as_ref().is_some_and(|best| best.number == trial.number)] {
                td { a href=(page::trial_path(&spec.name, trial.number)) { "Trial " (trial.number) } }
                td title=[trial.description().as_deref().map(|it| text::clipped(it, 300))] {
                    (page::badge(trial.state.as_str()))
                    @if trial.set_aside.is_some() { span.muted { " set aside" } }
                    @else if trial.infeasible.is_some() { span.muted { " infeasible" } }
                }
                td.number { (mean) }
                td.number { (deviation) }
                td.number { (trial.scores().len()) span.muted { " of " (trial.executions.len()) } }
                @for name in &names {
                    td.number {
                        @if let Some(value) = trial.params.get(*name) { (text::clipped(&text::value(value), 80)) }
                    }
                }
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
                    @for name in &names { (heading(name, Field::Parameter((*name).to_owned()))) }
                }
            }
            tbody { @for trial in trials { (row(trial)) } }
        }
    }
}
