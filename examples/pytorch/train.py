"""A PyTorch loop on handwritten digits that resumes on any worker. It also runs by itself, with the defaults."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

import tuner_oracle

params = tuner_oracle.params(lr=3e-3, units=64, dropout=0.1)
execution = tuner_oracle.execution()
device = execution.device or "cpu"

rows = np.loadtxt(execution.data or Path(__file__).parent / "../digits/digits.csv", delimiter=",", skiprows=1)
# Every execution gets the same split.
rows = torch.tensor(np.random.default_rng(0).permutation(rows), dtype=torch.float32, device=device)
(x, val_x), (y, val_y) = (rows[:, :-1] / 16).split(1400), rows[:, -1].long().split(1400)

torch.manual_seed(execution.seed)
units = params["units"]
model = nn.Sequential(nn.Linear(64, units), nn.ReLU(), nn.Dropout(params["dropout"]), nn.Linear(units, 10)).to(device)
optimizer = torch.optim.AdamW(model.parameters(), lr=params["lr"])


def save(folder: Path) -> None:
    torch.save({"model": model.state_dict(), "optimizer": optimizer.state_dict()}, folder / "state.pt")


done = 0
if checkpoint := tuner_oracle.restore():
    state = torch.load(checkpoint.path / "state.pt", map_location=device)
    model.load_state_dict(state["model"])
    optimizer.load_state_dict(state["optimizer"])
    done = checkpoint.step

for epoch in range(done + 1, (execution.max_steps or 10) + 1):
    # Seeded by epoch, a resumed run draws the same batches and dropout masks as an unbroken one.
    torch.manual_seed(execution.seed * 1000 + epoch)
    model.train()
    for batch in torch.randperm(len(x)).split(64):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x[batch]), y[batch]).backward()
        optimizer.step()
    model.eval()
    with torch.no_grad():
        logits = model(val_x)
    loss, accuracy = nn.functional.cross_entropy(logits, val_y), (logits.argmax(1) == val_y).float().mean()
    print(f"epoch {epoch}: validation loss {loss:.4f}, accuracy {accuracy:.4f}")
    tuner_oracle.report(step=epoch, val_loss=loss, val_accuracy=accuracy, save=save)
