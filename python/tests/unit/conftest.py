"""A worker's side of the environment, without the worker."""

import json
import os

import pytest


class Attempt:
    def __init__(self, folder, monkeypatch, **variables):
        self.file, self.checkpoints = folder / "metrics.jsonl", folder / "checkpoints"
        self.checkpoints.mkdir(parents=True)
        for name, value in {"metrics_file": self.file, "checkpoint_dir": self.checkpoints, **variables}.items():
            monkeypatch.setenv(f"TUNER_{name.upper()}", str(value))

    def lines(self):
        return [json.loads(line) for line in self.file.read_text().splitlines()] if self.file.exists() else []


@pytest.fixture(autouse=True)
def outside_the_tuner(monkeypatch):
    for name in [name for name in os.environ if name.startswith("TUNER_") or name == "LOCAL_RANK"]:
        monkeypatch.delenv(name)


@pytest.fixture
def start_attempt(tmp_path_factory, monkeypatch):
    return lambda **variables: Attempt(tmp_path_factory.mktemp("attempt"), monkeypatch, **variables)
