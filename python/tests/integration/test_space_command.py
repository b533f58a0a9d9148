"""`python -m tuner_oracle space`, and the study that its output becomes."""

import json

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
