//! What the parameters do: their importance, alone, in pairs and all together.

use maud::{Markup, html};
use tuner_core::importance::{FEWEST_TRIALS, Importance, MOST_PARAMETERS, MOST_TRIALS, TRUSTED};

use super::dimension::Dimension;
use super::sample::Sample;
use super::{contour, parallel};
use crate::dashboard::chart::{self, Plot};
use crate::dashboard::focus::Focus;
use crate::dashboard::page;

const MOST_PLOTTED: usize = 24;
/// More axes than this get the whole width of the page.
const MOST_BESIDE_SHARES: usize = 8;
const MOST_RANKED: usize = 10;

pub(super) fn draw(sample: &Sample, best: Option<u32>, focus: &Focus) -> Markup {
    let mut searched: Vec<_> = sample.spec.space.searched().collect();
    let (count, importance) = (searched.len(), sample.model.as_ref().map(|model| &model.importance));
    if count == 0 {
        return html! {};
    }
    // They stay in the order of the space, so that nothing jumps about on a live page.
    if let Some(importance) = importance {
        searched.retain(|(name, _)| importance.shares.iter().take(MOST_PLOTTED).any(|(other, _)| other == name));
    }
    let dimensions: Vec<_> = searched.into_iter().take(MOST_PLOTTED).map(Dimension::new).collect();
    let legend = chart::legend([("ranks", "worst to best")]);
    html! {
        div.stack #parameters {
            div class=(if dimensions.len() > MOST_BESIDE_SHARES { "stack" } else { "split" }) {
                section.card #importance { h2 { "Parameter importance" } (shares(sample, importance)) }
                section.card {
                    header {
                        h2 { "Parallel coordinates" }
                        @if !focus.is_report { small { "Drag along an axis to filter the trials" } }
                        (legend)
                    }
                    div.scroll { (parallel::draw(sample, &dimensions, focus)) }
                }
            }
            section.card #each {
                header {
                    h2 { "Score against each parameter" }
                    @if count > dimensions.len() { small { (dimensions.len()) " of " (count) " parameters" } }
                    (legend)
                }
                div.multiples { @for dimension in &dimensions { (scatter(sample, dimension, focus)) } }
            }
            (contour::draw(sample, best, focus))
        }
    }
}

fn shares(sample: &Sample, importance: Option<&Importance>) -> Markup {
    let Some(Importance { shares, explained }) = importance else {
        return html! {
            @if sample.spec.space.searched().count() > MOST_PARAMETERS {
                p.muted { "This is not estimated for more than " (MOST_PARAMETERS) " parameters." }
            } @else {
                p.muted { "This needs " (FEWEST_TRIALS) " completed trials, with different scores." }
            }
        };
    };
    let whole_percent = |share: f64| format!("{:.0}%", 100.0 * share);
    html! {
        div.shares.doubtful[*explained < TRUSTED] {
            @for (name, share) in shares.iter().take(MOST_RANKED) {
                span { (name) }
                (page::meter(&[("share", *share)], 1.0))
                small { (whole_percent(*share)) }
            }
        }
        small {
            "Shares of the score's variance over the whole space, by a model of " (sample.completed.min(MOST_TRIALS))
            " completed trials. In a test, it predicted " (whole_percent(*explained)) " of the variance."
            @if *explained < TRUSTED { strong { " That is too little to trust them." } }
        }
    }
}

fn scatter(sample: &Sample, dimension: &Dimension, focus: &Focus) -> Markup {
    let (x_title, y_title) = (&dimension.title(), &sample.spec.objective.metric);
    let plot = Plot { x: &dimension.scale, y: &sample.scores, x_title, y_title };
    plot.around(html! {
        @for (trial, rank) in sample.ranked() {
            @if let Some(value) = dimension.of(trial.number, &trial.params) {
                (sample.dot(&plot, trial, &focus.classes(trial.number, &rank), value, None))
            }
        }
    })
}
