//! The ways to print a name, a number and a step.

use super::support::{Attempt, minimizing, read, study};
use crate::collect::Place;

/// Prints `form` for the steps 1 to 3, with `#` for the step and `@` for the value.
fn lines(form: &str) -> String {
    let line = |(step, value): (u32, &str)| form.replace('#', &step.to_string()).replace('@', value) + "\n";
    (1..).zip(["0.5", "0.25", "0.75"]).map(line).collect()
}

const CURVE: [(u64, f64); 3] = [(1, 0.5), (2, 0.25), (3, 0.75)];

#[test]
fn the_usual_forms_give_the_curve_on_either_stream() {
    for (objective, form) in [
        ("val_loss", "epoch=# loss=9.1 val_loss=@"),
        ("val_loss", "Epoch #/3 - loss: 9.1 - val_loss: @"),
        ("val_loss", "Epoch #/3\n5/5 [====] - 1s 2ms/step - loss: 9.1 - val_loss: @"),
        ("val_loss", "Epoch #\n-------\ntrain_loss: 9.1\nval_loss: @"),
        ("val_loss", "Epoch #\nval_loss=@"),
        ("val_loss", "Epoch [#/3], Step [50/50], val_loss: @"),
        ("val_loss", "Epoch: [#][50/50]\tval_loss @"),
        ("val_loss", "[Epoch # of 3] Train Loss: 9.1, Val Loss: @"),
        ("val_loss", "| epoch 00# | val_loss=@ |"),
        ("val_loss", "step #: train loss 9.1, val loss @"),
        ("val_loss", "iter # val_loss:@"),
        ("val_loss", "{'val_loss': @, 'epoch': #.0}"),
        ("val_loss", "{\"global_step\": #, \"val_loss\": \"@\", \"note\": \"ok\"}"),
        ("val_loss", "{'epoch': #, 'train': {'loss': 9.1}, 'val': {'loss': np.float64(@)}}"),
        ("val_loss", "2026-01-02 10:11:12,345 INFO train.py:45 epoch=# val_loss=@"),
        ("val_loss", "INFO:__main__:epoch=#,val_loss=@"),
        ("val_loss", "\x1b[32mepoch\x1b[0m #: val_loss = \x1b[1m@\x1b[0m."),
        ("val_loss", "epoch=# val_loss=tensor(@, device='cuda:0', grad_fn=<Mean>)"),
        ("val_loss", "epoch=# val_loss: tf.Tensor(@, shape=(), dtype=float32)"),
        ("val_loss", "epoch=# val_loss=tensor([@])"),
        ("val_loss", "epoch=# val_loss=@±0.01 best val_loss: 0.25"),
        ("val_loss", "Epoch # val_loss: @\nEpoch #: val_loss improved from 9.1 to @, saving model"),
        ("val_loss", "Epoch # val_loss: @\nBest val_loss: 0.125\nval_loss: 9.1 -> @"),
        (
            "val_loss",
            "\rEpoch #:  50%|█ | 1/2 [val_loss=9.1]\n\rValidation: 0%| |\n\rEpoch #: 100%|██| 2/2 [val_loss=@]",
        ),
        ("acc", "Epoch #, acc: @%"),
        ("Accuracy", "Epoch #: Accuracy (%): @"),
        ("val Acc", "Epoch #/3\ntrain Loss: 9.1 Acc: 9.2\nval Loss: 9.3 Acc: @"),
        ("val loss", "epoch=# phase=train loss=9.1\nepoch=# phase=val loss=@"),
        ("Val accuracy", "epoch=# Val accuracy=@ Train accuracy=9.1"),
        ("Test Average loss", "Train Epoch: # [64/600 (10%)]\tLoss: 9.1\n\nTest set: Average loss: @, Accuracy: 9/10"),
        ("metrics/mAP50-95(B)", "epoch=# metrics/mAP50(B)=9.1 metrics/mAP50-95(B)=@"),
        ("validation:auc", "epoch=# train:auc=9.1 validation:auc=@"),
        ("hits[10]", "round # hits[1]: 9.1 hits[10]: @"),
        ("5fold_auc", "epoch # 5fold_auc: @"),
        ("pérdida", "epoch # pérdida: @"),
        ("eval-rmse", "[#]\ttrain-rmse:9.1\teval-rmse:@"),
        ("test", "#:\tlearn: 9.1\ttest: @\tbest: 0.1 (0)\ttotal: 4ms"),
        ("loss", "[#,  2000] loss: @"),
        ("val_loss", "Epoch # val_loss: @ EMA val_loss: 0.1"),
        ("val_loss", "epoch=# val_loss=@ (prev val_loss=0.1)"),
        ("val_loss", "[1] \"epoch # val_loss: @\""),
        ("l2", "[1] \"[#]:  l2:@\""),
        ("top1", "Epoch(val) [#][50/50]  top1: @"),
        ("Test top1", "Epoch: [#]\nTest: [ 1/50] top1 0.10 ( 0.10)\nTest: [41/50] top1 9.10 ( @)"),
        ("loss", "Epoch # loss: 9.1 (avg: @)"),
        ("loss", "Epoch # loss: @ (0.01)"),
        ("loss", "Epoch # loss: @, 120.5 rows/s"),
        ("validation loss", "validation loss at epoch #: @"),
        ("test_accuracy", "Epoch #\nAccuracy of the network on the 10000 test images: @ %"),
        ("accuracy", "Epoch #: the accuracy is @"),
        ("f1", "Epoch # F1 score: @"),
        ("val_loss", "Epoch # loss on train set: 9.1 loss on val set: @"),
        ("val_loss", "Epoch # val_loss @\nNo gain in val_loss for 2 epochs so reducing lr to: 0.001"),
        ("loss", "12/05/2024 10:00:01 INFO root Results from epoch #: loss: @ (0.01)"),
        ("loss", "[#/3] loss: @ (0.01)"),
        ("loss", "[#,200] loss: 0.1\n[#,400] loss: @, 1,200 rows/s"),
    ] {
        for place in [Place::Stdout, Place::Stderr] {
            let stored = Attempt::new(&minimizing(objective)).print(place, lines(form)).end();
            assert_eq!(stored.curve, CURVE, "{form:?} on {place}");
            stored.scores(0.25).quiet();
        }
    }
}

