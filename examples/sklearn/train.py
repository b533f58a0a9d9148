"""An SVM on handwritten digits, one cross-validation fold an execution. By itself it runs the first of five."""

import joblib
from sklearn.datasets import load_digits
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

import tuner_oracle

execution = tuner_oracle.execution()
x, y = load_digits(return_X_y=True)
# Not the execution's seed: the folds must come from one shuffle, or they would overlap.
folds = StratifiedKFold(execution.count if execution.count > 1 else 5, shuffle=True, random_state=0)
train, held_out = list(folds.split(x, y))[execution.number - 1]

model = SVC(**tuner_oracle.params(C=1.0, kernel="rbf")).fit(x[train], y[train])
accuracy = model.score(x[held_out], y[held_out])
print(f"fold {execution.number}: accuracy {accuracy:.4f}")
tuner_oracle.report(val_accuracy=accuracy, save=lambda folder: joblib.dump(model, folder / "model.joblib"))
