"""`pbt` against `auto` with `asha`, at equal epochs: the built-in MLP on digits, judged on rows that no search sees."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

DIGITS = Path(__file__).parent.parent / "examples/digits/digits.csv"
TEST_ROWS = 500
EPOCHS = 24
POPULATION = 8
SEARCHES = {
    "pbt": {"type": "pbt", "population": POPULATION, "min_steps": 4},
    # On average, the trial that is under way at the limit passes it by about half its epochs.
    "auto with asha": {"type": "asha", "total_steps": POPULATION * EPOCHS - EPOCHS // 2},
}
SPACE = {
    "lr": {"type": "float", "min": 1e-5, "max": 0.1, "log": True},
    "weight_decay": {"type": "float", "min": 1e-6, "max": 1, "log": True},
    "dropout": {"type": "float", "min": 0, "max": 0.7},
    "units": 64,
}


def split(folder: Path, seed: int) -> None:
    header, *rows = DIGITS.read_text().splitlines()
    random.Random(seed).shuffle(rows)
    for name, part in [("test.csv", rows[:TEST_ROWS]), ("train.csv", rows[TEST_ROWS:])]:
        (folder / name).write_text("\n".join([header, *part]))


def tuner(folder: Path, *arguments: str) -> Any:
    one_thread = {**os.environ, "RAYON_NUM_THREADS": "1"}
    done = subprocess.run(["tuner", *arguments, "--json"], cwd=folder, env=one_thread, capture_output=True, check=True)
    return json.loads(done.stdout)


def search(scheduler: dict[str, Any], seed: int) -> tuple[float, float, int]:
    """The winner's test loss and test accuracy, and the epochs of the whole search."""
    data = {"path": "train.csv", "test": "test.csv", "target": "label"}
    study = {
        "name": "bench",
        "seed": seed,
        "objective": {"metric": "val_loss", "goal": "minimize"},
        "space": SPACE,
        "scheduler": scheduler,
        "train": {"model": "mlp", "max_steps": EPOCHS, "data": data},
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        split(folder, seed)
        (folder / "study.json").write_text(json.dumps(study))
        metrics = tuner(folder, "run", "study.json", "--workers", "1")[0]["executions"][0]["metrics"]
        trials = tuner(folder, "trials", "bench")
    epochs = sum(trial["executions"][0]["steps"] - trial.get("parent", {}).get("step", 0) for trial in trials)
    return metrics["test_loss"], metrics["test_accuracy"], epochs


def mean_and_error(values: list[float]) -> str:
    return f"{statistics.mean(values):.4f} ± {statistics.stdev(values) / len(values) ** 0.5:.4f}"


def main(seeds: int) -> None:
    results = {name: [search(scheduler, seed) for seed in range(seeds)] for name, scheduler in SEARCHES.items()}
    print(f"Means over {seeds} seeds, with their standard errors\n")
    print("| Search | Epochs | Test loss | Test accuracy |\n|---|---|---|---|")
    for name, runs in results.items():
        losses, accuracies, epochs = map(list, zip(*runs))
        print(f"| {name} | {statistics.mean(epochs):.0f} | {mean_and_error(losses)} | {mean_and_error(accuracies)} |")
    gaps = [own[0] - other[0] for own, other in zip(*results.values())]
    print(f"\nThe test loss of `pbt` less that of the other, seed by seed: {mean_and_error(gaps)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
