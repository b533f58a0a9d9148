//! Which trials are the best, where a study has several objectives or constraints.
//!
//! The order is that of Deb et al., "A Fast and Elitist Multiobjective Genetic Algorithm: NSGA-II" (2002): feasible
//! trials front by front, and then the others by how far they miss.
//!
//! Departures: a front is ordered by taking the trial furthest from those before it, instead of by crowding, and a
//! miss is measured in ranks, so that no metric's unit matters.

use super::record::Record;
use crate::spec::Bounds;

/// The best `count` of the `ranked` trials, which come in the order of their primary objective.
pub(super) fn leaders<'a>(
    ranked: impl Iterator<Item = &'a Record> + Clone,
    constraints: &[Bounds],
    count: usize,
) -> Vec<&'a Record> {
    let feasible = ranked.clone().filter(|record| record.is_feasible(constraints));
    let mut leaders = match ranked.clone().next() {
        Some(first) if !first.later_losses.is_empty() => by_fronts(feasible.collect(), count),
        _ => feasible.take(count).collect(),
    };
    if leaders.len() < count {
        let infeasible = ranked.filter(|record| !record.is_feasible(constraints)).collect();
        leaders.extend(by_miss(infeasible, constraints).take(count - leaders.len()));
    }
    leaders
}

fn by_fronts(mut rest: Vec<&Record>, count: usize) -> Vec<&Record> {
    // In this order no trial dominates an earlier one.
    rest.sort_by(|a, b| a.losses().partial_cmp(b.losses()).unwrap_or(a.number.cmp(&b.number)));
    let mut leaders = Vec::new();
    while leaders.len() < count && !rest.is_empty() {
        let mut front = Vec::<&Record>::new();
        rest.retain(|record| {
            let covers = |better: &&Record| better.losses().zip(record.losses()).all(|(better, own)| better <= own);
            let is_behind = front.iter().rev().any(covers);
            front.extend((!is_behind).then_some(record));
            is_behind
        });
        leaders.extend(spread(&front).take(count - leaders.len()));
    }
    leaders
}

/// The first trial of a front, and then each time the one that is furthest from all so far.
fn spread<'a>(front: &[&'a Record]) -> impl Iterator<Item = &'a Record> {
    let losses: Vec<Vec<_>> = front.iter().map(|record| record.losses().collect()).collect();
    let width = |objective: usize| {
        let known = || losses.iter().map(move |losses| losses[objective]).filter(|loss| loss.is_finite());
        known().fold(f64::MIN, f64::max) - known().fold(f64::MAX, f64::min)
    };
    let widths: Vec<_> = (0..losses.first().map_or(0, Vec::len)).map(width).collect();
    let mut left: Vec<_> = (0..front.len()).rev().map(|index| (index, f64::INFINITY)).collect();
    std::iter::from_fn(move || {
        let furthest = (0..left.len()).max_by(|a, b| left[*a].1.total_cmp(&left[*b].1))?;
        let (taken, _) = left.remove(furthest);
        for (index, distance) in &mut left {
            let gaps = losses[taken].iter().zip(&losses[*index]).zip(&widths).map(|((a, b), width)| (a - b) / width);
            *distance = distance.min(gaps.filter(|gap| gap.is_finite()).map(|gap| gap * gap).sum());
        }
        Some(front[taken])
    })
}

fn by_miss<'a>(mut records: Vec<&'a Record>, constraints: &[Bounds]) -> impl Iterator<Item = &'a Record> + use<'a> {
    let excess = |record: &Record, index: usize| {
        let (Some(value), Bounds { min, max }) = (record.constrained[index], constraints[index]) else { return 0.0 };
        min.map_or(0.0, |min| min - value).max(max.map_or(0.0, |max| value - max)).max(0.0)
    };
    let sorted_excesses = |index| {
        let mut all: Vec<_> = records.iter().map(|record| excess(record, index)).filter(|by| *by > 0.0).collect();
        all.sort_by(f64::total_cmp);
        all
    };
    let excesses: Vec<_> = (0..constraints.len()).map(sorted_excesses).collect();
    records.sort_by_cached_key(|record| {
        let rank = |(index, all): (usize, &Vec<f64>)| all.partition_point(|other| *other <= excess(record, index));
        (!record.has_succeeded(), excesses.iter().enumerate().map(rank).sum::<usize>())
    });
    records.into_iter()
}
