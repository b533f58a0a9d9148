//! Parameters reach real scripts in the forms that those take.

use serde_json::{Value as Json, json};

use crate::support::{LONG_TTL, Rig, column};

/// A rig whose study runs the Python `script`. `rest` begins on line 4.
fn python(rest: &str, script: &str) -> Rig {
    let rig = Rig::new();
    rig.write("study.yaml", &format!("name: demo\nobjective: {{metric: loss, goal: minimize}}\nsampler: grid\n{rest}"));
    rig.write("fit.py", &format!("import argparse, json, os, sys\nparser = argparse.ArgumentParser()\n{script}"));
    rig
}

fn scores(rig: &Rig) -> Vec<Json> {
    rig.run("tuner run study.yaml").expect(0, &[]);
    column(&rig.trials(), "score")
}

#[test]
fn a_tiny_negative_number_and_a_list_pass_through_argparse() {
    let script = "
parser.add_argument('--bias', type=float)
parser.add_argument('--widths', type=int, nargs='+', default=[1])
args = parser.parse_args()
print(f'loss={round(args.bias * 1e7) * sum(args.widths)}')";
    let placed = "space: {bias: [-3e-7, 4e-7]}\ntrain: {command: [python3, fit.py, --bias, '{bias}']}";
    assert_eq!(scores(&python(placed, script)), [-3.0, 4.0]);
    let appended = "space: {bias: -3e-7, widths: [[2], [2, 5]]}\ntrain: {command: [python3, fit.py], style: space}";
    assert_eq!(scores(&python(appended, script)), [-6.0, -21.0]);
}

#[test]
fn null_lists_and_maps_reach_the_script_the_reports_and_the_filters() {
    let study = "
space:
  limit: [3, null]
  widths: [[2], [2, 5]]
  head: {type: choice, values: [{z: 100, a: 1.0}], when: {limit: null}}
train: {command: [python3, fit.py], append_params: false}";
    let script = "
given = json.loads(os.environ['TUNER_PARAMS'])
print('loss=%d' % (sum(given['widths']) + (given['head']['z'] if given['limit'] is None else given['limit'])))";
    let rig = python(study, script);
    assert_eq!(scores(&rig), [5.0, 10.0, 102.0, 107.0]);
    assert_eq!(rig.trials()[3]["params"], json!({"limit": null, "widths": [2, 5], "head": {"z": 100, "a": 1.0}}));
    let table = rig.run("tuner trials demo --csv").stdout;
    assert!(table.contains(r#"null,"[2,5]","{""z"":100,""a"":1.0}""#), "{table}");
    for (options, numbers) in [
        ("--where limit=null", [3, 4].as_slice()),
        ("--where limit!=3", &[3, 4]),
        ("--where limit!=None", &[1, 2]),
        ("--where limit>1", &[1, 2]),
        ("--where widths=[2,5] --sort -limit", &[4, 2]),
        (r#"--where head={"a":1,"z":100}"#, &[3, 4]),
    ] {
        let found = rig.run(&format!("tuner trials demo --json {options}")).json();
        assert_eq!(column(found.as_array().unwrap(), "number"), numbers, "{options}");
    }
}

#[test]
fn a_forgotten_parameter_is_named_before_anything_is_trained() {
    let study = "space: {rate: [1], width: [8, 16]}\ntrain:\n  command: [python3, fit.py, '{rate}']";
    let rig = python(study, "print('loss=1')");
    for command in ["check", "run"] {
        let warning = "warning: study.yaml: line 6: `train.command`: the command is not given `width`";
        rig.run(&format!("tuner {command} study.yaml")).expect(0, &[warning]);
    }
}

#[test]
fn a_script_gets_a_copy_of_its_configuration_and_its_fold() {
    let study = "executions_per_trial: 2
space: {optim.rate: [10, 20], fold: '{execution_index}'}
train: {command: [python3, fit.py, '{config}'], config: conf/base.json, env: {RUN: '{trial}{execution}'}}";
    let script = "
[path] = sys.argv[1:]
config = json.load(open(path))
print('loss=%d' % (int(os.environ['RUN']) * 1000 + config['optim']['rate'] + config['optim']['rest'] + config['fold']))";
    let rig = python(study, script);
    rig.run("tuner check study.yaml").expect(2, &["line 6: `train.config`: cannot read", "base.json"]);
    rig.write("conf/base.json", r#"{"optim": {"rates": 0}, "fold": 0}"#);
    rig.run("tuner check study.yaml").expect(0, &["line 5: `space.optim.rate`", "did you mean `optim.rates`?"]);
    let original = r#"{"optim": {"rate": 0, "rest": 100}, "fold": 0}"#;
    rig.write("conf/base.json", original);
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(rig.executions("score"), [11_110.0, 12_111.0, 21_120.0, 22_121.0]);
    assert_eq!(rig.read("conf/base.json"), original);
}

#[test]
fn a_study_with_rules_takes_only_valid_points_and_finishes_with_the_last() {
    let study = "require: [sum(widths) % heads == 0]
space: {widths: [[4], [4, 2]], heads: [2, 3, 4]}
train: {command: [python3, fit.py]}";
    let rig = python(study, "print('loss=%d' % len(''.join(sys.argv)))");
    assert!(rig.run("tuner check study.yaml").stdout.contains("4 points"));
    let _oracle = rig.serve(LONG_TTL);
    rig.run("tuner add demo widths=[4] heads=3").expect(2, &["breaks the rule `sum(widths) % heads == 0`"]);
    rig.run("tuner add demo heads=3").expect(0, &[]);
    rig.worker("node").finish().expect(0, &[]);
    let trials = rig.trials();
    assert_eq!((trials.len(), &trials[0]["params"]), (4, &json!({"widths": [4, 2], "heads": 3})));
    assert!(rig.run("tuner status demo").stdout.contains("all 4 valid points were tried"));
}
