# Fine-tunes MiniLM to rate how favourable a sentence from a product review is.

name: reviews
objective: {metric: val_rmse, goal: minimize}   # on a scale from -4 to 4

max_trials: 10

space:
  lr:            {type: float, min: 3e-5, max: 1e-3, log: true}
  batch_size:    {type: choice, values: [16, 32]}
  frozen_layers: {type: int, min: 0, max: 3}    # of six
  warmup:        {type: float, min: 0, max: 0.3}
  max_length:    64

train:
  model: text
  pretrained: sentence-transformers/all-MiniLM-L6-v2   # or a folder
  data:
    path: reviews.csv
    test: held-out.csv
    text: sentence
    target: sentiment
    limit: 1500                 # so that two cores are enough; take it out to train on all
  max_steps: 2
