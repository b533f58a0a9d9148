"""Ranges that depend on other values."""

import pytest

from tuner_oracle import HyperParameters
from tuner_oracle._explore import Explorer


@pytest.mark.parametrize(
    ("ends", "widest", "require"),
    [
        (lambda a: (1, a), (1, 300), ["b <= a"]),
        (lambda a: (a + 1, 400), (3, 400), ["b >= a + 1"]),
        (lambda a: (1, a // 2), (1, 150), ["2 * b <= a"]),
        (lambda a: (0, int(0.25 * a)), (0, 75), ["4 * b <= a"]),
        (lambda a: (a // 3, 2 * a), (0, 600), ["3 * b >= a - 2", "b <= 2 * a"]),
        (lambda a: (0, 300 - a), (0, 298), ["b <= 300 - a"]),
        (lambda a: (1, min(a, 64)), (1, 64), ["b <= a"]),
        (lambda a: (1, max(a // 2, 16)), (1, 150), ["2 * b <= a or b <= 16"]),
    ],
)
def test_the_requirements_allow_exactly_the_declared_values(ends, widest, require):
    explorer = Explorer(lambda hp: hp.Int("b", *ends(hp.Int("a", 2, 300))))
    assert explorer.space()["b"] == {"type": "int", "min": widest[0], "max": widest[1]}
    assert (explorer.require, explorer.notes) == (require, [])
    allows = eval("lambda a, b: " + " and ".join(f"({line})" for line in explorer.require))
    for a in range(2, 301):
        low, high = ends(a)
        assert [b for b in range(widest[0], widest[1] + 1) if allows(a, b)] == list(range(low, high + 1))


def test_a_float_may_depend_on_one_float_or_on_two():
    def build(hp):
        hp.Float("min_lr", 1e-7, hp.Float("lr", 1e-5, 0.1, sampling="log") / 10, sampling="log")
        hp.Float("c", 0, 1 - hp.Float("a", 0, 0.5) - hp.Float("b", 0, 0.4))

    explorer = Explorer(build)
    assert explorer.require == ["10 * min_lr <= lr", "c <= 1 - (a + b)"]
    assert explorer.space()["min_lr"] == {"type": "float", "min": 1e-7, "max": 0.01, "log": True}


@pytest.mark.parametrize("steps", [{"step": 32}, {"step": 2, "sampling": "log"}])
def test_each_layer_may_be_at_most_as_wide_as_the_one_before(steps):
    def build(hp):
        width = 512
        for index in range(hp.Int("layers", 1, 4)):
            width = hp.Int(f"units_{index}", 32, width, **steps)

    explorer = Explorer(build)
    space = explorer.space()
    assert explorer.require == ["units_1 <= units_0", "units_2 <= units_1", "units_3 <= units_2"]
    assert space["units_3"] == {**space["units_0"], "when": {"layers": [4]}}


def test_a_parameter_with_a_moving_range_can_be_a_parent():
    def build(hp):
        for index in range(hp.Int("frozen", 1, hp.Int("layers", 1, 3))):
            hp.Boolean(f"norm_{index}")

    assert Explorer(build).space()["norm_1"]["when"] == {"frozen": [2, 3]}


def test_an_end_that_follows_no_line_is_split_by_a_small_parent():
    def build(hp):
        return hp.Int("b", 0, hp.Int("a", 1, 4) ** 2)

    explorer = Explorer(build)
    assert explorer.require == []
    assert explorer.space()["b@0..9"]["when"] == {"a": [3]}
    assert build(HyperParameters({"a": 3, "b@0..9": 8})) == 8


def test_steps_from_a_moving_start_give_only_values_that_can_be_declared():
    def build(hp):
        width = hp.Int("a", 32, 64, step=32)
        hp.Int("b", width // 2, width, step=32)

    space = Explorer(build).space()
    assert sorted((it["when"]["a"], it.get("min", it.get("value"))) for name, it in space.items() if name != "a") == [
        ([32], 16),
        ([64], 32),
    ]


def test_an_end_that_follows_no_line_and_a_float_is_pointed_out():
    explorer = Explorer(lambda hp: hp.Float("end", 0, hp.Float("start", 1, 2) ** 2))
    assert (explorer.space()["end"]["max"], explorer.require) == (4, [])
    [note] = explorer.notes
    assert "`end` has its widest range" in note
