//! The first objective against each later one and each constrained metric: the Pareto front, and what is infeasible.

use maud::{Markup, html};
use tuner_core::Trial;
use tuner_core::precision::Precision;
use tuner_core::spec::StudySpec;

use crate::Reader;
use crate::dashboard::chart::{self, Plot, Scale, thinned};
use crate::dashboard::focus::Focus;
use crate::error::Result;
use crate::store::StoredStudy;

/// Of the front, and of the infeasible trials, evenly spread.
const MOST_PLOTTED: usize = 200;
const MOST_LISTED: usize = 20;

pub(super) struct TradeOffs {
    dominated: Vec<Trial>,
    infeasible: Vec<Trial>,
    /// Best first by the first objective. Empty in a study with one.
    front: Vec<Trial>,
    /// How many those two have in all, plotted or not.
    infeasible_count: usize,
    front_count: usize,
}

impl TradeOffs {
    pub async fn read(reader: &Reader, study: &StoredStudy, ranked: impl Iterator<Item = u32>) -> Result<Option<Self>> {
        if study.spec.further_metrics().next().is_none() || study.status.tally.completed == 0 {
            return Ok(None);
        }
        let front = if study.spec.objectives.is_empty() { Vec::new() } else { reader.front_numbers(study).await? };
        let infeasible = reader.infeasible(study.id).await?;
        let spread = |numbers: &[u32]| Vec::from_iter(thinned(numbers, MOST_PLOTTED).copied());
        Ok(Some(Self {
            dominated: reader.numbered_trials(study, &Vec::from_iter(ranked.filter(|it| !front.contains(it)))).await?,
            infeasible: reader.numbered_trials(study, &spread(&infeasible)).await?,
            front: reader.numbered_trials(study, &spread(&front)).await?,
            infeasible_count: infeasible.len(),
            front_count: front.len(),
        }))
    }

    fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.infeasible.iter().chain(&self.dominated).chain(&self.front)
    }

    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.trials().map(|trial| trial.number)
    }

    pub fn draw(&self, spec: &StudySpec, focus: &Focus) -> Markup {
        let (infeasible, front, has_front) = (self.infeasible_count, self.front_count, !spec.objectives.is_empty());
        let legend = [
            has_front.then(|| ("front", format!("{front} on the front"))),
            Some(("trial", (if has_front { "beaten by another" } else { "feasible" }).to_owned())),
            (infeasible > 0).then(|| ("fault", format!("{infeasible} infeasible"))),
        ];
        let metrics = Vec::from_iter([spec.objective.metric.as_str()].into_iter().chain(spec.further_metrics()));
        let precision = |metric| Precision::telling_apart(self.trials().filter_map(|trial| trial.mean_of(metric)));
        let metrics = Vec::from_iter(metrics.into_iter().map(|metric| (metric, precision(metric))));
        html! {
            section.card #front {
                header {
                    h2 { @if has_front { "Pareto front" } @else { "Constraints" } }
                    (chart::legend(legend.into_iter().flatten()))
                }
                div.multiples.large {
                    @for (metric, _) in &metrics[1..] { (self.chart(spec, metric, &metrics, focus)) }
                }
                @if !self.front.is_empty() { (self.table(&metrics, focus)) }
                @if front > MOST_LISTED {
                    small { "An even spread of the front's " (front) " trials. " code { "tuner best" } " lists more." }
                }
            }
        }
    }

    fn chart(&self, spec: &StudySpec, metric: &str, metrics: &[(&str, Precision)], focus: &Focus) -> Markup {
        let point = |trial: &Trial| trial.mean_of(metric).filter(|value| value.is_finite()).zip(trial.score);
        let bounds = spec.constraints.get(metric).into_iter().flat_map(|it| [("min", it.min), ("max", it.max)]);
        let bounds = Vec::from_iter(bounds.filter_map(|(name, bound)| Some((name, bound?))));
        let points = Vec::from_iter(self.trials().filter_map(point));
        let x = Scale::fitting(points.iter().map(|point| point.0).chain(bounds.iter().map(|bound| bound.1)), None);
        let y = Scale::fitting(points.iter().map(|point| point.1), None);
        let plot = Plot { x: &x, y: &y, x_title: metric, y_title: &spec.objective.metric };
        let at = |trial: &Trial| point(trial).map(|(x, y)| plot.at(x, y));
        let tip = |trial: &Trial| {
            let line = |(name, precision): &(&str, Precision)| {
                Some(format!("\n{name} {}", precision.number(trial.mean_of(name)?)))
            };
            let why = trial.infeasible.iter().map(|why| format!("\nInfeasible: {why}"));
            format!("Trial {}{}", trial.number, String::from_iter(metrics.iter().filter_map(line).chain(why)))
        };
        // With more objectives, the front is no line in any two of them.
        let is_line = spec.objectives.len() == 2 && spec.objectives[1].metric == metric;
        plot.around(html! {
            @for (name, bound) in &bounds { (plot.upright(*bound, &format!("{name} {bound}"))) }
            @if is_line {
                (chart::stretched(html! { polyline.front points=(chart::points(self.front.iter().filter_map(at))) {} }))
            }
            @for (trial, at) in self.infeasible.iter().filter_map(|trial| Some((trial, at(trial)?))) {
                @let classes = format!("fault {}", focus.classes(trial.number, "infeasible"));
                (chart::cross(at, &classes, Some(trial.number), tip(trial)))
            }
            @for (trials, tone, radius) in [(&self.dominated, "trial", 3.0), (&self.front, "front", 4.5)] {
                @for (trial, at) in trials.iter().filter_map(|trial| Some((trial, at(trial)?))) {
                    (chart::dot(at, radius, &focus.classes(trial.number, tone), trial.number, Some(tip(trial))))
                }
            }
        })
    }

    fn table(&self, metrics: &[(&str, Precision)], focus: &Focus) -> Markup {
        html! {
            div.scroll {
                table {
                    thead { tr { th { "On the front" } @for (name, _) in metrics { th.number { (name) } } } }
                    tbody {
                        @for trial in thinned(&self.front, MOST_LISTED) {
                            tr {
                                td { (focus.link(trial.number)) }
                                @for (name, precision) in metrics {
                                    td.number {
                                        @if let Some(value) = trial.mean_of(name) { (precision.number(value)) }
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
