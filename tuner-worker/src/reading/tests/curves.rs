//! From reports to the curve that the user meant.

use std::fs;
use std::time::Duration;

use super::support::{Attempt, Stored, minimizing, read, study};
use crate::collect::{JsonLines, Place, Wanted};

fn loss(stdout: &str) -> Stored {
    read(&minimizing("loss"), stdout)
}

fn mean_loss(stdout: &str) -> Stored {
    read(&study("loss", "goal: min, score: mean", ""), stdout)
}

fn from_file(train: &str, lines: &str) -> Stored {
    let (study, file) = (study("loss", "goal: min", train), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, lines).unwrap();
    let mut collector = JsonLines::new(file.path().to_owned(), Wanted::of(&study));
    Attempt::new(&study).collect(Place::MetricsFile, &mut collector, true).end()
}

#[test]
fn an_early_line_without_a_step_does_not_beat_the_curve() {
    for early in ["sanity check: loss=2.3", "loss: 0.0", "Namespace(loss=0.0, epochs=2)"] {
        loss(&format!("{early}\nepoch=1 loss=0.5\nepoch=2 loss=0.7")).scores(0.5).quiet();
        let stored = loss(&format!("{early}\nEpoch 1\nloss: 0.5\nEpoch 2\nloss: 0.7"));
        assert_eq!(stored.scores(0.5).warnings.len(), usize::from(early.contains('=')));
    }
    from_file("", "{\"loss\": 2.3}\n{\"step\": 1, \"loss\": 0.5}").scores(0.5).quiet();
}

#[test]
fn an_early_line_on_the_other_stream_loses_or_is_named() {
    let study = minimizing("loss");
    let printed = |line: &str, seconds_before| {
        let mut attempt = Attempt::new(&study);
        attempt.print(Place::Stdout, line).now += Duration::from_secs(seconds_before);
        attempt.print(Place::Stderr, "Epoch 1 loss: 0.5\nEpoch 2 loss: 0.7\n").end()
    };
    printed("loss: 2.3\n", 1).scores(0.5).quiet();
    printed("loss=2.3\n", 1).scores(0.5).warns("not by this line");
    printed("loss: 2.3\n", 0).stops("outside of it");
    printed("loss=2.3\n", 0).scores(2.3).warns("outside of it");
    printed("loss=0.6\n", 0).scores(0.6).quiet();
}

#[test]
fn what_follows_the_last_epoch_is_final_only_if_it_is_news() {
    let epochs = "Epoch 1 loss: 0.4\nEpoch 2 loss: 0.5\n";
    loss(&format!("{epochs}loss: 0.5")).scores(0.4).quiet();
    loss(&format!("{epochs}loss: 0.45")).scores(0.45).quiet();
    loss(&format!("{epochs}Final loss: 0.45")).scores(0.45).quiet();
    loss(&format!("Resuming from epoch 0, loss: 0.0\n{epochs}")).scores(0.4).quiet();
    let evaluated = "Epoch 1/2\n9/9 - loss: 0.2\nEpoch 2/2\n9/9 - loss: 0.1\n1/5 - loss: 0.7\n5/5 - loss: 0.5";
    loss(evaluated).scores(0.1).warns("two meanings");
    loss("step 50 loss: 0.2\nstep 50 loss: 0.1").stops("more than once");
}

#[test]
fn a_counter_that_follows_its_value_is_named_with_a_mend_that_works() {
    let log = "loss: 0.4\nEpoch 1 done\nloss: 0.5\nEpoch 2 done\n";
    loss(log).warns("`Epoch 1 done`");
    assert_eq!(read(&study("loss", "goal: min", "metrics: {step: report}"), log).quiet(), [(1, 0.4), (2, 0.5)]);
    assert_eq!(loss("Epoch 1 done\nloss: 0.4\nEpoch 2 done\nloss: 0.5\n").quiet(), [(1, 0.4), (2, 0.5)]);
}

#[test]
fn each_report_at_a_fraction_of_an_epoch_is_a_step() {
    let stored = loss("epoch=0.5 loss=0.4\nepoch=1.0 loss=0.3\nepoch=1.5 loss=0.2\nepoch=2.0 loss=0.5");
    assert_eq!(stored.quiet(), [(1, 0.4), (2, 0.3), (3, 0.2), (4, 0.5)]);
    assert_eq!(
        loss("epoch=0.5 lr=1\nepoch=1.0 loss=0.3\nepoch=1.5 lr=1\nepoch=2.0 loss=0.5").quiet(),
        [(1, 0.3), (2, 0.5)]
    );
}

