//! The table of trials, filtered, sorted and paged as the address says.

use maud::{Markup, html};
use tuner_core::Overview;
use tuner_core::activity::WorkerView;
use tuner_core::hint::counted;
use tuner_core::query::{Order, TrialQuery};

use super::rows::rows;
use crate::Reader;
use crate::dashboard::focus::Focus;
use crate::dashboard::{page, text};
use crate::error::Result;
use crate::store::StoredStudy;

const ROWS: u32 = 25;

pub(super) async fn draw(
    reader: &Reader,
    (stored, study): (&StoredStudy, &Overview),
    workers: &[WorkerView],
    focus: &Focus,
) -> Result<Markup> {
    let (spec, view) = (&study.spec, &focus.view);
    let order = Some(view.get("sort").trim()).filter(|sort| !sort.is_empty()).map(|sort| Order::parse(spec, sort));
    let newest_first = focus.query.latest(ROWS);
    let query =
        TrialQuery { order: order.clone().and_then(|it| it.ok()).unwrap_or(newest_first.order), ..newest_first };
    let mistake = |words: String| html! { p.notice.failed role="alert" { (text::sentence(&words)) } };
    let content = match TrialQuery::parse(spec, view.get("filter"), "") {
        Err(error) => mistake(error.to_string()),
        Ok(_) => {
            let total = reader.count_trials(stored, &query).await?;
            let last = total.div_ceil(ROWS).max(1);
            // As a float, so that any number at all leads to the nearest page.
            let current = (view.get("page").trim().parse().unwrap_or(1.0_f64) as u32).clamp(1, last);
            let query = TrialQuery { offset: (current - 1) * ROWS, limit: ROWS.min(total), ..query };
            let trials = reader.numbered_trials(stored, &reader.find_numbers(stored, &query).await?).await?;
            let step = |label: &str, to: u32| {
                let link = view.with("page", (to > 1).then_some(to)).link(&focus.path, "trials");
                page::step(label, &label.to_lowercase(), &link, to != current)
            };
            html! {
                @if let Some(Err(error)) = order { (mistake(format!("The newest come first, since {error}"))) }
                div.scroll #rows { (rows(study, &trials, &query.order, workers, focus)) }
                nav.steps #pages {
                    small { (counted(total, "trial")) ", page " (current) " of " (last) }
                    @if last > 1 {
                        (step("First", 1)) (step("Previous", (current - 1).max(1)))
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
                form.view.wide action="#trials" role="search" {
                    input type="search" name="filter" value=(view.get("filter")) aria-label="Filter" spellcheck="false"
                        autocomplete="off" placeholder="state=completed score>0.9 NAME<0.01";
                    button { "Filter" }
                }
            }
            (content)
        }
    })
}
