# Needs `pip install ./python torch numpy`. See docs/python.md.

name: pytorch-digits
objective: {metric: val_loss, goal: minimize}
max_trials: 6
executions_per_trial: 2

space:
  lr:      {type: float, min: 1e-3, max: 1e-1, log: true}
  units:   {type: choice, values: [32, 64, 128]}
  dropout: {type: float, min: 0, max: 0.5, step: 0.1}

train:
  command: [python, train.py]
  data: {path: ../digits/digits.csv}   # reaches every worker through the oracle
  max_steps: 30
  patience: 5
