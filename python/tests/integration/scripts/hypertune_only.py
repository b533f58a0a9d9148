"""A script for AI Platform or Vertex, which knows nothing of the tuner."""

import argparse

import hypertune

parser = argparse.ArgumentParser()
parser.add_argument("--peak", type=int)
peak = parser.parse_args().peak

tuner = hypertune.HyperTune()
for step in range(1, 11):
    tuner.report_hyperparameter_tuning_metric("val/accuracy", peak / 10 - abs(step - peak) / 100, global_step=step)
    tuner.report_hyperparameter_tuning_metric("loss", 1 / step, global_step=step)
