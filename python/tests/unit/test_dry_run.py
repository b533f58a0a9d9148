"""`python -m tuner_oracle space` on scripts whose library only counts how it is used."""

import os
import subprocess
import sys
import textwrap

import pytest

LIBRARY = """
import sys

class Layer:
    def __init__(self, width):
        self.width = width

class Model:
    def __init__(self, layers):
        self.layers = layers
        print("built", file=sys.stderr)

def train(*args, **kwargs):
    print("trained", file=sys.stderr)
"""


@pytest.fixture
def space(tmp_path):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/nets.py").write_text(LIBRARY)

    def run(script, name="build", status=0):
        (tmp_path / "train.py").write_text(textwrap.dedent(script).lstrip())
        done = subprocess.run(
            [sys.executable, "-m", "tuner_oracle", "space", f"train.py:{name}"],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path / "site-packages"), *sys.path])},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return [line.strip() for line in done.stdout.splitlines()[1:]], done.stderr

    return run


@pytest.mark.parametrize(
    ("above", "within"),
    [
        ("import nets", "Model = nets.Model"),
        ("from nets import Model", ""),
        ("", "from nets import Model"),
        ("import nets\nclass Model(nets.Model): pass", ""),
    ],
)
def test_only_the_first_model_is_built(space, above, within):
    lines, log = space(f"{above}\ndef build(hp):\n  {within}\n  Model([hp.Boolean('a') and hp.Int('b', 1, 9)])")
    assert (lines, log) == (["a: {type: bool}", "b: {type: int, min: 1, max: 9, when: {a: [true]}}"], "built\n")


def test_a_model_that_the_hypermodel_holds_is_not_trained(space):
    lines, log = space(
        """
        import nets
        class Net:
            def __init__(self):
                self.pretrain = nets.train
            def build(self, hp):
                pass
            def fit(self, hp, model):
                self.pretrain(hp.Boolean("masked"))
        """,
        "Net",
    )
    assert (lines, log) == (["masked: {type: bool}"], "")


def test_a_look_at_the_model_that_changes_no_parameter_builds_nothing_more(space):
    lines, log = space("""
        import nets
        def build(hp):
            for layer in nets.Model([nets.Layer(hp.Int("width", 1, 9))]).layers:
                if layer.width > 4 and isinstance(layer, nets.Layer):
                    layer.trainable = False
    """)
    assert (lines, log) == (["width: {type: int, min: 1, max: 9}"], "built\n")


def test_parameters_that_depend_on_the_model_are_found_with_real_ones(space):
    lines, log = space("""
        import nets
        def build(hp):
            if nets.Layer(hp.Int("width", 1, 4)).width > 2:
                hp.Boolean("wide")
    """)
    assert lines[1] == "wide: {type: bool, when: {width: [3, 4]}}"
    assert log.count("real models are built, which may take minutes, because a parameter depends on the model") == 1


def test_a_subclass_that_is_given_hp_declares_its_parameters(space):
    lines, _ = space("""
        import nets
        class Block(nets.Layer):
            def __init__(self, hp):
                super().__init__(hp.Int("width", 1, 9))
        def build(hp):
            if hp.Boolean("block"):
                Block(hp)
    """)
    assert lines[1] == "width: {type: int, min: 1, max: 9, when: {block: [true]}}"


@pytest.mark.parametrize(
    ("signature", "use"),
    [
        ("*args, **kwargs", "x, y = args; kwargs['callbacks'].append(kwargs.pop('epochs') * 2)"),
        ("x, y, validation_data=None, *, epochs, **kwargs", "x_val, y_val = validation_data; x = x[:, :3] / 255"),
        ("x, repeats=3", "assert repeats == 3; shutil.rmtree('site-packages')"),
    ],
)
def test_fit_declares_parameters_and_trains_nothing(space, signature, use):
    script = f"""
        import nets, shutil
        class Net:
            def build(self, hp):
                return nets.Model([hp.Boolean("deep")])
            def fit(self, hp, model, {signature}):
                {use}
                nets.train(model, x, batch=hp.Choice("batch", [8, 16]))
                if hp.get("deep"):
                    nets.train(model, x, epochs=hp.Int("more_epochs", 1, 5))
    """
    lines, log = space(script, "Net")
    assert lines[1:] == [
        "batch: {type: choice, values: [8, 16]}",
        "more_epochs: {type: int, min: 1, max: 5, when: {deep: [true]}}",
    ]
    assert log == "built\n"


