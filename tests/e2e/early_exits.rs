//! Commands that exit with status 0, whether or not they have finished.

use serde_json::json;

use crate::support::Rig;

const ONE: &str = "max_trials: 1, max_retries: 1";

/// Python, behind a pipe, that reports `steps` of 6 steps and then runs `end`.
fn piped(steps: u32, end: &str) -> Rig {
    let rig = Rig::shell(ONE, "max_steps: 6", "python3 fit.py 2>&1 | tee fit.log");
    rig.write("fit.py", &format!("for n in range({steps}):\n    print(f'epoch={{n + 1}} loss={{9 - n}}')\n{end}\n"));
    rig
}

#[test]
fn a_crash_behind_a_pipe_fails_its_trial() {
    let rig = piped(2, "raise MemoryError('the batch is too large')");
    rig.run("tuner run study.yaml").expect(1, &["the batch is too large", "after step 2 of 6", "pipefail"]);
    assert_eq!(rig.executions("failure")[0]["kind"], "out_of_memory");
}

#[test]
fn a_traceback_that_cost_no_step_costs_only_a_warning() {
    let at_exit = "class Writer:\n    def __del__(self): 1 / 0\nwriter = Writer()";
    for (steps, end) in [(6, "1 / 0"), (3, at_exit)] {
        let rig = piped(steps, end);
        rig.run("tuner run study.yaml").expect(0, &["warning: `sh` printed a traceback (ZeroDivisionError"]);
        assert_eq!(rig.executions("score"), [f64::from(10 - steps)]);
    }
}

#[test]
fn a_command_that_answers_a_strangers_signal_with_status_0_is_resumed() {
    // The signal goes to the whole group, or to the command alone, which then says so.
    for (target, words) in [("0", ""), ("$$", "[rank: 0] Received SIGTERM: 15")] {
        let script = format!(
            r#"trap 'echo "{words}" >&2; exit 0' TERM
            for step in $(seq $((${{TUNER_RESUME_STEP:-0}} + 1)) 5); do
                echo $step >> trained; save $step $((9 - step))
                [ $step != 2 ] || kill -TERM {target}
            done"#
        );
        let rig = Rig::shell(ONE, "max_steps: 5", &script);
        rig.run("tuner run study.yaml").expect(0, &["was told to end after step 2 of 5"]);
        assert_eq!((rig.executions("score"), rig.executions("attempts")), (vec![json!(4.0)], vec![json!(2)]));
        assert_eq!(rig.read("trained"), "1\n2\n3\n4\n5\n");
    }
}

#[test]
fn an_early_end_is_marked_only_while_the_objective_still_improves() {
    for (last, is_marked) in [(1, true), (7, false)] {
        let rig = Rig::shell(ONE, "max_steps: 900", &format!("echo step=200 loss=5; echo step=300 loss={last}"));
        let stderr = rig.run("tuner run study.yaml").expect(0, &[]).stderr;
        assert_eq!(stderr.contains("warning: `sh` ended after step 300 of 900"), is_marked, "{stderr}");
        assert_eq!(rig.executions("attempts"), [1]);
    }
}

#[test]
fn a_mean_over_too_few_folds_is_marked() {
    let rig = Rig::shell(ONE, "max_steps: 5", "echo fold=1 loss=1; echo fold=2 loss=3");
    rig.edit("study.yaml", "goal: minimize", "goal: minimize, score: mean");
    rig.run("tuner run study.yaml").expect(0, &["after step 2 of 5", "fewer folds"]);
}
