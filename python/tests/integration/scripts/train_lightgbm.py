"""An ordinary LightGBM script."""

import argparse
import json
from pathlib import Path

import lightgbm
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.3)
parser.add_argument("--rounds", type=int, default=30)
parser.add_argument("--rows", type=int, default=600)
parser.add_argument("--patience", type=int, default=4)
parser.add_argument("--period", type=int, default=1, help="rounds between lines; 0, as by default in LightGBM, is none")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()

x, y = make_classification(args.rows, n_informative=8, flip_y=0.2, random_state=0)
x_train, x_valid, y_train, y_valid = train_test_split(x, y, random_state=0)

model = lightgbm.LGBMClassifier(learning_rate=args.lr, n_estimators=args.rounds, n_jobs=1)
history = {}
model.fit(
    x_train,
    y_train,
    eval_X=(x_train, x_valid),
    eval_y=(y_train, y_valid),
    eval_metric="auc",
    callbacks=[
        lightgbm.log_evaluation(args.period),
        lightgbm.early_stopping(args.patience),
        lightgbm.record_evaluation(history),
    ],
)

args.out.mkdir(parents=True, exist_ok=True)
(args.out / "history.json").write_text(json.dumps(history))
