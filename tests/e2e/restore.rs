//! An oracle that is restored from a backup while a worker is in the middle of an execution.

use std::fs;

use serde_json::json;

use crate::support::{LONG_TTL, Rig, wait_until};

#[test]
fn steps_that_a_restored_oracle_lacks_are_trained_again_so_the_score_is_right() {
    // The best step comes after the backup. The first attempt then goes on with a step, or ends without one.
    let script = r#"
        await() { until [ -e "$1" ]; do sleep 0.01; done; }
        [ -n "$TUNER_RESUME_STEP" ] || save 1 5
        await backed-up; say '{"step": 2, "loss": 1}'; say '{"step": 3, "loss": 4}'
        await restored; [ -e short ] || save 4 3"#;
    for (is_short, is_worker_killed) in [(false, false), (true, false), (false, true)] {
        let rig = Rig::shell("max_trials: 1, max_retries: 0", "", script);
        let (oracle, mut worker) = (rig.serve(LONG_TTL), rig.worker("node"));
        rig.wait_for_checkpoint(1);
        rig.run("tuner backup copy").expect(0, &[]);
        rig.write("backed-up", "");
        wait_until("step 3", || rig.run("tuner trace demo --json").stdout.matches("\"loss\"").count() >= 3);
        oracle.kill();
        fs::remove_dir_all(rig.path("tuner-data")).unwrap();
        fs::rename(rig.path("copy"), rig.path("tuner-data")).unwrap();
        if is_short {
            rig.write("short", "");
        }
        rig.write("restored", "");
        if is_worker_killed {
            wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
            worker.kill();
            worker = rig.worker("node");
        }
        let _oracle = rig.oracle(LONG_TTL);
        worker.finish().expect(0, &[]);
        assert_eq!((rig.executions("score"), rig.executions("best_step")), (vec![json!(1.0)], vec![json!(2)]));
        assert_eq!(rig.executions("steps"), [if is_short { 3 } else { 4 }]);
    }
}
