"""The seconds of each epoch in PyTorch, on one thread: 10,000 images, batches of 64, fused AdamW."""

import gzip
import json
import sys
import time
from pathlib import Path

import torch
from torch import nn

ROWS = 10_000
BATCH = 64


def read(path: Path, header: int, item: int) -> torch.Tensor:
    with gzip.open(path) as file:
        return torch.frombuffer(bytearray(file.read(header + ROWS * item)[header:]), dtype=torch.uint8)


def network(model: str) -> nn.Module:
    if model == "mlp":
        return nn.Sequential(nn.Flatten(), nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10))
    blocks = [(nn.Conv2d(a, b, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)) for a, b in [(1, 16), (16, 32)]]
    return nn.Sequential(*blocks[0], *blocks[1], nn.Flatten(), nn.Linear(32 * 7 * 7, 10))


def main(model: str, folder: Path, epochs: int) -> None:
    torch.set_num_threads(1)
    images = read(folder / "train-images-idx3-ubyte.gz", 16, 784).reshape(ROWS, 1, 28, 28).float()
    images = (images - images.mean()) / images.std()
    labels = read(folder / "train-labels-idx1-ubyte.gz", 8, 1).long()
    net = network(model)
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0, fused=True)
    seconds = []
    for _ in range(epochs):
        start = time.perf_counter()
        for batch in torch.randperm(ROWS).split(BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(net(images[batch]), labels[batch]).backward()
            optimizer.step()
        seconds.append(time.perf_counter() - start)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
