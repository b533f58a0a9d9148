"""The steps that a command trains twice under `hyperband`, when it does not save every one."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

TRIALS = 27
STEPS = 27
# Its arguments are a parameter, how often it saves, and the file in which it notes each step that it has trained.
SCRIPT = f"""
import json, os, sys, time
x, every, journal = float(sys.argv[1]), int(sys.argv[2]), open(sys.argv[3], "a", buffering=1)
for step in range(int(os.environ.get("TUNER_RESUME_STEP", 0)) + 1, {STEPS} + 1):
    time.sleep(0.03)
    print(x, step, file=journal)
    line = {{"step": step, "loss": (x - 0.3) ** 2 + 1 / step}}
    if step % every == 0:
        line["checkpoint"] = f"step-{{step}}"
        open(os.path.join(os.environ["TUNER_CHECKPOINT_DIR"], line["checkpoint"]), "w").close()
    with open(os.environ["TUNER_METRICS_FILE"], "a") as metrics:
        print(json.dumps(line), file=metrics)
"""


def trained_steps(every: int, seed: int) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [sys.executable, "-S", "train.py", "{x}", str(every), str(folder / "journal")]
        study = {
            "name": "bench",
            "seed": seed,
            "objective": {"metric": "loss", "goal": "minimize"},
            "space": {"x": {"type": "float", "min": 0, "max": 1}},
            "sampler": "random",
            "scheduler": "hyperband",
            "max_trials": TRIALS,
            "train": {"command": command, "max_steps": STEPS},
        }
        (folder / "train.py").write_text(SCRIPT)
        (folder / "study.json").write_text(json.dumps(study))
        subprocess.run(["tuner", "run", "study.json"], cwd=folder, capture_output=True, check=True)
        return (folder / "journal").read_text().splitlines()


def main(seeds: int) -> None:
    print(f"Sums over {seeds} searches\n\n| It saves every | Steps | Repeated |\n|---|---|---|")
    for every in (2, 5):
        searches = [trained_steps(every, seed) for seed in range(seeds)]
        repeated = sum(len(steps) - len(set(steps)) for steps in searches)
        print(f"| {every} steps | {sum(map(len, searches))} | {repeated} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
