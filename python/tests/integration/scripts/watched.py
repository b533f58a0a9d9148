"""Reports a made-up learning curve with checkpoints. Trial 2 crashes once, and a file `hold-N` holds up trial N."""

import json
import math
import os
import random
import sys
import time
from pathlib import Path

STEPS = 6

params = json.loads(os.environ["TUNER_PARAMS"])
trial, execution, attempt = (int(os.environ[f"TUNER_{name}"]) for name in ("TRIAL", "EXECUTION", "ATTEMPT"))
noise = random.Random(int(os.environ["TUNER_SEED"]))
floor = 0.2 + 0.3 * abs(math.log10(params["lr"]) + 2.5) + 0.1 * (params["optimizer"] == "sgd") + noise.random() / 50
size = 5 + math.log10(params["lr"])

for step in range(int(os.environ.get("TUNER_RESUME_STEP", "0")) + 1, STEPS + 1):
    if (trial, execution, attempt, step) == (2, 1, 1, 4):
        sys.exit("the GPU fell off the bus")
    while step == 3 and Path(f"hold-{trial}").exists():
        time.sleep(0.05)
    print(f"trained {step} of {STEPS}")
    report = {"step": step, "loss": floor + (step - 5) ** 2 / 20, "train_loss": floor / step, "size": size}
    if step in (3, 5):
        report["checkpoint"] = f"step-{step}"
        Path(os.environ["TUNER_CHECKPOINT_DIR"], f"step-{step}").write_text(f"weights of trial {trial}")
    with Path(os.environ["TUNER_METRICS_FILE"]).open("a") as file:
        print(json.dumps(report), file=file)
