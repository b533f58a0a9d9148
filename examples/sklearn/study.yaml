# Needs `pip install ./python scikit-learn`. See docs/python.md.

name: sklearn-digits
objective: {metric: val_accuracy, goal: maximize}
max_trials: 4
executions_per_trial: 5   # the folds: a trial's score is their mean, and a crash costs one at most

space:
  C:      {type: float, min: 0.1, max: 100, log: true}
  kernel: {type: choice, values: [rbf, poly]}
  gamma:  {type: float, min: 1e-4, max: 1e-2, log: true, when: {kernel: [rbf]}}
  degree: {type: int, min: 2, max: 4, when: {kernel: [poly]}}

train:
  command: [python, train.py]
