//! Attempts over time, in a lane for each worker, with their crashes and resumes.

use std::collections::HashMap;

use maud::{Markup, html};
use tuner_core::activity::OutcomeKind::{Failed, HandedBack, Lost, Paused};
use tuner_core::activity::{AttemptView, Member, WorkerView};
use tuner_core::hint::{moment, seconds};

use super::chart::{self, Scale, percent};
use super::{text, workers};

const LANE_HEIGHT: usize = 30;
const MOST_LANES: usize = 64;
/// The bars for gangs' further members.
const MOST_PARTS: usize = 1_000;
const HOST_CHARACTERS: usize = 16;
/// A pause of all workers is cut short if it is longer than this many seconds, and than all the training shown.
const LONG_PAUSE: f64 = 60.0;
/// Seconds after its last sign of life for which the bar of a live attempt still grows.
const LIVE_MARGIN: f64 = 15.0;

fn end(attempt: &AttemptView, workers: &[WorkerView]) -> f64 {
    let live_until = || text::now().clamp(attempt.seen_at, attempt.seen_at + LIVE_MARGIN);
    if attempt.state_word(workers) == "running" { live_until() } else { attempt.seen_at }.max(attempt.started_at)
}

/// What an attempt went on from, and what it cost.
pub fn summary(attempt: &AttemptView, workers: &[WorkerView]) -> String {
    let resumed = attempt.resumed_from.map(|step| format!(", resumed from step {step}"));
    let lost = (attempt.lost > 0.0).then(|| format!(", {} lost", seconds(attempt.lost)));
    let silent =
        (attempt.state_word(workers) == "silent").then(|| format!(", silent since {}", moment(attempt.seen_at)));
    [Some(seconds(end(attempt, workers) - attempt.started_at)), resumed, lost, silent].into_iter().flatten().collect()
}

pub fn legend() -> Markup {
    chart::legend([
        ("bar completed", "completed"),
        ("bar running", "running"),
        ("bar paused", "paused"),
        ("bar pruned", "pruned or interrupted"),
        ("bar lost", "lost or silent"),
        ("fault", "crash or failure"),
        ("resume", "resume"),
    ])
}

/// Seconds from the first attempt, with the long pauses cut short.
struct TimeAxis {
    start: f64,
    length: f64,
    /// Where each cut begins, and the seconds that it leaves out.
    cuts: Vec<(f64, f64)>,
}

impl TimeAxis {
    fn new(attempts: &[&AttemptView], workers: &[WorkerView]) -> Self {
        let start = attempts.first().map_or(0.0, |first| first.started_at);
        let (mut until, mut pauses) = (start, Vec::new());
        for attempt in attempts {
            pauses.extend((attempt.started_at > until).then_some((until, attempt.started_at - until)));
            until = until.max(end(attempt, workers));
        }
        let busy = until - start - pauses.iter().map(|pause| pause.1).sum::<f64>();
        pauses.retain(|(_, length)| *length > busy.max(LONG_PAUSE));
        let margin = busy / 50.0;
        let cuts: Vec<_> = pauses.iter().map(|(from, length)| (from + margin, length - 2.0 * margin)).collect();
        Self { start, length: until - start - cuts.iter().map(|cut| cut.1).sum::<f64>(), cuts }
    }

    fn at(&self, moment: f64) -> f64 {
        moment - self.start - self.cuts.iter().filter(|cut| cut.0 < moment).map(|cut| cut.1).sum::<f64>()
    }
}

/// A gang's attempt, as each of its other members would have had it alone.
fn further_parts(attempt: &AttemptView) -> impl Iterator<Item = AttemptView> {
    attempt.members.iter().filter(|member| member.worker != attempt.worker).cloned().map(|member| {
        let Member { worker, host, device, .. } = member;
        AttemptView { worker, host, device, members: Vec::new(), ..attempt.clone() }
    })
}

