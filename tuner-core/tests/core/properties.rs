//! What holds for every space, every curve and every text.

#[path = "../../../tests/damage.rs"]
mod damage;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Map, Value as Json, json};
use tuner_core::query::TrialQuery;
use tuner_core::score::{Score, Verdict};
use tuner_core::space::Domain;
use tuner_core::spec::{Document, Goal, ScoredStep, StudySpec};
use tuner_core::{Metrics, Params, Progress, Value};

use self::damage::damaged;
use crate::study_files::{JSON, TOML, YAML};
use crate::support::{search, spec};

const STUDY_WORDS: &str = "float int choice bool fixed grid manual tpe asha hyperband when default step log values \
    scheduler sampler command optimizer layers sgd &a *a <<: !!int !!binary ? | > --- # 1:2:3 9999999999999h [[space]]";

fn text(originals: &[&str], words: &'static str) -> impl Strategy<Value = String> + use<> {
    let originals = Vec::from_iter(originals.iter().map(|original| original.as_bytes()));
    damaged(&originals, words).prop_map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// A parameter of any type, whose floats have few digits, as people write them.
fn parameter() -> impl Strategy<Value = Json> {
    let range = || (-999_i64..999, 0_i64..999, 1_i64..99, any::<bool>());
    prop_oneof![
        range().prop_map(|(min, width, step, log)| {
            json!({"type": "int", "min": min, "max": min + width, "step": step, "log": log && min > 0})
        }),
        (range(), -12..9, any::<bool>()).prop_map(|((min, width, step, log), exponent, has_step)| {
            let float = |digits: i64| format!("{digits}e{exponent}").parse::<f64>().unwrap();
            let step = has_step.then(|| float(step));
            json!({"type": "float", "min": float(min), "max": float(min + width), "step": step, "log": log && min > 0})
        }),
        proptest::sample::subsequence(vec![json!(1), json!(0.5), json!("1"), json!("no"), json!(true)], 1..=5)
            .prop_map(|values| json!({"type": "choice", "values": values})),
        Just(json!({"type": "bool"})),
        Just(json!({"type": "fixed", "value": 0.1})),
    ]
}

/// A study in which some parameters exist only at one value of an earlier one.
fn study(sampler: impl Strategy<Value = &'static str>) -> impl Strategy<Value = StudySpec> {
    let parameters = vec((parameter(), any::<Option<[Index; 2]>>()), 1..6);
    (parameters, sampler, any::<u32>()).prop_map(|(parameters, sampler, seed)| {
        let study =
            |space: &Map<String, Json>| spec(&format!("sampler: {sampler}\nseed: {seed}\nspace: {}", json!(space)));
        let mut space = Map::new();
        for (number, (mut parameter, condition)) in parameters.into_iter().enumerate() {
            let earlier = study(&space).space;
            let parents = Vec::from_iter(earlier.iter().filter(|(_, parent)| parent.domain.levels().is_some()));
            if let Some([parent, value]) = condition.filter(|_| !parents.is_empty()) {
                let (name, parent) = *parent.get(&parents);
                parameter["when"] = json!({name: [value.get(&parent.domain.extremes())]});
            }
            if sampler == "grid" && parameter["type"] == "float" && parameter["step"].is_null() {
                parameter["max"] = parameter["min"].clone();
            }
            space.insert(format!("p{number}"), parameter);
        }
        study(&space)
    })
}

fn any_sampler() -> impl Strategy<Value = &'static str> {
    select(&["auto", "gp", "tpe", "sobol", "random", "grid"][..])
}

/// Worked out from the definition, without the domain's own arithmetic.
fn holds(domain: &Domain, value: &Value) -> bool {
    match (domain, value) {
        (Domain::Int { min, max, step, .. }, Value::Int(int)) => (min..=max).contains(&int) && (int - min) % step == 0,
        (Domain::Float { min, max, step, .. }, Value::Float(float)) => {
            let steps = step.map_or(0.0, |step| (float - min) / step);
            (min..=max).contains(&float) && (steps - steps.round()).abs() < 1e-9
        }
        (Domain::Choice { values }, _) => values.contains(value),
        (Domain::Fixed { value: only }, _) => only == value,
        (domain, value) => matches!((domain, value), (Domain::Bool, Value::Bool(_))),
    }
}

fn is_point_of(study: &StudySpec, point: &Params) -> bool {
    study.space.iter().all(|(name, parameter)| {
        let is_met = |(parent, values): (&String, &Vec<Value>)| point.get(parent).is_some_and(|it| values.contains(it));
        let exists = parameter.when.iter().all(is_met);
        point.get(name).map_or(!exists, |value| exists && holds(&parameter.domain, value))
    })
}

fn metric() -> impl Strategy<Value = f64> {
    prop_oneof![(0..4).prop_map(f64::from), proptest::num::f64::ANY]
}

