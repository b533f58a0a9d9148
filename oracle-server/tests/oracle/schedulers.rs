//! Schedulers and racing, as an outside client meets them.

use tuner_core::work::SnapshotKind;
use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::{self, Assignment, Decision, ExecutionState, FailureKind, TrialState};

use crate::support::{Rig, STUDY, numbers, place, request};

const SCHEDULERS: [&str; 4] = ["asha", "hyperband", "hyperband, brackets: 3", "median"];
const TOP: i64 = 9;

async fn scheduled(scheduler: &str, rest: &str) -> Rig {
    let space = "sampler: random\nspace: {x: {type: float, min: 0, max: 1}}";
    Rig::new(&format!("scheduler: {{type: {scheduler}, max_steps: {TOP}}}\n{space}\n{rest}")).await
}

/// Trials are good or bad in no order, and trial 11 is the best of the first 27.
fn loss(trial: u32, step: i64) -> f64 {
    f64::from((trial * 5 + 26) % 27) + 1.0 / step as f64
}

/// Trains an attempt from the first step until it is told otherwise, and says how it ended.
async fn train(rig: &Rig, work: &Assignment) -> (String, Option<Assignment>) {
    let (trial, execution, _) = place(work);
    let mut last = (0, Decision::Continue);
    while last.0 < TOP && last.1 == Decision::Continue {
        last = (last.0 + 1, rig.step(work, Some(last.0 + 1), &[("loss", loss(trial, last.0 + 1))]).await.unwrap());
    }
    assert_eq!(work.pause_at, (last.1 == Decision::Pause).then_some(last.0));
    (format!("{trial}.{execution} {} {:?}", last.0, last.1), rig.report(work, &[]).await.unwrap())
}

/// Works until the study stops. With `restarts`, the oracle restarts before and after each attempt.
async fn run(mut rig: Rig, restarts: bool) -> (Rig, Vec<String>) {
    let (mut events, mut next) = (Vec::new(), None);
    loop {
        let work = match next {
            Some(work) => work,
            None => match rig.ask(request("w")).await.unwrap() {
                Answer::Assignment(work) => work,
                Answer::Stopped(_) => return (rig, events),
                Answer::Idle(idle) => panic!("the only worker was kept waiting: {}", idle.reason),
            },
        };
        rig = if restarts { rig.restart().await } else { rig };
        let event;
        (event, next) = train(&rig, &work).await;
        events.push(event);
        rig = if restarts { rig.restart().await } else { rig };
    }
}

fn in_state(trials: &[v1::Trial], state: TrialState) -> Vec<u32> {
    trials.iter().filter(|trial| trial.state() == state).map(|trial| trial.number).collect()
}

#[tokio::test]
async fn every_scheduler_finds_the_best_with_fewer_steps_and_repeats_only_what_reaches_the_top() {
    for scheduler in SCHEDULERS {
        let (rig, _) = run(scheduled(scheduler, "max_trials: 27\nexecutions_per_trial: 2").await, false).await;
        let trials = rig.trials().await;
        assert_eq!(rig.best(1).await, [11], "{scheduler}");
        let (completed, pruned) = (in_state(&trials, TrialState::Completed), in_state(&trials, TrialState::Pruned));
        assert!(completed.len() + pruned.len() == 27 && pruned.len() >= 9, "{scheduler}: {completed:?}");
        for trial in trials {
            let [first, other] = &trial.executions[..] else { panic!() };
            match trial.state() {
                TrialState::Completed => assert_eq!((first.steps, other.steps), (TOP, TOP)),
                _ => assert!(first.steps < TOP && other.attempts == 0 && trial.score.is_none(), "{trial:?}"),
            }
        }
    }
}

#[tokio::test]
async fn a_restart_after_every_event_changes_no_decision() {
    for scheduler in SCHEDULERS {
        let (_, unbroken) = run(scheduled(scheduler, "max_trials: 9").await, false).await;
        let (_, broken) = run(scheduled(scheduler, "max_trials: 9").await, true).await;
        assert_eq!(broken, unbroken, "{scheduler}");
    }
}

