"""What one batch asks of a GPU, counted on a stand-in for the driver. `run` builds both, and needs no GPU.

It also checks on the stand-in that an MLP trains as on the CPU, and what becomes of a driver's faults.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BATCH, FEW, MANY = 32, 4, 12
# Each of these makes the GPU start something.
LAUNCHES = ["kernels", "products", "fills", "copies"]
OTHERS = ["uploads", "downloads", "allocations", "events"]

DIGITS = {"path": str(ROOT / "examples/digits/digits.csv"), "target": "label"}
MASSES = {"path": str(ROOT / "examples/penguins/penguins.csv"), "target": "body_mass_g"}
REVIEWS = {"path": str(ROOT / "examples/reviews/reviews.csv"), "target": "sentiment"}
TINY = str(ROOT / "tuner-train/reference/bert")


class Case(NamedTuple):
    name: str
    train: dict[str, Any]
    space: dict[str, Any]


COUNTED = [
    Case("mlp", {"model": "mlp", "data": DIGITS}, {}),
    Case("mlp, dropout", {"model": "mlp", "data": DIGITS}, {"dropout": 0.2}),
    Case("mlp, 2 layers", {"model": "mlp", "data": DIGITS}, {"layers": 2}),
    Case("cnn", {"model": "cnn", "data": {**DIGITS, "shape": [8, 8]}}, {}),
    Case("text, 2 layers", {"model": "text", "pretrained": TINY, "data": REVIEWS}, {}),
]
COMPARED = [
    Case(f"{rule}, {task}", {"model": "mlp", "data": data}, {"optimizer": rule, "weight_decay": 0.01, "layers": 2})
    for rule in ["adamw", "adam", "sgd", "adagrad"]
    for task, data in [("classes", DIGITS), ("numbers", MASSES)]
]


class Run(NamedTuple):
    metrics: dict[str, float]
    counts: dict[str, int]
    stderr: str
    trials: list[Any]


def run(case: Case, device: str, steps: int = 1, batches: int | None = None, fault: str = "") -> Run:
    data = {**case.train["data"], **({"limit": batches * BATCH} if batches else {})}
    study = {
        "name": "launches",
        "objective": {"metric": "val_loss", "goal": "minimize", "score": "last"},
        "max_trials": 1,
        "space": {"batch_size": BATCH, **case.space},
        "train": {**case.train, "data": data, "max_steps": steps},
    }
    with tempfile.TemporaryDirectory() as name:
        folder, tuner = Path(name), sys.argv[1]
        (folder / "study.json").write_text(json.dumps(study))
        env = {**os.environ, "COUNTS": str(folder / "counts"), "FAULT": fault}
        options: dict[str, Any] = {"cwd": folder, "env": env, "capture_output": True, "text": True}
        stderr = subprocess.run([tuner, "run", "study.json", "--devices", device], **options).stderr
        trials = json.loads(subprocess.run([tuner, "trials", "launches", "--json"], check=True, **options).stdout)
        counts = json.loads((folder / "counts").read_text()) if (folder / "counts").exists() else {}
    execution = trials[0]["executions"][0]
    if not fault and not execution["steps"]:
        sys.exit(f"{stderr}FAILED: {case.name} did not train on {device}")
    return Run(execution["metrics"], counts, stderr, trials)


def count() -> None:
    print(f"{'for one batch':16}{'launches':>9}" + "".join(f"{name:>12}" for name in LAUNCHES + OTHERS))
    for case in COUNTED:
        few, many = (run(case, "cuda:0", batches=batches).counts for batches in (FEW, MANY))
        each = {name: (many.get(name, 0) - few.get(name, 0)) / (MANY - FEW) for name in LAUNCHES + OTHERS}
        launches = sum(each[name] for name in LAUNCHES)
        print(f"{case.name:16}{launches:9g}" + "".join(f"{number:12g}" for number in each.values()), flush=True)


def compare() -> None:
    worst = 0.0
    for case in COMPARED:
        ours, theirs = (run(case, device, steps=3).metrics for device in ("cuda:0", "cpu"))
        worst = max(worst, *(abs(ours[name] / theirs[name] - 1) for name in theirs))
    print(f"In {len(COMPARED)} cases, the MLP's metrics differ from the CPU's by a share of up to {worst:.1e}.")
    ours, theirs = (run(COUNTED[1], device, steps=10).metrics["loss"] for device in ("cuda:0", "cpu"))
    print(f"Under dropout, whose masks differ, the training loss is {ours:.3f} against {theirs:.3f}.")
    if worst > 1e-3 or abs(ours / theirs - 1) > 0.2:
        sys.exit("FAILED: the kernels do not train as the CPU does")


def fail() -> None:
    full, old = (run(COUNTED[0], "cuda:0", fault=fault) for fault in ("full", "old"))
    execution = full.trials[0]["executions"][0]
    print(f"A GPU that is full at its opening: {execution['attempts']} attempts, {execution['failure']['kind']}.")
    print(f"A driver that is too old: the trial is {old.trials[0]['state']}; {old.stderr.splitlines()[-1]}")


if __name__ == "__main__":
    count()
    compare()
    fail()
