"""Parameters, metrics and checkpoints for a script that Tuner Oracle runs. Outside the tuner, defaults apply.

The Keras callback is in `tuner_oracle.keras`, so that importing this package needs only the standard library.
"""

from ._environment import Checkpoint, Execution, execution, params, restore
from ._hyperparameters import HyperParameters
from ._report import report
from ._stop import should_stop

__all__ = ["Checkpoint", "Execution", "HyperParameters", "execution", "params", "report", "restore", "should_stop"]
