# Tunes the built-in MLP to read handwritten digits. docs/models.md lists its settings and metrics.

name: digits                    # running a study of this name again goes on where it stopped
objective: {metric: val_accuracy, goal: maximize}

max_trials: 30                  # raise it later, and only the extra trials run
executions_per_trial: 3         # each with its own seed; a trial's score is their mean
seed: 0                         # decides the points, the executions' seeds and the validation split

space:
  # With `log`, each power of ten is tried as often as any other.
  lr:         {type: float, min: 1e-3, max: 1e-1, log: true}
  layers:     {type: int, min: 1, max: 2}
  units:      {type: choice, values: [64, 128, 256]}
  # With `step`, only 0, 0.1, ... 0.5 are tried.
  dropout:    {type: float, min: 0, max: 0.5, step: 0.1}
  optimizer:  {type: choice, values: [adamw, sgd]}
  # With `when`, the parameter exists only in some trials.
  momentum:   {type: float, min: 0.5, max: 0.95, when: {optimizer: [sgd]}}
  # A plain value is fixed. A setting that is left out keeps its default.
  batch_size: 64

points:                         # tried first; the sampler fills in what a point leaves out
  - {lr: 0.003, layers: 1, units: 128, dropout: 0.2, optimizer: adamw}

train:
  model: mlp
  data: {path: digits.csv, target: label}   # relative to this file; a fifth is held out for validation
  max_steps: 20                 # epochs; an execution is scored at its best one
