"""Works out with PyTorch what the tests of the model `text` compare it with.

    write.py               makes the tiny encoders in this folder anew, with random weights
    write.py MODEL FOLDER  does the same for a real model, on the texts of the example

Beside each model go `cases.json`, with the batches and losses of 20 updates, and for each case the first values of its
new tensors and every gradient of its first batch. Those are named and laid out as the tuner has them.
"""

from __future__ import annotations

import csv
import json
import random
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import ByteLevelBPETokenizer
from torch import Tensor, nn
from torch.nn.utils import parametrize

HERE = Path(__file__).parent
UPDATES, CLASSES = 20, 3
PHRASE = 'the it is a not very good bad camera phone player sound battery total and but works broke , . ; "'
WORDS = PHRASE.split()
SHARED = {"dropout": 0, "warmup": 0.1, "weight_decay": 0.1, "max_grad_norm": 1}
CASES = {
    "whole": ("classification", {"lr": 5e-5, "schedule": "linear"}),
    "frozen": ("regression", {"lr": 1e-4, "schedule": "cosine", "frozen_layers": 1}),
    "lora": ("classification", {"lr": 5e-4, "schedule": "constant", "lora_rank": 4, "lora_alpha": 8}),
}


class Lora(nn.Module):
    def __init__(self, width: int, rank: int, alpha: float) -> None:
        super().__init__()
        # Unlike in real training, `up` does not start at zero, where `down` would have no gradient to check.
        self.lora_down = nn.Parameter(torch.randn(width, rank) / width**0.5)
        self.lora_up = nn.Parameter(torch.randn(rank, width) / 50)
        self.scale = alpha / rank

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.scale * (self.lora_down @ self.lora_up).T


def adapt(model: Any, settings: dict[str, Any]) -> dict[str, nn.Parameter]:
    """Freezes what the settings freeze, and gives what is trained."""
    frozen, rank = settings.get("frozen_layers", 0), settings.get("lora_rank", 0)
    for name, parameter in model.named_parameters():
        if ".embeddings." in name:
            parameter.requires_grad = not (frozen or rank)
        elif ".layer." in name:
            parameter.requires_grad = not rank and int(name.split(".")[3]) >= frozen
    for name, module in list(model.named_modules()):
        if rank and name.endswith(("query", "value", "q_lin", "v_lin")):
            parametrize.register_parametrization(
                module, "weight", Lora(module.in_features, rank, settings["lora_alpha"])
            )
    trained = model.named_parameters()
    return {name.replace("parametrizations.weight.0.", ""): it for name, it in trained if it.requires_grad}


def as_in_tuner(name: str, tensor: Tensor, words: list[int]) -> Tensor:
    if "word_embeddings" in name:
        tensor = tensor[words]
    elif tensor.ndim == 2 and "embeddings" not in name and "lora" not in name:
        tensor = tensor.T
    return tensor.detach().clone(memory_format=torch.contiguous_format)


def write_case(folder: Path, case: str, texts: list[str], own: dict[str, Any]) -> dict[str, Any]:
    torch.manual_seed(0)
    (task, settings), draw = CASES[case], random.Random(0)
    settings = {**SHARED, **settings, **own}
    outputs = CLASSES if task == "classification" else 1
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, num_labels=outputs).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    options = {"truncation": True, "max_length": settings["max_length"]}
    words = sorted({token for text in tokenizer(texts, **options).input_ids for token in text})
    targets = torch.tensor([len(text) % CLASSES if outputs > 1 else draw.gauss(0, 1) for text in texts])
    batches = [draw.sample(range(len(texts)), settings["batch_size"]) for _ in range(UPDATES)]

    trained = adapt(model, settings)
    new = [name for name in trained if "classifier" in name or "pooler" in name or "lora" in name]
    saved = {f"start/{name}": as_in_tuner(name, trained[name], words) for name in new}
    groups = [
        {"params": [it for it in trained.values() if it.ndim > 1], "weight_decay": settings["weight_decay"]},
        {"params": [it for it in trained.values() if it.ndim == 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=settings["lr"])
    kind = settings["schedule"].replace("constant", "constant_with_warmup")
    schedule = transformers.get_scheduler(kind, optimizer, round(settings["warmup"] * UPDATES), UPDATES)
    losses: list[float] = []
    for batch in batches:
        inputs = tokenizer([texts[row] for row in batch], padding=True, return_tensors="pt", **options)
        loss = model(inputs.input_ids, attention_mask=inputs.attention_mask, labels=targets[batch]).loss
        optimizer.zero_grad()
        loss.backward()
        if not losses:
            saved |= {f"gradient/{name}": as_in_tuner(name, it.grad, words) for name, it in trained.items()}
        nn.utils.clip_grad_norm_(trained.values(), settings["max_grad_norm"])
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
    save_file(saved, folder / f"{case}.safetensors")
    data = {"texts": texts, "targets": targets.tolist(), "batches": batches, "losses": losses}
    return {"name": case, "task": task, "settings": settings, **data}


def write_cases(folder: Path, texts: list[str], own: dict[str, Any]) -> None:
    (folder / "cases.json").write_text(json.dumps([write_case(folder, case, texts, own) for case in CASES]) + "\n")


def tiny_models(texts: list[str]) -> dict[str, tuple[Any, Any]]:
    """BERT is saved bare, and the others under a head that is of no use here."""
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, "##s"]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    pairs = ByteLevelBPETokenizer()
    pairs.train_from_iterator(
        texts, 400, show_progress=False, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    )
    with tempfile.TemporaryDirectory() as folder:
        pairs.save_model(folder)
        of_pairs = transformers.RobertaTokenizer.from_pretrained(folder)
    shared = {"max_position_embeddings": 24, "vocab_size": len(pieces)}
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 20, **shared}
    distilled = transformers.DistilBertConfig(dim=16, n_layers=2, n_heads=2, hidden_dim=20, **shared)
    roberta = transformers.RobertaConfig(
        **{**sizes, "vocab_size": len(of_pairs)}, type_vocab_size=1, layer_norm_eps=1e-5
    )
    return {
        "bert": (transformers.BertModel(transformers.BertConfig(**sizes)), transformers.BertTokenizer(vocabulary)),
        "distilbert": (transformers.DistilBertForMaskedLM(distilled), transformers.DistilBertTokenizer(vocabulary)),
        "roberta": (transformers.RobertaForMaskedLM(roberta), of_pairs),
    }


def write_tiny() -> None:
    draw = random.Random(0)
    texts = [" ".join(draw.choices([*WORDS, "Phones", "ünknown"], k=draw.randint(0, 16))) for _ in range(24)]
    for family, (model, tokenizer) in tiny_models(texts).items():
        torch.manual_seed(0)
        # As they start, the biases and norms would hide mistakes in their use.
        for parameter in model.parameters():
            parameter.data += torch.randn_like(parameter) * 0.2
        model.save_pretrained(HERE / family)
        tokenizer.save_pretrained(HERE / family)
        write_cases(HERE / family, texts, {"lr": 0.01, "batch_size": 5, "max_length": 14})


def write_real(name: str, folder: Path) -> None:
    transformers.AutoModel.from_pretrained(name).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    with (HERE / "../../examples/reviews/reviews.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["sentence"] for row in csv.DictReader(file)][:320]
    write_cases(folder, texts, {"batch_size": 16, "max_length": 64})


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if len(sys.argv) == 1:
        write_tiny()
    else:
        write_real(sys.argv[1], Path(sys.argv[2]))
