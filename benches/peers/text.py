"""The seconds of each epoch of fine-tuning in PyTorch, with the tuner's default settings and fused AdamW.

Each batch is padded only to its own longest text, as Transformers' `Trainer` does by default.
"""

import csv
import json
import sys
import time
from pathlib import Path

import torch
import transformers

BATCH = 16


def main(name: str, table: Path, max_length: int, epochs: int, threads: int) -> None:
    torch.set_num_threads(threads)
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    texts = tokenizer([row["sentence"] for row in rows], truncation=True, max_length=max_length).input_ids
    targets = torch.tensor([float(row["sentiment"]) for row in rows])
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name, num_labels=1).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5, weight_decay=0.01, fused=True)
    seconds = []
    for _ in range(epochs):
        start = time.perf_counter()
        for batch in torch.randperm(len(texts)).split(BATCH):
            inputs = tokenizer.pad({"input_ids": [texts[row] for row in batch]}, return_tensors="pt")
            optimizer.zero_grad()
            model(**inputs, labels=targets[batch]).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
        seconds.append(time.perf_counter() - start)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), *map(int, sys.argv[3:]))