pub fn draw(attempts: &[AttemptView], workers: &[WorkerView]) -> Markup {
    let parts: Vec<_> = attempts.iter().rev().flat_map(further_parts).take(MOST_PARTS).collect();
    let mut shown: Vec<_> = attempts.iter().chain(&parts).collect();
    let (end, tip) = (|attempt: &AttemptView| end(attempt, workers), |attempt: &AttemptView| tip(attempt, workers));
    shown.sort_by(|a, b| a.started_at.total_cmp(&b.started_at));
    let mut lanes: Vec<&AttemptView> = Vec::new();
    for attempt in shown.iter().rev() {
        if lanes.iter().all(|lane| lane.worker != attempt.worker) {
            lanes.push(attempt);
        }
    }
    let left_out = lanes.len().saturating_sub(MOST_LANES);
    lanes.truncate(MOST_LANES);
    lanes.sort_by_key(|lane| (&lane.host, &lane.device, &lane.worker));
    let middles: HashMap<_, _> =
        lanes.iter().map(|lane| &lane.worker).zip((LANE_HEIGHT / 2..).step_by(LANE_HEIGHT)).collect();
    shown.retain(|attempt| middles.contains_key(&attempt.worker));

    let axis = TimeAxis::new(&shown, workers);
    let scale = Scale::seconds(axis.length.max(0.5));
    let x = |moment| scale.at(axis.at(moment));
    let y = |attempt: &AttemptView| middles[&attempt.worker];
    let drawn = attempts.iter().filter(|attempt| middles.contains_key(&attempt.worker));
    let by_id: HashMap<_, _> = drawn.map(|it| ((it.trial, it.execution, it.attempt), it)).collect();
    let hosts = text::apart(&Vec::from_iter(lanes.iter().map(|lane| &lane.host)), HOST_CHARACTERS);
    let interrupted_before = |it: &AttemptView| {
        by_id.get(&(it.trial, it.execution, it.attempt - 1)).filter(|before| before.outcome != Some(Paused))
    };
    let bar = |attempt: &AttemptView, class: &str, from: f64| {
        let width = percent((x(end(attempt)) - x(from)).max(0.15));
        html! {
            rect class=(class) x=(percent(x(from))) width=(width) y=(y(attempt) - 8) height="16" rx="2"
                data-trial=(attempt.trial) data-tip=(tip(attempt)) {}
        }
    };
    let sign = |attempt: &AttemptView, class: &str, at: f64, shape: &str| {
        html! {
            svg x=(percent(x(at))) y=(y(attempt)) {
                path class=(class) d=(shape) data-trial=(attempt.trial) data-tip=(tip(attempt)) {}
            }
        }
    };
    html! {
        figure.timeline {
            ul {
                @for (lane, host) in lanes.iter().zip(&hosts) {
                    li title={ (lane.host) " " (lane.worker) } { (workers::name(host, &lane.worker)) " " (lane.device) }
                }
            }
            svg height=(lanes.len() * LANE_HEIGHT) role="img" aria-label="Attempts of each worker over time" {
                (chart::x_axis(&scale))
                @for (from, _) in &axis.cuts { line.cut x1=(percent(x(*from))) x2=(percent(x(*from))) y2="100%" {} }
                @for attempt in &shown {
                    @let is_interrupted = matches!(attempt.outcome, Some(Failed | Lost | HandedBack));
                    @let class = if is_interrupted { "pruned" } else { attempt.state_word(workers) };
                    (bar(attempt, class, attempt.started_at))
                    @if attempt.lost > 0.0 { (bar(attempt, "lost", attempt.seen_at - attempt.lost)) }
                }
                @for attempt in &shown {
                    @if let Some(before) = interrupted_before(attempt) {
                        line.link x1=(percent(x(end(before)))) y1=(y(before))
                            x2=(percent(x(attempt.started_at))) y2=(y(attempt)) {}
                    }
                    @if attempt.resumed_from.is_some() {
                        (sign(attempt, "resume", attempt.started_at, "M0-7 11 0 0 7z"))
                    }
                    @if matches!(attempt.outcome, Some(Failed | Lost)) {
                        (sign(attempt, "fault", end(attempt), "M-5-5 5 5M-5 5 5-5"))
                    }
                }
            }
            figcaption {
                "time since " (moment(axis.start))
                @if !axis.cuts.is_empty() {
                    ", without " (seconds(axis.cuts.iter().map(|cut| cut.1).sum()))
                    " of standstill at the dotted lines"
                }
                @if left_out > 0 { "; " (left_out) " more workers are not shown" }
            }
        }
    }
}

fn tip(attempt: &AttemptView, workers: &[WorkerView]) -> String {
    let AttemptView { trial, execution, attempt: number, .. } = attempt;
    let failure = attempt.failure.as_ref().map(|failure| {
        format!("\n{}: {}", text::words(failure.kind.as_str()), text::printable(&text::clipped(&failure.message, 200)))
    });
    let (outcome, summary) = (text::words(attempt.state_word(workers)), summary(attempt, workers));
    format!(
        "Trial {trial}, execution {execution}, attempt {number}\n{outcome}: {summary}{}",
        failure.unwrap_or_default()
    )
}