@pytest.mark.parametrize(
    ("line", "warning"),
    [
        ("open('model.bin', 'w')", "train.py:6: `open('model.bin', 'w')`: it would write a file"),
        ("while model.loss > 0: pass", "it loops for long"),
        ("hp.Int('rows', 1, len(x))", "the range of `rows` depends on the data"),
    ],
)
def test_what_fit_cannot_do_without_data_is_named(space, tmp_path, line, warning):
    (tmp_path / "model.bin").write_text("weights")
    script = f"""
        class Net:
            def build(self, hp):
                pass
            def fit(self, hp, model, x):
                hp.Boolean("shuffle")
                {line}
    """
    lines, log = space(script, "Net")
    assert lines[0] == "shuffle: {type: bool}"
    assert log.count(warning) == 1
    assert (tmp_path / "model.bin").read_text() == "weights"


def test_null_lists_and_maps_are_printed_as_such(space):
    lines, _ = space("""
        def build(hp):
            if hp.Choice("depth", [4, None]) is None:
                hp.Choice("hidden", [(8,), (8, 8), {"kind": "null"}], default=(8, 8))
    """)
    assert lines == [
        "depth: {type: choice, values: [4, null]}",
        'hidden: {type: choice, values: [[8], [8, 8], {kind: "null"}], default: [8, 8], when: {depth: [null]}}',
    ]


NEEDS_ARGUMENTS = """
    class Net:
        def __init__(self, most):
            self.most = most
        def build(self, hp):
            build(hp, self.most)
    def build(hp, most):
        hp.Int("n", 1, most)
"""


@pytest.mark.parametrize("search", ["tuner = Own(build)", "make_tuner().search()"])
def test_the_script_is_not_run_into_its_search(space, search):
    script = f"""
class Tuner: ...
class Own(Tuner): ...
def build(hp):
    hp.Boolean("a")
{search}
raise RuntimeError("too far")
"""
    assert space(script, "build")[0] == ["a: {type: bool}"]


@pytest.mark.parametrize("name", ["Net(7)", "lambda hp: build(hp, 7)"])
def test_an_expression_passes_arguments(space, name):
    assert space(NEEDS_ARGUMENTS, name)[0] == ["n: {type: int, min: 1, max: 7}"]


@pytest.mark.parametrize(
    ("script", "name", "status", "message"),
    [
        (NEEDS_ARGUMENTS, "Net", 2, "`Net` takes the arguments (most); pass them, as in 'train.py:Net(...)'"),
        (NEEDS_ARGUMENTS, "build", 2, "as in 'train.py:lambda hp: build(hp, ...)'"),
        ("build = 3", "build", 2, "`build` is no function"),
        ("def build(hp:\n", "build", 1, "train.py:1: SyntaxError"),
        ("import no_such_package", "build", 1, "No module named 'no_such_package'. Run this command with the Python"),
        ("import sys\nsys.exit(0)", "build", 1, "train.py:2: `sys.exit(0)`: it exits. Keep the reading of arguments"),
        ("import nets\ndef build(hp):\n  nets.Layer()", "build", 1, "train.py:3: `nets.Layer()`: TypeError: "),
        ("def build(hp):\n  hp.Int('n', 3, 1)", "build", 1, "train.py:2: `hp.Int('n', 3, 1)`: ValueError: `n`: min"),
    ],
)
def test_a_failure_is_explained(space, script, name, status, message):
    lines, log = space(script, name, status)
    assert lines == []
    assert message in log