proptest! {
    #[test]
    fn every_draw_is_new_and_in_its_domain_and_meets_its_conditions(study in study(any_sampler())) {
        let points = Vec::from_iter(search(&study).take(8));
        prop_assert_eq!(points.len() as u64, study.space.size().map_or(8, |size| size.min(8)));
        for (index, point) in points.iter().enumerate() {
            prop_assert!(is_point_of(&study, point) && !points[..index].contains(point), "{point:?}");
        }
    }

    #[test]
    fn a_grid_has_as_many_points_as_its_space_counts(study in study(Just("grid"))) {
        let size = study.space.size().unwrap().min(200) as usize;
        let points = Vec::from_iter(search(&study).take(200));
        prop_assert!(points.len() == size && points.iter().all(|point| is_point_of(&study, point)));
    }

    #[test]
    fn a_space_and_its_points_read_back_from_json(mut study in study(any_sampler())) {
        study.points = search(&study).take(2).collect();
        prop_assert_eq!(StudySpec::from_json(&study.to_json()), Ok(study));
    }

    #[test]
    fn the_score_is_the_first_best_finite_value_and_early_stopping_agrees(
        values in vec(metric(), 1..20),
        goal in select(&[Goal::Minimize, Goal::Maximize][..]),
    ) {
        let mut study = spec("");
        study.objective.goal = goal;
        let curve = Vec::from_iter((0..).zip(values));
        let finite = || curve.iter().filter(|(_, value)| value.is_finite());
        let best = finite().find(|(_, value)| finite().all(|(_, other)| goal.loss(*value) <= goal.loss(*other)));
        let verdict = best.map_or(Verdict::Diverged, |&(step, score)| Verdict::Scored { score, step: Some(step) });
        prop_assert_eq!(study.objective.judge(&curve, &Metrics::new()), verdict);
        prop_assert_eq!(Progress::of(&study, &curve).scored_step, best.map(|(step, _)| *step));

        study.objective.score = ScoredStep::Last;
        let has_diverged = study.objective.judge(&curve, &Metrics::new()) == Verdict::Diverged;
        prop_assert_eq!(has_diverged, !curve[curve.len() - 1].1.is_finite());
    }

    #[test]
    fn a_mean_lies_among_its_scores_and_their_deviation_is_finite(mut scores in vec(metric(), 0..9)) {
        scores.retain(|score| score.is_finite());
        prop_assert_eq!(Score::of(&scores).is_none(), scores.is_empty());
        if let Some(Score { mean, stddev }) = Score::of(&scores) {
            prop_assert!(scores.iter().any(|score| *score <= mean) && scores.iter().any(|score| *score >= mean));
            prop_assert_eq!(stddev.map(|stddev| stddev.is_finite() && stddev >= 0.0), (scores.len() > 1).then_some(true));
        }
    }

    #[test]
    fn any_metrics_read_back_from_json(metrics in vec((".{0,5}", metric()), 0..5)) {
        let metrics = Metrics::from_iter(metrics);
        prop_assert_eq!(serde_json::from_str::<Metrics>(&json!(metrics).to_string()).unwrap(), metrics);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1_000))]

    #[test]
    fn a_damaged_study_file_is_refused_or_can_be_stored_and_searched(text in text(&[YAML, JSON, TOML], STUDY_WORDS)) {
        for document in [Document::from_yaml(&text), Document::from_toml(&text)] {
            if let Ok(study) = document.and_then(|document| document.spec()) {
                prop_assert_eq!(&StudySpec::from_json(&study.to_json()).unwrap(), &study);
                prop_assert!(search(&study).next().is_some());
            }
        }
    }

    #[test]
    fn braces_stay_as_written_unless_they_hold_a_known_name(word in "([{}$é=]|x|lr|\\{lr\\}|\\{x\\}){0,12}") {
        let study = spec(&format!("space: {{lr: 7}}\ntrain: {}", json!({"command": ["t", format!("-{word}=")]})));
        let point = search(&study).next().unwrap();
        let filled = study.command().unwrap().arguments(&study.space, &point, |_| None).swap_remove(1);
        let unescaped = |text: &str| text.replace('7', "lr").replace(['{', '}'], "");
        prop_assert_eq!(unescaped(&filled), unescaped(&format!("-{word}=")));
        let (has_placeholder, is_unchanged) = (word.contains("{lr}"), filled == format!("-{word}="));
        prop_assert!(has_placeholder || is_unchanged);
    }

    #[test]
    fn a_damaged_filter_is_refused_or_reads_back(
        filter in text(&["lr<0.01 and optimizer=sgd, state!=failed \"layers\" >= 2", ""], "and < >= != score lr \"é"),
        order in text(&["-score"], "lr number state +"),
    ) {
        let study = StudySpec::parse(YAML).unwrap();
        let _ = TrialQuery::parse(&study, "", &order);
        if let Ok(query) = TrialQuery::parse(&study, &filter, "") {
            prop_assert_eq!(TrialQuery::parse(&study, &query.filter(), "").unwrap(), query);
        }
    }
}