#[tokio::test]
async fn hyperband_promotes_as_soon_as_a_trial_has_earned_it_and_sends_the_best_to_the_top() {
    let (rig, events) = run(scheduled("hyperband", "max_trials: 4").await, false).await;
    assert_eq!(events, ["1.1 1 Pause", "2.1 1 Pause", "3.1 1 Pause", "1.1 3 Pause", "4.1 1 Pause", "1.1 9 Continue"]);
    assert_eq!(in_state(&rig.trials().await, TrialState::Pruned), [2, 3, 4]);
}

#[tokio::test]
async fn a_bracket_reaches_the_top_though_a_first_rung_and_then_the_finalist_fail() {
    let rig = scheduled("hyperband", "max_trials: 3\nmax_retries: 0").await;
    rig.fail(&rig.work("w").await, FailureKind::Crash).await;
    train(&rig, &rig.work("w").await).await;
    let last = rig.work("w").await;
    rig.assert_idle("other").await;
    train(&rig, &last).await;
    let finalist = rig.work("w").await;
    assert_eq!((place(&finalist), finalist.pause_at), ((2, 1, 2), None));
    rig.fail(&finalist, FailureKind::Crash).await;
    let (rig, events) = run(rig, false).await;
    assert_eq!((events, rig.best(9).await), (vec!["3.1 9 Continue".to_owned()], vec![3]));
}

#[tokio::test]
async fn a_decision_discards_what_came_after_it_and_outlives_its_worker() {
    let rig = scheduled("asha", "max_trials: 2").await;
    train(&rig, &rig.work("w").await).await;
    let work = rig.work("w").await;
    for (step, loss) in [(1, 50.0), (1, 50.0), (2, 0.0)] {
        assert_eq!(rig.step(&work, Some(step), &[("loss", loss)]).await.unwrap(), Decision::Stop);
    }
    let rig = rig.restart().await;
    assert_eq!(rig.heartbeat(&work).await.unwrap(), Decision::Stop);
    rig.stopped("w").await;
    let first = &rig.trial(2).await.executions[0];
    assert_eq!((first.state(), first.score, first.steps, first.attempts), (ExecutionState::Pruned, Some(50.0), 1, 1));
}

#[tokio::test]
async fn a_trial_that_trains_again_after_a_crash_counts_once_in_a_rung() {
    let rig = scheduled("asha", "max_trials: 1").await;
    for _ in 0..3 {
        rig.step(&rig.work("w").await, Some(1), &[("loss", 1.0)]).await.unwrap();
    }
    assert_eq!(rig.count("SELECT count(*) FROM rungs").await, 1);
}

#[tokio::test]
async fn the_score_of_a_first_execution_that_ends_early_carries_to_the_later_rungs() {
    let rig = scheduled("asha, min_steps: 3", "executions_per_trial: 2").await;
    let second = rig.finish(&rig.work("w").await, 1.0).await.unwrap();
    rig.finish(&second, 1.0).await;
    assert_eq!(rig.step(&rig.work("a").await, Some(3), &[("loss", 2.0)]).await.unwrap(), Decision::Stop);
    assert_eq!(rig.finish(&rig.work("b").await, 2.0).await, None);
    assert_eq!(rig.trial(3).await.state(), TrialState::Pruned);
}

#[tokio::test]
async fn no_finite_score_at_a_rung_is_divergence() {
    for scheduler in SCHEDULERS {
        let rig = scheduled(scheduler, "").await;
        let work = rig.work("w").await;
        assert_eq!(rig.step(&work, Some(1), &[("loss", f64::NAN)]).await.unwrap(), Decision::Stop);
        assert_eq!(rig.end(&work).await.unwrap().state(), TrialState::Failed);
    }
}

