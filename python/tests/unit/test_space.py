"""`hp`, and the space that a function declares with it."""

import itertools
import json

import pytest

from tuner_oracle import HyperParameters, params
from tuner_oracle._explore import Explorer, UnboundedSpace


def conditions(build):
    return {name: entry.get("when") for name, entry in Explorer(build).space().items()}


def everything(hp):
    seen = [hp.Int("layers", 1, 3), hp.Float("lr", 1e-4, 1, sampling="log", default=0.01), hp.Fixed("batch", 32)]
    with hp.name_scope("head"):
        seen += [hp.Choice("kind", ["mlp", "cnn"]), hp.Boolean("wide")]
        with hp.conditional_scope("kind", ["cnn"]):
            seen += [hp.Int("kernel", 3, 7, step=2), hp.Boolean("pool", True), "kernel" in hp]
            seen.append(hp.Int("stride", 1, 2, parent_name="pool", parent_values=True))
        seen.append(hp["kind"])
    return [*seen, hp.get("head/wide"), hp.Int("layers", 5, 9), hp.is_active("head/stride"), hp.values]


@pytest.mark.parametrize(
    "values", [{}, {"head/kind": "cnn", "layers": 2}, {"head/kind": "cnn", "head/pool": False, "batch": 8}]
)
def test_a_function_sees_what_keras_tuner_would_show_it(values):
    import keras_tuner

    theirs = keras_tuner.HyperParameters()
    theirs.values.update(values)
    assert everything(HyperParameters(values)) == everything(theirs)


@pytest.mark.parametrize("sampling", ["log", "reverse_log"])
@pytest.mark.parametrize(("kind", "low", "high", "step"), [("Int", 2, 100, 2), ("Float", 1e-4, 0.1, 10)])
def test_a_step_on_a_log_scale_gives_keras_tuner_s_values(sampling, kind, low, high, step):
    import keras_tuner

    def build(hp):
        getattr(hp, kind)("x", low, high, step=step, sampling=sampling)

    theirs = keras_tuner.HyperParameters()
    build(theirs)
    assert Explorer(build).space()["x"]["values"] == pytest.approx(sorted(theirs.space[0].values))


def test_an_inactive_parameter_is_told_from_an_unknown_one():
    hp = HyperParameters()
    everything(hp)
    with pytest.raises(ValueError, match="inactive"):
        hp.get("head/kernel")
    with pytest.raises(KeyError):
        hp.get("kernel")


def test_a_parameter_that_the_study_lacks_takes_its_default_with_a_warning(start_attempt):
    start_attempt(params='{"units": 16}')
    hp = HyperParameters()
    with pytest.warns(UserWarning, match="`lr`"):
        assert (hp.Int("units", 8, 64), hp.Float("lr", 0, 1, default=0.5)) == (16, 0.5)


@pytest.mark.parametrize(
    "declare",
    [
        lambda hp: hp.Int("x", 3, 1),
        lambda hp: hp.Int("x", 1, 3, step=0.5),
        lambda hp: hp.Float("x", 0, 1, sampling="log"),
        lambda hp: hp.Float("x", 0.1, 1, step=0.1, sampling="log"),
        lambda hp: hp.Float("x", 0, 1, sampling="cubic"),
        lambda hp: hp.Choice("x", []),
        lambda hp: hp.Choice("x", [1, 2], default=3),
        lambda hp: hp.Choice("x", [object()]),
        lambda hp: hp.Boolean("y", parent_name="x", parent_values=[1]),
    ],
)
def test_a_bad_declaration_is_refused_by_name(declare):
    with pytest.raises((ValueError, TypeError), match="`x`"):
        Explorer(declare)


def test_declared_ranges_defaults_and_conditions_are_carried_over():
    cnn = {"head/kind": ["cnn"]}
    assert Explorer(everything).space() == {
        "layers": {"type": "int", "min": 1, "max": 3},
        "lr": {"type": "float", "min": 1e-4, "max": 1, "log": True, "default": 0.01},
        "batch": {"type": "fixed", "value": 32},
        "head/kind": {"type": "choice", "values": ("mlp", "cnn")},
        "head/wide": {"type": "bool"},
        "head/kernel": {"type": "int", "min": 3, "max": 7, "step": 2, "when": cnn},
        "head/pool": {"type": "bool", "default": True, "when": cnn},
        "head/stride": {"type": "int", "min": 1, "max": 2, "when": {**cnn, "head/pool": [True]}},
    }


