"""Data-parallel training on handwritten digits, which resumes on any nodes. It also runs by itself, under torchrun."""

import os
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
from torch import nn

import tuner_oracle

params = tuner_oracle.params(lr=1e-2)
execution = tuner_oracle.execution()
device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if torch.cuda.is_available() else "cpu")
dist.init_process_group("nccl" if device.type == "cuda" else "gloo")

rows = np.loadtxt(execution.data or Path(__file__).parent / "../digits/digits.csv", delimiter=",", skiprows=1)
rows = torch.tensor(np.random.default_rng(0).permutation(rows), dtype=torch.float32, device=device)
(x, val_x), (y, val_y) = (rows[:, :-1] / 16).split(1408), rows[:, -1].long().split(1408)

torch.manual_seed(execution.seed)
model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10)).to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=params["lr"])


def save(folder: Path) -> None:
    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict()}, folder / "state.pt")


# Every node gets a copy of the checkpoint.
done = 0
if checkpoint := tuner_oracle.restore():
    state = torch.load(checkpoint.path / "state.pt", map_location=device)
    model.load_state_dict(state["model"])
    optimizer.load_state_dict(state["optimizer"])
    done = checkpoint.step

shared = nn.parallel.DistributedDataParallel(model)
for epoch in range(done + 1, (execution.max_steps or 10) + 1):
    # Every process draws the same batches, and takes its own share of each.
    torch.manual_seed(execution.seed * 1000 + epoch)
    for batch in torch.randperm(len(x)).split(64):
        share = batch[dist.get_rank() :: dist.get_world_size()]
        optimizer.zero_grad()
        nn.functional.cross_entropy(shared(x[share]), y[share]).backward()
        optimizer.step()
    with torch.no_grad():
        loss = nn.functional.cross_entropy(model(val_x), val_y)
    # It does nothing in any process but the first.
    tuner_oracle.report(step=epoch, val_loss=loss, save=save)
dist.destroy_process_group()
