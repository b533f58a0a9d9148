//! Warnings reach the user, wherever they look.

use crate::support::{Rig, column};

/// A grid over `space`, whose script has each parameter as a variable.
fn grid(space: &str, settings: &str, script: &str) -> Rig {
    let script = format!(r#"for word; do export "${{word#--}}"; done; {script}"#);
    let rig = Rig::shell(&format!("sampler: grid, {settings}"), "max_steps: 3", &script);
    rig.edit("study.yaml", "x: {type: int, min: 1, max: 99}", space);
    rig
}

fn warnings(stderr: &str) -> Vec<&str> {
    stderr.lines().filter(|line| line.to_lowercase().contains("warn")).collect()
}

#[test]
fn a_parameter_that_the_script_misreads_is_named_once_by_every_report() {
    let script = r#"for epoch in 1 2 3; do echo "epoch=$epoch loss=0.$((9 - epoch))${width}8277"; done"#;
    let table =
        [("flip", "{type: bool}", "`type=bool`"), ("size", "{type: choice, values: [8, 64]}", "ignores the option")];
    for (name, domain, cause) in table {
        let rig = grid(&format!("width: {{type: int, min: 1, max: 3}}, {name}: {domain}"), "", script);
        let said = format!("differ only in `{name}`");
        let run = rig.run("tuner run study.yaml --workers 1").expect(0, &[&said, cause]);
        assert_eq!(warnings(&run.stderr).len(), 1, "{}", run.stderr);
        rig.run("tuner best demo").expect(0, &[&said]);
        for command in ["status", "wait"] {
            assert!(rig.run(&format!("tuner {command} demo")).stdout.contains(&said), "{command}");
        }
        let status = rig.run("tuner status demo --json").json();
        assert!(status["warnings"][0]["message"].as_str().unwrap().contains(&said));
    }
}

#[test]
fn a_maximized_loss_is_questioned_before_and_during_a_run() {
    let rig = Rig::shell("max_trials: 1", "", "echo loss=1");
    rig.edit("study.yaml", "minimize", "maximize");
    for command in ["check", "run"] {
        let stderr = rig.run(&format!("tuner {command} study.yaml")).expect(0, &["`goal: minimize`"]).stderr;
        assert_eq!(warnings(&stderr).len(), 1, "{stderr}");
    }
}

#[test]
fn a_sound_study_has_no_warning_whether_or_not_it_prunes() {
    let printed = r#"echo "Read 900 rows: 800 to train on"
        for epoch in 1 2 3; do echo "epoch=$epoch loss=$width.$((9 - epoch))"; done
        echo "The loss to beat is 0.01""#;
    let filed = r#"for step in 1 2 3; do say "{\"step\": $step, \"loss\": $width.$((9 - step))}"; done"#;
    for (settings, script, later) in [("", printed, "completed"), ("scheduler: asha", filed, "pruned")] {
        let rig = grid("width: {type: int, min: 1, max: 3}", settings, script);
        let stderr = rig.run("tuner run study.yaml --workers 1").expect(0, &[]).stderr;
        assert_eq!(warnings(&stderr), [""; 0]);
        assert_eq!(column(&rig.trials(), "state"), ["completed", later, later]);
        assert_eq!(rig.trials()[0]["score"], 1.6);
    }
}