#[tokio::test]
async fn racing_skips_only_a_trial_that_the_noise_cannot_save_and_remembers_the_noise() {
    let mut rig = Rig::new(&format!("racing: true\nexecutions_per_trial: 3\n{}", crate::support::ENDLESS)).await;
    for (losses, expected) in
        [([0.9, 1.0, 1.1], 3), ([1.2, 1.1, 1.0], 3), ([2.0; 3], 1), ([1.15, 1.3, 1.0], 2), ([0.5; 3], 3)]
    {
        let (mut next, mut done) = (Some(rig.work("w").await), 0);
        while let Some(work) = next {
            next = rig.finish(&work, losses[done]).await;
            done += 1;
        }
        assert_eq!(done, expected, "{losses:?}");
        rig = rig.restart().await;
    }
    let trials = rig.trials().await;
    assert_eq!((numbers(&trials).len(), in_state(&trials, TrialState::Pruned)), (5, vec![3, 4]));
    assert_eq!(rig.best(9).await, [5, 1, 2]);
}

#[tokio::test]
async fn reaching_a_pause_clears_earlier_failures_of_workers_and_of_the_study() {
    let mut rig = scheduled("hyperband", "max_consecutive_failures: 2").await;
    for _ in 0..8 {
        rig.fail(&rig.work("w").await, FailureKind::Diverged).await;
        let retry = rig.fail(&rig.work("w").await, FailureKind::Crash).await.unwrap();
        train(&rig, &retry).await;
    }
    // With another worker about, one that is in doubt would be left idle.
    for _ in 0..2 {
        rig.work("other").await;
        let answer = rig.ask(request("w")).await;
        assert!(matches!(answer, Ok(Answer::Assignment(_))), "{answer:?}");
        rig = rig.restart().await;
    }
    let study = rig.study().await;
    assert_eq!((study.state(), study.tally.unwrap().failed), (v1::StudyState::Running, 8));
}

#[tokio::test]
async fn hyperband_sends_a_trial_to_the_top_even_when_its_time_is_up() {
    let rig = scheduled("hyperband", "").await;
    train(&rig, &rig.work("w").await).await;
    rig.database().await.execute("UPDATE studies SET elapsed_ms = 2000").await;
    rig.database().await.edit_spec(|spec| spec["max_duration"] = "1s".into()).await;
    let (rig, events) = run(rig.restart().await, false).await;
    assert_eq!(events, ["1.1 9 Continue"]);
    assert_eq!(rig.best(1).await.len(), 1);
}

#[tokio::test]
async fn another_trial_goes_to_the_top_if_the_finalists_second_execution_fails() {
    let rig = scheduled("hyperband", "max_trials: 2\nexecutions_per_trial: 2\nmax_retries: 0").await;
    let mut next = None;
    for _ in 0..3 {
        (_, next) = train(&rig, &rig.work("w").await).await;
    }
    rig.assert_idle("other").await;
    rig.fail(&next.unwrap(), FailureKind::Crash).await;
    assert_eq!(run(rig, false).await.0.best(9).await, [2]);
}

#[tokio::test]
async fn a_failed_leader_keeps_nobody_out() {
    let rig = scheduled("asha", "max_retries: 0").await;
    let leader = rig.work("w").await;
    rig.step(&leader, Some(1), &[("loss", 0.0)]).await.unwrap();
    rig.fail(&leader, FailureKind::Crash).await;
    assert_eq!(rig.step(&rig.work("w").await, Some(1), &[("loss", 5.0)]).await.unwrap(), Decision::Continue);
    assert_eq!(rig.count("SELECT count(*) FROM rungs").await, 1);
}

#[tokio::test]
async fn many_paused_trials_are_pruned_over_several_writes_which_a_restart_takes_up() {
    let rig = scheduled("hyperband, factor: 100", "max_trials: 260").await;
    let finalist = loop {
        let work = rig.work("w").await;
        if rig.study().await.tally.unwrap().trials == 260 && place(&work).2 > 1 && work.pause_at.is_none() {
            break work;
        }
        train(&rig, &work).await;
    };
    rig.database().await.reject("UPDATE ON studies", "new.pruned > 100", "too many").await;
    train(&rig, &finalist).await;
    let tally = rig.study().await.tally.unwrap();
    assert_eq!((tally.pruned, tally.running), (100, 0));

    rig.database().await.mend().await;
    let rig = rig.restart().await;
    let mut watch = rig.client().watch(STUDY).await.unwrap();
    while watch.next().await.unwrap().study.status.state != tuner_core::StudyState::Finished {}
    let end = rig.study().await.tally.unwrap();
    assert_eq!((end.completed, end.pruned), (tally.completed, 260 - tally.completed));
}

