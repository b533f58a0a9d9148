# Tunes ComplEx on the UMLS graph. README.md says how to fetch it.

name: umls
objective: {metric: val_mrr, goal: maximize}
max_trials: 12
sampler: random                 # so few trials leave a learning sampler little to learn from

space:
  dimensions: {type: choice, values: [200, 400]}
  lr:         {type: float, min: 0.07, max: 0.3, log: true}
  n3:         {type: float, min: 0.001, max: 0.01, log: true}
  batch_size: {type: choice, values: [256, 512]}

train:
  model: complex
  data: {path: data}            # a folder, which reaches other nodes through the oracle
  max_steps: 60                 # epochs
  patience: 8                   # the test triples are ranked once, with the best epoch's weights
