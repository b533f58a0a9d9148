"""The reports, loaded into pandas as the manual says."""

import io
import json

import pandas as pd

SCRIPT = r"""
for loss in 0.5 0.25 '"NaN"'; do
    echo "{\"step\": $((step += 1)), \"val/loss\": $loss}" >> "$TUNER_METRICS_FILE"
done
"""


def test_the_trace_and_the_trials_load_with_their_types(cluster):
    (cluster.folder / "train.sh").write_text(SCRIPT)
    study = cluster.study(
        name="frames",
        objective={"metric": "val/loss", "goal": "minimize"},
        sampler="grid",
        executions_per_trial=2,
        space={"note": {"type": "choice", "values": ['a,"b"\nc', "é"]}, "shift": -0.5, "bias": True},
        train={"command": ["sh", "train.sh"]},
    )
    cluster.run("tuner", "run", study)

    def printed(*words: str) -> io.StringIO:
        return io.StringIO(cluster.run("tuner", *words))

    steps = pd.read_csv(printed("trace", "frames", "--csv"))
    assert steps.dtypes[["step", "scored", "shift", "bias", "val/loss"]].tolist() == [int, bool, float, bool, float]
    assert steps[steps.scored][["step", "val/loss"]].to_numpy().tolist() == [[2, 0.25]] * 4
    assert set(steps.note) == {'a,"b"\nc', "é"}

    nested = pd.json_normalize(map(json.loads, printed("trace", "frames")))
    pd.testing.assert_frame_equal(nested.rename(columns=lambda name: name.split(".")[-1]), steps)
    assert len(pd.read_json(printed("trace", "frames"), lines=True)) == len(steps)
    assert pd.read_csv(printed("trials", "frames", "--csv")).score.tolist() == [0.25, 0.25]