#[test]
fn tables_give_the_curve() {
    for (objective, header, row) in [
        ("valid_loss", "epoch  train_loss  valid_loss  time\n-----  ---  ---  ---\n", "#  9.1  @  00:02"),
        ("val_loss", "| Epoch | Train Loss | Val Loss |\n", "| # | 9.1 | @ |"),
        ("val_loss", "epoch,loss,val_loss\n", "#,9.1,@"),
        ("val_loss", "epoch,loss,val_loss\n", "#,,@"),
        ("val_loss", "epoch val_loss\n", "Starting the epoch\n# @"),
        ("val_loss", "epoch  val_loss\n", "#  @ *"),
        ("valid_loss", "  epoch    cp    valid_loss    dur\n", "      #                @    0.1"),
        (
            "mAP50",
            "",
            "Epoch GPU_mem loss\n #/3 0G 9.1: 100% 8/8\nClass Box(P mAP50): 100% 2/2\nall 9.1 @\ncat 9.1 0.1",
        ),
    ] {
        assert_eq!(read(&minimizing(objective), &(header.to_owned() + &lines(row))).quiet(), CURVE, "{row}");
    }
    read(&minimizing("loss"), "epoch loss cp dur\n1 0.8 + 0.1\n2 0.5 0.1").warns("2 0.5 0.1");
    let matrix = "epoch  loss  val_loss\n1      0.9   0.5\nConfusion\n    50           0\n0.9 0.8";
    assert_eq!(read(&minimizing("val_loss"), matrix).quiet(), [(1, 0.5)]);
    let masks = lines("Epoch #\nClass Box(P mAP50) Mask(P mAP50)\nall 9.1 9.2 9.3 @");
    read(&minimizing("mAP50"), &masks).stops("`Box mAP50`, `Mask mAP50`");
    assert_eq!(read(&minimizing("Mask mAP50"), &masks).quiet(), CURVE);
}

