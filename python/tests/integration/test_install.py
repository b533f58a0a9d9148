"""Installing from source where the programs cannot be built. `deploy/check/wheel` checks the wheel that has them."""

import os
import shutil
import sys
from pathlib import Path

import tomllib

ROOT = Path(__file__).resolve().parents[3]


def test_both_ways_to_build_the_package_describe_the_same_one():
    whole, alone = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"] for folder in (ROOT, ROOT / "python")
    )
    assert whole == {**alone, "readme": "README.md"}
    assert whole["version"] == tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]


def test_without_rust_it_installs_as_a_client_that_needs_only_the_standard_library(cluster, oracle):
    source, site = cluster.folder / "source", cluster.folder / "site"
    shutil.copytree(ROOT / "python", source / "python", ignore=shutil.ignore_patterns("tests", ".*", "*.egg-info"))
    shutil.copy(ROOT / "pyproject.toml", source)
    env = {"PATH": os.fspath(Path(sys.executable).parent), "MATURIN_NO_INSTALL_RUST": "1"}
    cluster.run(
        sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", site, source, env=env
    )
    script = f"""
import tuner_oracle as to
print(to.connect("{oracle.address}").create_study("s", goal="minimize").ask().trial)
try:
    to.tune(lambda params: 0, name="t", goal="minimize", dir="elsewhere")
except to.TunerError as error:
    print(error)
"""
    asked, refusal = cluster.run(sys.executable, "-S", "-c", script, env={**env, "PYTHONPATH": str(site)}).splitlines()
    assert asked == "1"
    assert "only a client" in refusal
