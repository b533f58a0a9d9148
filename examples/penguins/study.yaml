# Predicts a penguin's mass from a table with text columns and missing cells.

name: penguins
objective: {metric: val_rmse, goal: minimize}   # in grams, like the target

max_trials: 20
executions_per_trial: 3

space:
  lr:           {type: float, min: 1e-3, max: 1e-1, log: true}
  weight_decay: {type: float, min: 1e-4, max: 1, log: true}
  layers:       {type: int, min: 0, max: 2}     # 0 is a linear model
  # A linear model has no hidden units to size or to activate.
  units:        {type: choice, values: [16, 64], when: {layers: [1, 2]}}
  activation:   {type: choice, values: [relu, tanh], when: {layers: [1, 2]}}
  batch_size:   32

train:
  model: mlp
  data:
    path: penguins.csv
    target: body_mass_g         # many distinct numbers, so this is regression
    ignore: [year]              # every other column is an input
  max_steps: 40
