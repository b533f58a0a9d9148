"""Optuna's interface on an oracle: replace `optuna.create_study` with this `create_study`, and keep the rest."""

from ._study import Study, create_study, load_study

__all__ = ["Study", "create_study", "load_study"]
