"""`python -m tuner_oracle space`, and the study that its output becomes."""

import json
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parent / "scripts"

SCRIPT = """
import json, warnings, tuner_oracle

class Model:
    def build(self, hp):
        print("noise")
        kind = hp.Choice("kind", ["true", "a: b", "1", "no"])
        with hp.name_scope("head"):
            units = hp.Int("units", 8, 16, step=8, default=9) if kind == "1" else hp.Choice("units", [2, 3])
        if kind == "no" and hp.Float("rate", 0, 0.3, step=0.1, default=0.1) == 0.3:
            hp.Float("lr", 1e-5, 1e-4, step=10, sampling="log")
        return units

if __name__ == "__main__":
    warnings.simplefilter("error")
    tuner_oracle.report(units=Model().build(tuner_oracle.HyperParameters()))
"""


def test_the_printed_space_makes_a_study_whose_every_trial_feeds_the_function(cluster):
    (cluster.folder / "train.py").write_text(SCRIPT)
    space = cluster.run("python", "-m", "tuner_oracle", "space", "train.py:Model")
    rest = "name: s\nobjective: {metric: units, goal: maximize}\nsampler: grid\ntrain: {command: [python, train.py]}\n"
    (cluster.folder / "study.yaml").write_text(space + rest)
    cluster.run("tuner", "check", "study.yaml")
    cluster.run("tuner", "run", "study.yaml")
    trials = cluster.trials("s")
    assert len({json.dumps(trial["params"]) for trial in trials}) == 2 * (3 + 3 + 2)
    assert {(trial["params"]["kind"], trial["score"]) for trial in trials} == {
        *[(kind, units) for kind in ("true", "a: b", "no") for units in (2, 3)],
        *[("1", 8), ("1", 16)],
    }


def test_a_missing_function_is_a_bad_argument_and_the_others_are_listed(cluster):
    (cluster.folder / "train.py").write_text(SCRIPT)
    command = cluster.start("python", "-m", "tuner_oracle", "space", "train.py:build")
    assert command.wait() == 2
    assert "has no function `build`; it defines Model" in command.output()


def declared(cluster, target):
    """The lines that the command prints, on either stream."""
    command = cluster.start("python", "-m", "tuner_oracle", "space", target)
    assert command.wait() == 0
    assert "warning: " not in command.output()
    return [line.strip() for line in command.output().splitlines()]


@pytest.mark.parametrize(
    ("name", "of_fit"),
    [
        ("Net", ["normalize: {type: bool}", "batch_size: {type: choice, values: [16, 32]}"]),
        ("Loop", ["lr: {type: float, min: 0.0001, max: 0.01, log: true}", "penalty: {type: fixed, value: 0.5}"]),
    ],
)
def test_a_real_hypermodel_is_built_once_and_never_trained(cluster, name, of_fit):
    lines = declared(cluster, f"{SCRIPTS / 'hypermodel.py'}:{name}")
    assert lines[lines.index("space:") + 1 :] == [
        "layers: {type: int, min: 1, max: 2}",
        "units_0: {type: int, min: 16, max: 64, step: 16}",
        *of_fit,
        "units_1: {type: int, min: 16, max: 64, step: 16, when: {layers: [2]}}",
        'require: ["units_1 <= units_0"]',
    ]
    assert lines.count("built a real block") == 1
    assert not (cluster.folder / "results").exists()


def test_keras_tuner_s_own_resnet_gives_the_parameters_that_keras_tuner_finds(cluster):
    (cluster.folder / "resnet.py").write_text(
        "import keras_tuner\n"
        "model = keras_tuner.applications.HyperResNet(input_shape=(32, 32, 3), classes=2)\n"
        "model.build(hp := keras_tuner.HyperParameters())\n"
        "print(*(f'{one.name}: {{type: choice, values: {one.values}, ' for one in hp.space), sep='\\n')\n"
    )
    lines = declared(cluster, "resnet.py:model")
    ours = lines[lines.index("space:") + 1 :]
    theirs = [line.replace("'", "") for line in lines[: lines.index("space:")] if "type: choice" in line]
    assert len(ours) == len(theirs) == 6
    assert all(line.startswith(start.rstrip(",")) for line, start in zip(ours, theirs))


def test_a_range_that_depends_on_another_value_is_searched_at_its_valid_points(cluster):
    (cluster.folder / "train.py").write_text(
        "import tuner_oracle\n"
        "def build(hp):\n"
        "    with hp.name_scope('net'):\n"
        "        return hp.Int('b', 1, max(2, hp.Int('a', 1, 10) // 2))\n"
        "if __name__ == '__main__':\n"
        "    tuner_oracle.report(b=build(tuner_oracle.HyperParameters()))\n"
    )
    space = cluster.run("python", "-m", "tuner_oracle", "space", "train.py:build")
    rest = "name: s\nobjective: {metric: b, goal: maximize}\nsampler: grid\ntrain: {command: [python, train.py]}\n"
    (cluster.folder / "study.yaml").write_text(space + rest)
    cluster.run("tuner", "run", "study.yaml")
    points = [(trial["params"]["net/a"], trial["params"]["net/b"]) for trial in cluster.trials("s")]
    assert sorted(points) == [(a, b) for a in range(1, 11) for b in range(1, max(2, a // 2) + 1)]
