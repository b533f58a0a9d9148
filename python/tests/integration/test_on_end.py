"""A study's `on_end`, under the package's own oracle."""

SCRIPT = """
import tuner_oracle as to

note = ["sh", "-c", "sleep 1; echo $TUNER_STUDY $TUNER_STATE $TUNER_BEST_SCORE > ended"]
to.tune(lambda params: 0.5, name="s", space={"x": 1}, goal="minimize", on_end=note, dir="own")
"""


def test_python_waits_for_on_end_before_it_exits(cluster):
    cluster.run("python", "-c", SCRIPT)
    assert (cluster.folder / "ended").read_text() == "s finished 0.5\n"
