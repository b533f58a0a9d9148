//! Trials whose results are the same, though their parameters are not.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::sample::Sample;
use crate::hint::{brief, list};
use crate::spec::StudySpec;

/// The evidence that rules chance out: about one loss of six digits, or four different accuracies on 30 examples.
const ENOUGH_BITS: f64 = 18.0;
/// So many equal scores are worth a word, however coarse they are.
const ENOUGH_TIES: u64 = 5;
/// A parameter may do nothing beyond some value, as a limit on depth does, so this many of its values must tie.
const ENOUGH_VALUES: u64 = 3;
/// How many parameters are suspected together.
const MOST_AT_ONCE: usize = 3;

/// The warnings about parameters that seem to have no effect.
pub(super) fn find(spec: &StudySpec, samples: &[Sample]) -> Vec<String> {
    let Some(tied) = all_tied(spec, samples) else { return without_effect(spec, samples) };
    let varied: BTreeSet<&str> = tied.iter().flat_map(|sample| differences(spec, tied[0], sample)).collect();
    let (count, score) = (tied.len(), brief(tied[0].score));
    let start = format!("the first {count} trials all have the same score, {score}");
    match Vec::from_iter(varied).as_slice() {
        [] => Vec::new(),
        // Its message does not change when more trials confirm it.
        [name] => match without_effect(spec, samples) {
            found if found.is_empty() => vec![format!("{start}, though `{name}` differs{}", causes(spec, &[name]))],
            found => found,
        },
        _ => vec![format!("{start}, though their parameters differ{}", causes(spec, &[]))],
    }
}

/// The trials that got equally far, if there are enough, and no two such trials differ in their scores.
fn all_tied<'a>(spec: &StudySpec, samples: &'a [Sample]) -> Option<Vec<&'a Sample>> {
    let (first, later) = samples.split_first()?;
    // Where all load one checkpoint, the first trial makes it, and the others have nothing left to train.
    let has_trained_alone = later.len() > 2 && later.iter().all(|it| it.stopped_at.is_none() && it.steps < first.steps);
    let mut groups = BTreeMap::<_, Vec<&Sample>>::new();
    for sample in if has_trained_alone && first.score != later[0].score { later } else { samples } {
        groups.entry(sample.stopped_at).or_default().push(sample);
    }
    let is_tied = groups.values().all(|group| group.iter().all(|sample| sample.score == group[0].score));
    let tied = groups.into_values().max_by_key(Vec::len).filter(|_| is_tied)?;
    let evidence = |it: &&Sample| if it.result == tied[0].result { it.result_bits } else { it.score_bits };
    let is_no_chance = tied[1..].iter().map(evidence).sum::<f64>() >= ENOUGH_BITS;
    let planned = spec.planned_trials().unwrap_or(u64::MAX);
    let needed = if is_no_chance { planned.clamp(2, 3) } else { planned.clamp(3, ENOUGH_TIES) };
    (tied.len() as u64 >= needed).then_some(tied)
}

/// Two trials that ran to their ends, and differ in few parameters.
struct Pair<'a> {
    samples: [&'a Sample; 2],
    differences: Vec<&'a str>,
}

impl Pair<'_> {
    fn is_identical(&self) -> bool {
        self.samples[0].result == self.samples[1].result
    }
}

/// Names the parameters in which trials differ without ever differing in their results. Trials that a scheduler has
/// stopped are left out, since a parameter may matter only in later steps.
fn without_effect(spec: &StudySpec, samples: &[Sample]) -> Vec<String> {
    let whole: Vec<&Sample> = samples.iter().filter(|sample| sample.stopped_at.is_none()).collect();
    let mut pairs = Vec::new();
    for (index, later) in whole.iter().enumerate() {
        for earlier in &whole[..index] {
            let differences: Vec<&str> = differences(spec, earlier, later).take(MOST_AT_ONCE + 1).collect();
            if (1..=MOST_AT_ONCE).contains(&differences.len()) {
                pairs.push(Pair { samples: [earlier, later], differences });
            }
        }
    }
    let mut suspects: Vec<&Pair<'_>> = pairs.iter().filter(|pair| pair.is_identical()).collect();
    suspects.sort_by_key(|pair| pair.differences.len());
    let (mut tried, mut named, mut warnings) = (HashSet::new(), HashSet::<&str>::new(), Vec::new());
    for Pair { samples: [earlier, later], differences } in suspects {
        let is_new = differences.iter().any(|name| !named.contains(*name)) && tried.insert(differences);
        if is_new && has_no_effect(spec, differences, &pairs) {
            named.extend(differences.iter().copied());
            warnings.push(format!(
                "trials that differ only in {}, such as {} and {}, have identical results{}",
                list(differences),
                earlier.trial,
                later.trial,
                causes(spec, differences)
            ));
        }
    }
    warnings
}

fn has_no_effect(spec: &StudySpec, names: &[&str], pairs: &[Pair<'_>]) -> bool {
    let within = || pairs.iter().filter(|pair| pair.differences.iter().all(|name| names.contains(name)));
    if !within().all(Pair::is_identical) {
        return false;
    }
    let results: BTreeMap<u64, f64> =
        within().map(|pair| (pair.samples[0].result, pair.samples[0].result_bits)).collect();
    let is_covered = |name: &&str| {
        let differing = within().filter(|pair| pair.differences.contains(name)).flat_map(|pair| pair.samples);
        let values: HashSet<_> = differing.filter_map(|sample| sample.params.get(*name)).collect();
        let levels = spec.space.get(name).and_then(|parameter| parameter.domain.levels());
        values.len() as u64 >= levels.map_or(ENOUGH_VALUES, |levels| levels.min(ENOUGH_VALUES))
    };
    // Unrelated trials that all learn nothing share a result too, but only one.
    let is_repeated = names.len() == 1 || results.len() > 1;
    is_repeated && results.values().sum::<f64>() >= ENOUGH_BITS && names.iter().all(is_covered)
}

fn differences<'a>(spec: &'a StudySpec, a: &'a Sample, b: &'a Sample) -> impl Iterator<Item = &'a str> {
    spec.space.names().filter(|name| a.params.get(*name) != b.params.get(*name))
}

/// The usual causes, for these parameters or, without any, for all.
fn causes(spec: &StudySpec, names: &[&str]) -> String {
    if spec.command().is_none_or(|command| command.forks) {
        return ". Does training use what it is given?".to_owned();
    }
    let mut suspects = spec.space.iter().filter(|(name, _)| names.is_empty() || names.contains(name));
    let has_bool = suspects.any(|(_, it)| it.domain.extremes().iter().any(|value| value.as_bool().is_some()));
    let switch = "argparse's `type=bool` reads `false` as true (use `store_true` with `bare_flags: true`)";
    let others = [
        "the script ignores the option or spells it differently",
        "`sh -c` does not pass appended arguments on",
        "all trials load one checkpoint (save in `{checkpoint_dir}`)",
    ];
    let causes: Vec<&str> = has_bool.then_some(switch).into_iter().chain(others).collect();
    format!(". The usual causes: {}", causes.join("; "))
}
