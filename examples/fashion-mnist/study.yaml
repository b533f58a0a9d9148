# Tunes the built-in CNN to tell ten kinds of clothing apart. docs/models.md lists its settings and metrics.

name: fashion-mnist
objective: {metric: val_accuracy, goal: maximize}

max_trials: 6
sampler: random                 # so few trials leave a learning sampler little to learn from

space:
  lr:       {type: float, min: 1e-3, max: 1e-2, log: true}
  lr_decay: {type: float, min: 0.6, max: 0.9, step: 0.1}    # multiplies `lr` after each epoch
  dropout:  {type: float, min: 0.1, max: 0.4, step: 0.1}
  units:    {type: choice, values: [64, 128]}
  convolutions: 2
  channels: 16                  # of the first convolution; the second has twice as many

points:
  - {lr: 0.003, lr_decay: 0.7, dropout: 0.2, units: 128}

train:
  model: cnn
  data:
    path: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
    # Measured once for each execution, with its best epoch's weights. It never decides anything.
    test: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
    test_labels: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
    validation: 0.1
  max_steps: 8
  patience: 2                   # stop after two epochs without a better `val_accuracy`
