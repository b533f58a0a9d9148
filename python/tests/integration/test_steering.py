"""Several goals, edits and steering, from Python."""

import pytest

import tuner_oracle as to

GRID = {"space": {"x": to.Int(1, 5)}, "sampler": "grid"}


def drain(study, result):
    while assignment := study.ask():
        assignment.tell(result(assignment.params["x"]))


def test_a_function_with_two_objectives_and_a_constraint_gives_its_front(client, capsys):
    def train(params):
        return {"accuracy": 0.1 if params["x"] == 2 else params["x"], "size": params["x"]}

    goals = {"objectives": {"accuracy": "maximize", "size": "minimize"}, "constraints": {"size": {"max": 4}}}
    study = to.tune(train, name="s", oracle=client, **goals, **GRID)
    assert [trial.values for trial in study.front()] == [[4, 4], [3, 3], [1, 1]]
    assert "The Pareto front:\n  trial 4: accuracy 4, size 4" in capsys.readouterr().err
    assert list(study.dataframe()["infeasible"].notna()) == [False] * 4 + [True]
    with pytest.raises(to.TunerError, match="same_training=True"):
        to.tune(train, name="s", oracle=client, env={"A": "b"}, **goals, **GRID)
    assert (
        to.tune(train, name="s", oracle=client, env={"A": "b"}, same_training=True, **goals, **GRID).best().score == 4
    )


def test_the_advised_range_is_searched_and_the_winner_confirmed(client):
    study = client.create_study("s", goal="maximize", **GRID)
    drain(study, float)
    study.change_space(study.advice().wider_ranges)
    study.update(confirm={"top": 2, "executions": 2})
    drain(study, float)
    best, lead = study.best(), study.advice().lead
    assert (best.params, best.confirms, lead.gap, lead.is_clear) == ({"x": 7}, 7, 1, True)
    assert [trial.number for trial in study.lineage()] == [best.number]


def test_trials_are_stopped_set_aside_noted_and_trained_again(client):
    study = client.create_study("s", goal="maximize", **GRID)
    with study.ask() as stuck:
        stuck.report(step=1, value=9)
        assert study.stop(stuck.trial).executions[0].score == 9
    drain(study, float)
    assert study.set_aside(4, 5, reason="a leak").best.number == 3
    assert (study.trial(5).set_aside, study.bring_back().best.number) == ("a leak", 5)

    study.annotate("fast", trial=5, tag=["a", "b"])
    study.annotate(trial=5, untag="a")
    study.annotate(tag="baseline")
    assert (study.best().note, study.best().tags, study.status().tags) == ("fast", ["b"], ["baseline"])

    with pytest.warns(UserWarning, match="trial 5 has these values"):
        study.add(x=5)
    assert study.add_again(x=5).trials == 6
