"""The model `text` beside Transformers: what it exports loads there, and gives the same outputs."""

import csv
import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["The camera is very good.", "bad, bad battery", 'Ünknown "phones" 🙂', "it works " * 40, "NA"]

APPLY = """
    import json, sys
    from transformers import AutoModelForSequenceClassification, pipeline

    answers = {}
    for folder in sys.argv[2:]:
        model, report = AutoModelForSequenceClassification.from_pretrained(folder, output_loading_info=True)
        assert not any(report.values()), report
        answers[folder] = pipeline("text-classification", model=folder)(json.loads(sys.argv[1]), truncation=True)
    print(json.dumps(answers))
"""


def fine_tune(cluster, name, pretrained, target, space):
    """Gives what `tuner predict` makes of the texts."""
    study = cluster.study(
        name=name,
        objective={"metric": "val_loss", "goal": "minimize"},
        max_trials=1,
        space={"max_length": 12, **space},
        train={
            "model": "text",
            "pretrained": str(pretrained),
            "data": {"path": "data.csv", "text": "sentence", "target": target},
            "max_steps": 2,
        },
    )
    cluster.run("tuner", "run", study, env={"XDG_CACHE_HOME": str(cluster.folder / "cache")})
    cluster.run("tuner", "model", name, "--out", name)
    return json.loads(cluster.run("tuner", "predict", name, "new.csv", "--json"))


def test_exported_models_give_the_same_outputs_in_transformers(cluster):
    with (ROOT / "examples/reviews/reviews.csv").open(encoding="utf-8", newline="") as file:
        rows = [(text, float(rating)) for text, rating in list(csv.reader(file))[1:61]]
    tables = {
        "data.csv": [("sentence", "stars", "mood")]
        + [(text, 3 + rating, "glad" if rating > 0 else "sad" if rating < -1 else "calm") for text, rating in rows],
        "new.csv": [("sentence",), *((text,) for text in TEXTS)],
    }
    for name, table in tables.items():
        with (cluster.folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(table)

    tiny = ROOT / "tuner-train/reference"
    cases = {
        "bert": (tiny / "bert", "stars", {"lr": 0.01}),
        "distilbert": (tiny / "distilbert", "mood", {"lr": 0.01, "lora_rank": 2}),
        "roberta": (tiny / "roberta", "mood", {"lr": 0.01, "frozen_layers": 1}),
        "minilm": (MINILM, "mood", {"lr": 0.0002}),
    }
    ours = {name: fine_tune(cluster, name, *case) for name, case in cases.items()}
    theirs = json.loads(cluster.run("python", cluster.script("apply.py", APPLY), json.dumps(TEXTS), *cases))
    for name, (_, target, _) in cases.items():
        number = "prediction" if target == "stars" else "probability"
        assert [row[number] for row in ours[name]] == pytest.approx([row["score"] for row in theirs[name]], abs=1e-5)
        labels = [row["prediction"] if target == "mood" else target for row in ours[name]]
        assert labels == [row["label"] for row in theirs[name]]
