# Needs `pip install ./python torch numpy`. See docs/nodes.md.

name: torchrun-digits
objective: {metric: val_loss, goal: minimize}
max_trials: 4

space:
  lr: {type: float, min: 1e-3, max: 1e-1, log: true}

train:
  command: [torchrun, train.py]
  nodes: 2
  code: .                              # these two reach every node through the oracle
  data: {path: ../digits/digits.csv}
  max_steps: 10
