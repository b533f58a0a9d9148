//! Steps that do not fit a study's scheduler, `patience` or `max_steps`.

use super::sample::Sample;
use crate::spec::StudySpec;

/// Steps that miss a mark by this factor are taken to count something else.
const FAR: u64 = 2;

/// What is wrong with the steps of the first trials, if anything.
pub(super) fn misfit(spec: &StudySpec, samples: &[Sample]) -> Option<String> {
    let (metric, steps) = (&spec.objective.metric, samples.iter().map(|sample| sample.steps).max()?);
    let has_patience = spec.train.as_ref().is_some_and(|train| train.patience.is_some());
    let (first_rung, top) = (spec.scheduler.map(|it| u64::from(it.min_steps)), spec.top_step().map(u64::from));
    let (report, recount) = match spec.command() {
        Some(_) => (
            "Print it for each epoch, with `epoch=N` in the same line, or name the step with `train.metrics.step`",
            ", or name the right counter with `train.metrics.step`",
        ),
        None => ("Report it at each step", ""),
    };
    let spans = || samples.iter().filter_map(|sample| sample.span);
    let Some((first, last)) = spans().map(|span| span.0).min().zip(spans().map(|span| span.1).max()) else {
        let idle = match (first_rung.is_some(), has_patience) {
            (true, true) => "the scheduler and `patience` never get",
            (true, false) => "the scheduler never gets",
            (false, true) => "`patience` never gets",
            (false, false) => return None,
        };
        return Some(format!("`{metric}` comes only as a final value, so {idle} a step to stop training at. {report}"));
    };
    let what = match (first_rung, top) {
        (Some(_), Some(top)) if first >= top => format!(
            "the first step of `{metric}` is {first}, which is past every rung below `max_steps` of {top}, so the \
             scheduler cannot stop any trial"
        ),
        (_, Some(top)) if last > FAR * top => {
            format!("the steps of `{metric}` reach {last}, far beyond `max_steps` of {top}")
        }
        (Some(rung), _) if last <= rung / FAR => format!(
            "the steps of `{metric}` end at {last}, far short of the first rung at {rung}, so the scheduler cannot \
             stop any trial"
        ),
        _ if has_patience && steps == 1 && top != Some(1) => {
            return Some(format!("`{metric}` has only one step, so `patience` cannot stop any trial. {report}"));
        }
        _ => return None,
    };
    Some(format!("{what}. If the steps count something else, give the study's limits in that unit{recount}"))
}