#[test]
fn pairs_keep_their_short_names_and_any_number() {
    let stored =
        read(&minimizing("hits@10"), "[INFO] epoch=3/10, val/loss=0.21,hits@10 = 1e-5 (acc=-inf).\nAll done f1=.5.");
    let at_three = |name: &str| stored.curves[name][&3];
    assert_eq!((at_three("val/loss"), at_three("hits@10"), at_three("acc")), (0.21, 1e-5, f64::NEG_INFINITY));
    assert_eq!((stored.curves.len(), &stored.finals), (3, &[("f1", 0.5)].into()));
    assert_eq!(read(&minimizing("loss"), "epoch=1 step=0 loss=-.5").curves["epoch"], [(0, 1.0)].into());
    read(&minimizing("Accuracy"), "Test set: Accuracy: 9871/10000 (99%)").scores(0.9871);
}

#[test]
fn what_only_looks_like_a_metric_is_passed_over() {
    let text =
        "--loss=0.1\noptimizer=adam time=3s\nx==1\n=====\nstep=3\né= =é\non cuda:0 at 12:30:01\nloss: 45%|█ | 4/9";
    let stored = read(&minimizing("loss"), text);
    assert!(stored.curves.is_empty() && stored.finals.is_empty(), "{stored:?}");
    let prose = lines("epoch=# loss=@") + "Done after epoch 3. The loss to beat is 0.05";
    read(&minimizing("loss"), &prose).scores(0.25).quiet();
    assert_eq!(read(&minimizing("loss"), &lines("epoch # val_loss: @")).score, None);
}

#[test]
fn an_objective_that_is_seen_but_not_read_is_named_with_its_line() {
    for line in ["loss=0,21", "loss: [0.1, 0.2]", "loss=None", "the loss is now about 0.3", "Loss went to 0.3"] {
        assert_eq!(read(&minimizing("loss"), line).warns(line).score, None);
    }
    for line in [
        "acc, loss: 0.9, 0.3",
        "loss: 0.6, 0.8, 0.7",
        "loss: 12 345.6",
        "acc, loss: 0.9, 0.3 time: 2",
        "loss: 0.9 / 0.8",
        "Loss for C=0.1: 0.9",
    ] {
        assert_eq!(read(&minimizing("loss"), line).warns(line).score, None);
    }
    read(&minimizing("loss"), "epoch=1 loss=0.5\nepoch=2 loss=1,024").scores(0.5).warns("1,024");
    read(&minimizing("val_acc"), "val_accuracy: 0.5").quiet();
}

#[test]
fn a_number_is_read_whole() {
    for (value, number) in
        [("24,600.25", 24_600.25), ("$1,234,567.5", 1_234_567.5), ("81 / 100", 0.81), ("3 of 4", 0.75)]
    {
        read(&minimizing("error"), &format!("Error: {value}")).scores(number).quiet();
    }
    assert_eq!(read(&minimizing("loss"), "step 900 loss: 2\nstep 1,000 loss: 1").quiet(), [(900, 2.0), (1000, 1.0)]);
    read(&study("loss", "goal: min", "metrics: {pattern: 'loss: ([0-9.]+)'}"), "loss: 4.2e-05").scores(4.2e-5);
}

#[test]
fn candidates_are_never_guessed_between() {
    let both = lines("epoch=# Val accuracy=@ Train accuracy=9.1");
    read(&minimizing("accuracy"), &both).stops("`Train accuracy`, `Val accuracy`").stops("as in `Val accuracy`");
    let by_line = lines("train_inner | epoch 00#: 50 / 100 loss=9.1\nvalid | epoch 00# | loss @");
    read(&minimizing("loss"), &by_line).stops("as in `valid loss`");
    assert_eq!(read(&minimizing("valid loss"), &by_line).quiet(), CURVE);
    read(&minimizing("loss"), &lines("Epoch # Generator loss: @ Critic loss: 9.1")).stops("`Critic loss`");
    read(&minimizing("loss"), &lines("epoch=# G loss=@ D loss=9.1")).stops("`D loss`, `G loss`");
    read(&minimizing("acc"), &(lines("Epoch # acc: @") + "Test acc: 0.1")).stops("`Test acc`, `acc`");
    read(&minimizing("acc"), &lines("Epoch # Train acc: @")).scores(0.25).warns("training data");
    read(&minimizing("acc"), "Training acc: 0.9\nAcc on the test set: 0.8").stops("as in `test Acc`");
    read(&minimizing("loss"), &lines("Epoch # loss: 9.1 acc: 0.9 | loss: @")).stops("several values in the line");
    read(&minimizing("acc"), "Acc mean: 0.8\nStd of acc: 0.02").stops("only in `Std of acc`");
    read(&minimizing("Squared Error"), "Root Squared Error: 2.0").stops("something else");
    read(&minimizing("acc"), "Training finished, acc=0.5").scores(0.5).quiet();
}

