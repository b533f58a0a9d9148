"""An ordinary XGBoost script, in each of the library's three interfaces."""

import argparse
import json
from pathlib import Path

import xgboost
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.5)
parser.add_argument("--rounds", type=int, default=12)
parser.add_argument("--rows", type=int, default=600)
parser.add_argument("--interface", choices=["sklearn", "train", "cv"], default="sklearn")
parser.add_argument("--out", type=Path, default=Path("out"))
args = parser.parse_args()

x, y = make_classification(args.rows, n_informative=8, flip_y=0.2, random_state=0)
x_train, x_valid, y_train, y_valid = train_test_split(x, y, random_state=0)
params = {"objective": "binary:logistic", "learning_rate": args.lr, "eval_metric": ["auc", "logloss"], "n_jobs": 1}

if args.interface == "sklearn":
    model = xgboost.XGBClassifier(n_estimators=args.rounds, **params)
    history = model.fit(x_train, y_train, eval_set=[(x_train, y_train), (x_valid, y_valid)]).evals_result()
elif args.interface == "train":
    train, valid, history = xgboost.DMatrix(x_train, y_train), xgboost.DMatrix(x_valid, y_valid), {}
    xgboost.train(params, train, args.rounds, evals=[(train, "train"), (valid, "eval")], evals_result=history)
else:
    history = xgboost.cv(params, xgboost.DMatrix(x, y), args.rounds, verbose_eval=True, as_pandas=False)

args.out.mkdir(parents=True, exist_ok=True)
(args.out / "history.json").write_text(json.dumps(history))