def branches(hp):
    for index in range(hp.Int("layers", 1, 3)):
        if hp.Boolean(f"drop_{index}"):
            hp.Choice(f"rate_{index}", [0.1, 0.2])
    optimizer, decay = hp.Choice("optimizer", ["adam", "sgd", "lion"]), hp.Boolean("decay")
    if optimizer == "sgd" and not decay:
        hp.Boolean("nesterov")
    hp.Int("warmup", 1, 2) if optimizer == "adam" else hp.Int("warmup", 10, 11)


def test_every_point_of_the_space_has_exactly_the_parameters_that_the_function_asks_for():
    points = [{}]
    for name, entry in Explorer(branches).space().items():
        values = range(entry["min"], entry["max"] + 1) if "min" in entry else entry.get("values", [False, True])
        when = entry.get("when", {}).items()
        points = [
            grown
            for point in points
            for grown in (
                [{**point, name: v} for v in values] if all(point.get(p) in vs for p, vs in when) else [point]
            )
        ]
    assert len(points) == (3 + 9 + 27) * 7 * 2
    for point in points:
        hp = HyperParameters(point)
        branches(hp)
        assert {name: hp[name] for name in hp._active} == {name.split("@")[0]: value for name, value in point.items()}


def test_a_parameter_stays_active_where_no_condition_can_say_when():
    def build(hp):
        a, b, rate = hp.Boolean("a"), hp.Boolean("b"), hp.Float("rate", 0, 1)
        if a or b:
            hp.Boolean("either")
        if rate > 0.9:
            hp.Boolean("high")

    assert conditions(build) == dict.fromkeys(["a", "b", "rate", "either", "high"])


def test_a_scope_is_entered_at_one_value_among_thousands():
    def build(hp):
        width = hp.Int("width", 1, 5000)
        with hp.conditional_scope("width", [777, 9999]):
            if width == 777:
                hp.Boolean("lucky")

    assert conditions(build)["lucky"] == {"width": [777]}


def test_a_deep_loop_is_not_explored_point_by_point():
    calls = itertools.count()

    def build(hp):
        next(calls)
        for index in range(hp.Int("layers", 1, 20)):
            hp.Int(f"units_{index}", 32, 512, step=32)

    assert conditions(build)["units_17"] == {"layers": [18, 19, 20]}
    assert next(calls) < 500


def test_values_at_which_the_function_fails_are_named_and_prove_no_condition():
    def build(hp):
        if hp.Int("depth", 1, 3) == 2:
            raise ValueError("too deep")
        hp.Boolean("bias")

    explorer = Explorer(build)
    assert explorer.space()["bias"] == {"type": "bool"}
    assert "{'depth': 2}: ValueError('too deep')" in explorer.notes[0]


def test_a_function_that_never_stops_declaring_is_refused():
    names = itertools.count()
    with pytest.raises(UnboundedSpace):
        Explorer(lambda hp: hp.Boolean(f"flag_{next(names)}"))


def test_null_lists_and_maps_reach_the_script_as_such(start_attempt):
    values = {"depth": None, "hidden": [64, 64], "decay": {"kind": "cosine", "steps": [1, 2]}}
    start_attempt(params=json.dumps({**values, "leaves": 7}))
    assert params(depth=3) == {**values, "leaves": 7}
    hp = HyperParameters()
    assert hp.Choice("depth", [4, None]) is None
    assert hp.Choice("hidden", [[64], [64, 64]], default=[64]) == [64, 64]
    assert hp.Fixed("decay", {}) == values["decay"]
    assert hp.Int("leaves", 2, 9, parent_name="depth", parent_values=[None]) == 7
    assert hp.Int("width", 2, 9, parent_name="hidden", parent_values=[[64]]) is None