#[tokio::test]
async fn a_retry_from_a_checkpoint_returns_to_its_rungs_with_the_scores_that_it_had_there() {
    for (scheduler, saved, pause_at) in [("asha", 8, None), ("hyperband", 5, None), ("hyperband", 2, Some(3))] {
        let (rig, file) =
            (scheduled(scheduler, "max_trials: 1\nmax_retries: 0").await, tempfile::NamedTempFile::new().unwrap());
        let step =
            async |work: &Assignment, step| rig.step(work, Some(step), &[("loss", 10.0 - step as f64)]).await.unwrap();
        let mut work = rig.work("w").await;
        if step(&work, 1).await == Decision::Pause {
            rig.end(&work).await.unwrap();
            work = rig.work("w").await;
        }
        for number in 1..TOP {
            step(&work, number).await;
        }
        rig.client().upload_snapshot(&work.lease, SnapshotKind::Checkpoint, saved, file.path()).await.unwrap();
        rig.fail(&work, FailureKind::Crash).await;
        rig.client().retry_trials(STUDY, Vec::new()).await.unwrap();

        let retry = rig.work("w").await;
        assert_eq!(retry.pause_at, pause_at);
        for number in saved as i64 + 1..=TOP {
            step(&retry, number).await;
        }
        rig.report(&retry, &[]).await.unwrap();
        let marks = rig.database().await.column::<f64>("SELECT score FROM rungs ORDER BY rung").await;
        assert_eq!(marks, [9.0, 7.0], "{scheduler}, {saved}");
    }
}

#[tokio::test]
async fn auto_takes_the_best_to_the_top_with_fewer_steps_and_a_restart_changes_nothing() {
    let (rig, events) = run(scheduled("auto", "max_trials: 12").await, false).await;
    assert_eq!(run(scheduled("auto", "max_trials: 12").await, true).await.1, events);
    let trials = rig.trials().await;
    let steps: i64 = trials.iter().map(|trial| trial.executions[0].steps).sum();
    assert_eq!((trials.len(), rig.best(1).await), (12, vec![11]));
    assert!(steps < 12 * TOP / 2, "{events:?}");
}

#[tokio::test]
async fn a_budget_of_steps_ends_a_study_with_a_winner() {
    for scheduler in ["auto", "asha", "hyperband"] {
        let (rig, _) = run(scheduled(&format!("{scheduler}, total_steps: 40"), "").await, true).await;
        let (study, trials) = (rig.study().await, rig.trials().await);
        let steps: i64 = trials.iter().map(|trial| trial.executions[0].steps).sum();
        assert_eq!(
            (study.reason.as_str(), study.tally.unwrap().steps),
            ("the budget of 40 steps is used up", steps as u64)
        );
        assert!(study.best.is_some() && (40..40 + TOP).contains(&steps), "{scheduler}: {steps}");
    }
}

#[tokio::test]
async fn past_a_limit_only_a_trial_that_may_be_feasible_goes_to_the_top() {
    // The best at the first rung is trial 1, and a trial's size is its number.
    for (size, finalist, best) in [(3, 3, vec![3]), (99, 1, vec![])] {
        let rig =
            scheduled("auto, total_steps: 4", &format!("constraints: {{size: {{min: {size}, max: {size}}}}}")).await;
        let mut attempts = Vec::new();
        for trial in 1..=4 {
            attempts.push((trial, rig.work(&format!("w{trial}")).await));
        }
        for (trial, work) in attempts {
            rig.step(&work, Some(1), &[("loss", loss(trial, 1)), ("size", trial.into())]).await.unwrap();
            rig.report(&work, &[]).await.unwrap();
        }
        let work = rig.work("w1").await;
        assert_eq!(place(&work).0, finalist);
        rig.step(&work, Some(TOP), &[("loss", 0.0), ("size", finalist.into())]).await.unwrap();
        rig.report(&work, &[]).await.unwrap();
        let (rig, events) = run(rig, false).await;
        assert_eq!((events, rig.best(1).await), (vec![], best));
    }
}
