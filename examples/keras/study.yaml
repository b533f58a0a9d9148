# Needs `pip install ./python tensorflow`. See docs/python.md.

name: keras-digits
objective: {metric: val_accuracy, goal: maximize}
max_trials: 4
executions_per_trial: 2

# Printed by `python -m tuner_oracle space train.py:build_model`.
space:
  layers: {type: int, min: 1, max: 2}
  units_0: {type: choice, values: [32, 64, 128, 256]}
  dropout: {type: bool}
  lr: {type: float, min: 0.001, max: 0.03, log: true, default: 0.003}
  units_1: {type: choice, values: [32, 64, 128, 256], when: {layers: [2]}}
  rate: {type: float, min: 0.1, max: 0.5, step: 0.1, when: {dropout: [true]}}

train:
  command: [python, train.py]
  data: {path: ../digits/digits.csv}   # reaches every worker through the oracle
  max_steps: 20
  patience: 3