#[test]
fn pairs_that_had_the_right_score_keep_it() {
    read(&minimizing("acc"), &lines("epoch=# Train acc=9.1 Val acc=@")).scores(0.25).warns("`Val acc` is scored");
    read(&minimizing("acc"), &(lines("epoch=# acc=@") + "Test acc: 0.1")).scores(0.25).warns("ambiguous");
    read(&minimizing("acc"), &(lines("epoch=# acc=@") + "Final acc=0.6")).scores(0.6).quiet();
    read(&minimizing("acc"), &lines("epoch=# acc=@ best acc=0.1")).scores(0.25).quiet();
    read(&minimizing("acc"), &(lines("Epoch # acc: @") + "acc=0.6")).scores(0.6).quiet();
    for last in ["[4711] acc=0.6", "acc=0.6 iter=3", "Epoch 3 done. Final acc=0.6"] {
        read(&minimizing("acc"), &(lines("epoch=# acc=@") + last)).scores(0.6).quiet();
    }
    read(&minimizing("val_loss"), "before val_loss=0.9 after val_loss=0.4").scores(0.4).warns("several values");
    read(&minimizing("acc"), &(lines("Epoch # acc: 9.1 | acc: @") + "acc=0.6")).scores(0.6).quiet();
    let stored = read(&minimizing("acc"), &(lines("epoch=# acc=@") + "test_acc=0.6"));
    assert_eq!(stored.scores(0.25).finals, [("test_acc", 0.6)].into());
}

#[test]
fn a_pattern_says_where_the_objective_is() {
    let log = lines("Runde #: loss=9.1, Fehler betrug @ nach 4 s");
    for metrics in [
        r"pattern: 'Runde (?<step>\d+).*betrug (?P<loss>\S+)'",
        r"pattern: ['Runde (?<epoch>\d+)', 'betrug ([0-9.]+(e-?\d+)?)']",
        r"pattern: 'betrug (\S+)', step: Runde",
        r"pattern: 'betrug (?<value>\S+)', step: report",
    ] {
        assert_eq!(
            read(&study("loss", "goal: min", &format!("metrics: {{{metrics}}}")), &log).quiet(),
            CURVE,
            "{metrics}"
        );
    }
    let katib = study("loss", "goal: min", r"metrics: {pattern: '<(\w+)> (\S+)'}");
    assert_eq!(read(&katib, &lines("epoch # loss=9.1 <acc> 9.2 <loss> @")).quiet(), CURVE);
    assert_eq!(read(&katib, "<loss> high").warns("<loss> high").score, None);
}

#[test]
fn a_progress_bar_gives_the_last_state_of_each_step_once_it_has_moved_on() {
    let study = minimizing("loss");
    let mut attempt = Attempt::new(&study);
    assert_eq!(attempt.print(Place::Stdout, "step=1 loss=9\rstep=1 loss=\x1b[1m1\x1b[0m\r").sent(), []);
    assert_eq!(
        attempt.print(Place::Stdout, "step=2 loss=2\x08\x08loss=7\rstep=3 loss=3\r").sent(),
        [(1, 1.0), (2, 2.0)]
    );
    assert_eq!(attempt.print(Place::Stdout, "\nloss=8\rloss=4\r \r").end().scores(4.0).quiet().len(), 3);
}