#[test]
fn the_metrics_file_counts_by_epoch_or_global_step_unless_it_has_steps() {
    for name in ["epoch", "global_step"] {
        let stored = from_file("", &format!("{{\"{name}\": 1, \"loss\": 0.3}}\n{{\"{name}\": 2, \"loss\": 0.5}}"));
        assert_eq!(stored.scores(0.3).quiet(), [(1, 0.3), (2, 0.5)]);
    }
    let stored =
        from_file("max_steps: 2", "{\"epoch\": 1, \"step\": 50, \"loss\": 0.3}\n{\"epoch\": 2, \"loss\": 0.5}");
    assert_eq!(stored.scores(0.5).quiet(), [(50, 0.3)]);
}

#[test]
fn steps_that_restart_with_each_epoch_stay_apart() {
    assert_eq!(loss("epoch=1 step=40/40 loss=0.3\nepoch=2 step=40/40 loss=0.5").quiet(), [(1, 0.3), (2, 0.5)]);
    assert_eq!(loss("epoch=1 step=40 loss=0.3\nepoch=2 step=40 loss=0.5").quiet(), [(40, 0.3), (80, 0.5)]);
    let twice =
        loss("epoch=1 step=0 loss=0.4\nepoch=1 step=9 loss=0.3\nepoch=2 step=0 loss=0.2\nepoch=2 step=9 loss=0.5");
    assert_eq!(twice.quiet(), [(0, 0.4), (9, 0.3), (10, 0.2), (19, 0.5)]);
}

#[test]
fn max_steps_says_whether_epochs_or_steps_are_counted() {
    let log = "epoch=1 step=100 loss=0.3\nepoch=1 step=200 loss=0.4\nepoch=2 step=300 loss=0.5";
    let curve = |train| read(&study("loss", "goal: min", train), log).quiet().to_vec();
    assert_eq!(curve("max_steps: 2"), [(1, 0.3), (2, 0.5)]);
    assert_eq!(curve("max_steps: 300"), [(100, 0.3), (200, 0.4), (300, 0.5)]);
    assert_eq!(curve("max_steps: 300, metrics: {step: epoch}"), [(1, 0.3), (2, 0.5)]);
}

#[test]
fn running_values_give_way_to_the_last_of_their_epoch() {
    assert_eq!(loss("epoch=1 batch=1 loss=0.1\nepoch=1 batch=2 loss=0.5").quiet(), [(1, 0.5)]);
    assert_eq!(loss("Epoch 1\n1/2 loss: 0.1\n2/2 loss: 0.5\nEpoch 2\n2/2 loss: 0.4").quiet(), [(1, 0.5), (2, 0.4)]);
}

#[test]
fn ranks_are_averaged_in_whatever_order_they_print() {
    let log = "[rank0]: epoch=1 loss=0.25\n[rank1]: epoch=1 loss=0.75\n[rank1]: epoch=2 loss=1\n[rank1]: epoch=3 loss=2\n\
               [rank0]: epoch=2 loss=0.5\n[rank0]: epoch=3 loss=4\n";
    assert_eq!(loss(log).quiet(), [(1, 0.5), (2, 0.75), (3, 3.0)]);
    loss("Rank 0 loss: 0.25\nRank 1 loss: 0.75").scores(0.5).quiet();
    assert_eq!(loss("epoch=1 loss=0.5\nepoch=1 loss=0.5\nepoch=2 loss=0.7\nepoch=2 loss=0.7").quiet().len(), 2);
}

#[test]
fn a_step_with_two_values_is_never_overwritten_in_silence() {
    let log = "epoch=1 loss=0.2\nepoch=1 loss=0.6\nepoch=2 loss=0.1\nepoch=2 loss=0.5\n";
    loss(log).scores(0.5).warns("more than once");
    loss(&log.replace('=', ": ")).stops("more than once");
    // A test after training, under the same name.
    loss("epoch 1 loss: 0.5\nepoch 2 loss: 0.4\nepoch 2 loss: 0.1").scores(0.4).warns("the first value is kept");
    loss("[10] loss: 0.5\n[20] loss: 0.4\n[30] loss: 0.6\nBest is:\n[17] loss: 0.3").scores(0.3).quiet();
}

