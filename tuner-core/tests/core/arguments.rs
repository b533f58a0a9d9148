//! How parameters reach a command, and the warnings where they would not.

use tuner_core::spec::StudySpec;

use crate::support::{assert_mentions, file, search, spec};

/// The words of the first trial, set apart by `|`.
fn words(space: &str, train: &str) -> String {
    let study = spec(&format!("sampler: grid\nspace: {{{space}}}\ntrain: {{{train}}}"));
    let fill = |name: &str| match name {
        "execution" => Some("2".to_owned()),
        "log_dir" => Some("/my logs".to_owned()),
        _ => None,
    };
    study.command().unwrap().arguments(&study.space, &search(&study).next().unwrap(), fill).join("|")
}

fn warnings(train: &str) -> String {
    let study = spec(&format!("space: {{lr: [1, 2], width: [3, 4], tag: a}}\ntrain: {{{train}}}"));
    study.command_warnings().iter().map(|warning| format!("{warning}\n")).collect()
}

#[test]
fn each_style_appends_in_its_own_way() {
    let space = "lr: 1e-5, sizes: [[8, 4]], opt: -O2, on: true";
    let styled = |style: &str| words(space, &format!("command: [t], style: {style}"));
    assert_eq!(styled("equals"), "t|--lr=1e-5|--sizes=[8,4]|--opt=-O2|--on=true");
    assert_eq!(styled("space"), "t|--lr|1e-5|--sizes|8|4|--opt=-O2|--on|true");
    assert_eq!(styled("space, bare_flags: true"), "t|--lr|1e-5|--sizes|8|4|--opt=-O2|--on");
    assert_eq!(styled("plain"), "t|lr=1e-5|sizes=[8,4]|opt=-O2|on=true");
    assert_eq!(styled("hydra"), "t|lr=1e-5|sizes=[8,4]|opt='-O2'|on=true|hydra.run.dir='/my logs'");
}

#[test]
fn a_negative_number_that_begins_a_word_has_no_exponent() {
    let space = "a: -3e-6, b: -2e16";
    assert_eq!(words(space, "command: [t], style: space"), "t|--a|-0.000003|--b|-20000000000000000.0");
    assert_eq!(
        words(space, "command: [t, -a, '{a}', '--a={a}', 't -a {a}']"),
        "t|-a|-0.000003|--a=-3e-6|t -a -0.000003"
    );
}

#[test]
fn null_leaves_an_option_out_unless_it_has_a_word() {
    let placed = "command: [t, --depth, '{depth}', '--depth={depth}', 'depth={depth}']";
    assert_eq!(words("depth: [null, 1]", "command: [t]"), "t");
    assert_eq!(words("depth: null", "command: [t], style: space, null_as: omit"), "t");
    assert_eq!(words("depth: null", placed), "t|depth=null");
    assert_eq!(words("depth: null", &format!("{placed}, null_as: None")), "t|--depth|None|--depth=None|depth=None");
    let warned = |train: &str| spec(&format!("space: {{depth: [null, 1]}}\ntrain: {{{train}}}")).command_warnings();
    assert_mentions(&warned("command: [t]")[0], &["`space.depth`", "null_as"]);
    assert_eq!(warned(placed).len(), 1);
    for silent in ["null_as: omit", "style: hydra", "append_params: false"] {
        assert_eq!(warned(&format!("command: [t], {silent}")), []);
    }
}

#[test]
fn hydra_keeps_an_output_folder_that_the_command_sets() {
    let train = "style: hydra, command: [t, 'x={x}', 'hydra.run.dir=out/{execution}']";
    assert_eq!(words("x: [{a: 'b,c', d: null}]", train), "t|x={a:'b,c',d:null}|hydra.run.dir=out/2");
}

#[test]
fn a_new_placeholder_needs_a_new_worker_and_a_variable_of_a_script_is_none() {
    let features = |train: &str| spec(&format!("space: {{lr: 1}}\ntrain: {{{train}}}")).features().count();
    let own = r#"command: [t, "for execution in a: print(f'{execution}')"]"#;
    assert_eq!(words("", "command: [t, '--fold={execution}', '{max_steps}']"), "t|--fold=2|{max_steps}");
    assert_eq!(words("", own), "t|for execution in a: print(f'{execution}')");
    assert_eq!([own, "command: [t, '{lr}', '{seed}'], env: {A: '{b}'}"].map(features), [0, 0]);
    assert_eq!(["command: [t, '{execution}']", "command: [t], env: {A: '{lr}'}"].map(features), [1, 1]);
}

#[test]
fn a_parameter_that_would_not_arrive_is_named() {
    for (train, named) in [
        ("command: [t, -r, '{lr}']", ["not given `width`:", "append_params: false"]),
        ("command: [bash, -ec, 'python t.py']", ["not given `lr`, `width`:", "\"$@\""]),
        ("command: [env, /bin/sh, -c, 'python t.py \"$@\"']", ["not given `lr`:", "one more word"]),
        ("command: [sh, -c, 't a={lr} b={width}'], style: hydra", ["not given `hydra.run.dir`", "one more word"]),
        ("command: [t, c.yaml], config: c.yaml", ["`train.config`", "`{config}`"]),
        ("command: [t, hydra.run.dir=out], style: hydra", ["`train.command.1`", "one folder"]),
    ] {
        assert_mentions(warnings(train), &named);
    }
    let unfilled = spec("space: {out: '{log_dir}/a'}\ntrain: {command: [t]}").command_warnings();
    assert_mentions(&unfilled[0], &["`space.out`", "only for `train.config`"]);
}

#[test]
fn an_unknown_placeholder_is_named() {
    for (train, named) in [
        ("command: [t, '--fold={fold}']", "`{execution}`"),
        ("command: [t, '--out=runs/{trail}/x']", "did you mean `{trial}`?"),
        ("command: [sh, -c, 't --rate {lr} -w {width} --gpu {gpu}']", "unknown placeholder `{gpu}`"),
        ("command: [t, '{config}']", "without `train.config`"),
        ("command: [t], env: {A: '{max_steps}'}", "without `train.max_steps`"),
    ] {
        assert_mentions(warnings(train), &[named]);
    }
    let refused = StudySpec::parse(&file("train: {style: space, command: [t, '--fold={fold}']}")).unwrap_err();
    assert_mentions(refused, &["line 3: `train.command.1`: unknown placeholder `{fold}`"]);
}

#[test]
fn a_sound_command_gets_no_warning() {
    for train in [
        "command: [t]",
        "command: [t, '{lr}', '{width}', '{trial}']",
        "command: [t, '{lr}'], env: {WIDTH: '{width}'}",
        "command: [t, '{lr}'], append_params: false",
        "command: [t, '{lr}', '{config}'], config: c.toml",
        "command: [sh, train.sh, -c, x]",
        "command: [sh, -c, 'python t.py \"$@\" --home ${HOME}', sh]",
        "command: [sh, -c, 'echo $TUNER_PARAMS']",
        r#"command: [python, -c, "x = {}; print(f'{x} {loss}')", '--json={"a": 1}', "print(f'{y}')"]"#,
    ] {
        assert_eq!(warnings(train), "", "{train}");
    }
}
