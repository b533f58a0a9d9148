"""What the real Hydra, PyYAML, OmegaConf and tomllib make of the parameters that they are handed."""

import json
import sys

import pytest

VALUES = {
    "small": -1e-05,
    "large": 1e22,
    "nothing": None,
    "flag": True,
    "word": "no",
    "digits": "007",
    "null_text": "null",
    "empty": "",
    "awkward": "a, b=[c] 'd' \\' \"é\" # \\",
    "nested": [[1, 2.0], ["x y", None], []],
    "options": {"name": "a:b", "odd key": {"rate": 1e-07}},
}

HYDRA_SCRIPT = """
import json, os, sys
import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

@hydra.main(version_base=None, config_path=".", config_name="base")
def main(config):
    seen = {"config": OmegaConf.to_container(config), "folder": HydraConfig.get().runtime.output_dir}
    with open(f"seen-{os.environ['TUNER_TRIAL']}.json", "w") as file:
        json.dump(seen, file)
    print(f"loss={config.x}")

main()
"""

YAML = """\
# Each of these is read in more than one way.
as_text: 1e-5
as_number: 1.0e-5
switches: [no, on, 'no', y, ~]
octal: 010
minutes: 1:30
link: ${as_number}
path: runs/${minutes}, too
7: seven
blank:
folded: >
  two
  lines

plain: two
  lines
tagged: !!str 12
shared: &shared {rate: 1, inner: {size: 2}}
merged:
  <<: *shared
  own: 3
"""


def study(cluster, space, **train):
    space = {name: {"type": "fixed", "value": value} for name, value in space.items()}
    objective = {"metric": "loss", "goal": "minimize"}
    return cluster.study(name="s", objective=objective, sampler="grid", space={**space, "x": [1, 2]}, train=train)


def copy_of(cluster, name, text, space):
    (cluster.folder / name).write_text(text)
    command = ["sh", "-c", f"cp {{config}} copy-{{x}}-{name}; echo loss={{x}}"]
    cluster.run("tuner", "run", study(cluster, space, command=command, config=name))
    return (cluster.folder / f"copy-1-{name}").read_text()


def test_hydra_gets_each_value_with_its_type_and_each_trial_its_own_folder(cluster):
    (cluster.folder / "base.yaml").write_text(json.dumps({"x": 0, "group": dict.fromkeys(VALUES)}))
    (cluster.folder / "fit.py").write_text(HYDRA_SCRIPT)
    space = {f"group.{name}": value for name, value in VALUES.items()}
    cluster.run(
        "tuner", "run", study(cluster, space, command=[sys.executable, "fit.py"], style="hydra"), "--workers", 2
    )
    first, second = (json.loads((cluster.folder / f"seen-{trial}.json").read_text()) for trial in (1, 2))
    assert repr(first["config"]) == repr({"x": 1, "group": VALUES})
    assert first["folder"] != second["folder"]
    assert not (cluster.folder / "outputs").exists()


@pytest.mark.parametrize("reader", ["PyYAML", "OmegaConf"])
def test_a_yaml_copy_differs_only_in_the_parameters(cluster, reader):
    import yaml
    from omegaconf import OmegaConf

    def load(text):
        return yaml.safe_load(text) if reader == "PyYAML" else OmegaConf.to_container(OmegaConf.create(text))

    text = YAML + ("day: 2024-05-01\n" if reader == "PyYAML" else "")
    copy = copy_of(cluster, "base.yaml", text, {"merged.inner.size": 5, "values": VALUES})
    expected = {**load(text), "values": VALUES}
    expected["merged"]["inner"] = {"size": 5}
    assert repr(load(copy)) == repr(expected)


def test_a_toml_copy_differs_only_in_the_parameters(cluster):
    import tomllib

    text = "day = 2024-05-01\ninline = {a = 1}\ndotted.b = 2\n[[layers]]\nsize = 1\n[[layers]]\nsize = 2\n[last]\n"
    values = {name: value for name, value in VALUES.items() if name not in ("nothing", "nested")}
    space = {"inline.a": 3, "dotted.b": 4, "layers.1.size": 5, "layers.0": {"n": 6}, "new.deep.values": values}
    changed = {"inline": {"a": 3}, "dotted": {"b": 4}, "layers": [{"n": 6}, {"size": 5}]}
    expected = {**tomllib.loads(text), **changed, "new": {"deep": {"values": values}}}
    assert tomllib.loads(copy_of(cluster, "base.toml", text, space)) == expected