const FOLDS: [&str; 6] = [
    "fold=1 epoch=1 loss=0.9\nfold=1 epoch=2 loss=0.2\nfold=2 epoch=1 loss=0.6\nfold=2 epoch=2 loss=0.8\n",
    "Fold 1/2\nEpoch 1\nloss: 0.9\nEpoch 2\nloss: 0.2\nFold 2/2\nEpoch 1\nloss: 0.6\nEpoch 2\nloss: 0.8\n",
    "Fold 0 loss: 0.2\nFold 1 loss: 0.6\n",
    "Iteration 1: Fold loss: 0.2\nIteration 2: Fold loss: 0.6\n",
    "fold=1 step=1 loss=0.2\nfold=2 step=2 loss=0.6\n",
    "[0] loss: 0.9\n[1] loss: 0.2\n[0] loss: 0.6\n[1] loss: 0.8\n",
];

#[test]
fn folds_stop_a_study_that_does_not_say_what_to_make_of_them() {
    for log in FOLDS {
        loss(log).stops("`objective.score: mean`");
    }
    loss("loss: 0.2\nloss: 0.6").stops("`objective.score: mean`");
    loss("loss=0.2\nloss=0.6").scores(0.6).warns("only the last value");
    loss("epoch=1 loss=0.9\nepoch=2 loss=0.2\nepoch=1 loss=0.6\nepoch=2 loss=0.8").warns("start over");
    loss("fold=1 epoch=1 loss=0.9\nloss=0.9\nfold=2 epoch=1 loss=0.6\nloss=0.6").stops("several folds");
    // The command's own summary, and an execution that is one fold.
    loss(&format!("{}loss=0.4", FOLDS[0])).scores(0.4).quiet();
    loss("fold=3 epoch=1 loss=0.2\nfold=3 epoch=2 loss=0.9").scores(0.2).quiet();
}

#[test]
fn printed_folds_leave_the_objective_of_a_file_alone() {
    for line in ["{\"loss\": 0.4}", "{\"step\": 1, \"loss\": 0.4}"] {
        for seconds_later in [0, 2] {
            let (study, file) = (minimizing("loss"), tempfile::NamedTempFile::new().unwrap());
            fs::write(&file, line).unwrap();
            let mut collector = JsonLines::new(file.path().to_owned(), Wanted::of(&study));
            let mut attempt = Attempt::new(&study);
            attempt.print(Place::Stdout, FOLDS[2]).now += Duration::from_secs(seconds_later);
            attempt
                .print(Place::Stdout, "")
                .collect(Place::MetricsFile, &mut collector, true)
                .end()
                .scores(0.4)
                .quiet();
        }
    }
}

#[test]
fn under_score_mean_each_fold_is_a_step_with_its_best_value() {
    for log in FOLDS {
        assert_eq!(mean_loss(log).scores(0.4).quiet(), [(1, 0.2), (2, 0.6)], "{log}");
    }
    let closed = "Epoch 1 loss: 0.9\nEpoch 2 loss: 0.2\nFold 1 loss: 0.2\nEpoch 1 loss: 0.6\nFold 2 loss: 0.6\n";
    assert_eq!(mean_loss(closed).quiet(), [(1, 0.2), (2, 0.6)]);
    for log in ["step=1 loss=0.2\nstep=2 loss=0.6", "loss: 0.2\nloss: 0.6", "Fold 1\nloss: 0.2\nFold 2\nloss: 0.6"] {
        mean_loss(log).scores(0.4).quiet();
    }
}

#[test]
fn a_printed_objective_waits_a_moment_for_a_file_that_has_it_too() {
    let (study, file) = (minimizing("loss"), tempfile::NamedTempFile::new().unwrap());
    let mut collector = JsonLines::new(file.path().to_owned(), Wanted::of(&study));
    let mut attempt = Attempt::new(&study);
    assert_eq!(attempt.print(Place::Stdout, "Epoch 1 loss: 0.12 acc: 0.9\n").sent(), []);
    fs::write(&file, "{\"step\": 0, \"loss\": 0.123}\n").unwrap();
    let stored = attempt.collect(Place::MetricsFile, &mut collector, false).end();
    assert_eq!((stored.quiet(), stored.curves.len()), ([(0, 0.123)].as_slice(), 1));

    let mut alone = Attempt::new(&study);
    alone.print(Place::Stdout, "Epoch 1 loss: 0.12\n").now += Duration::from_secs(1);
    assert_eq!(alone.print(Place::Stdout, "").sent(), [(1, 0.12)]);
}

#[test]
fn without_the_objective_no_overwritten_curve_is_left_to_score_later() {
    let stored = loss("epoch=1 acc=0.5\nepoch=1 acc=0.9 f1=0.7");
    assert_eq!(stored.warns("`acc`").curves.keys().collect::<Vec<_>>(), ["f1"]);
}
