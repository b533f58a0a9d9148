"""Tune a function, read and steer studies, and report from a script that Tuner Oracle runs.

What needs another library is in a module of that name, such as `tuner_oracle.optuna` or `tuner_oracle.keras`, so that
importing this package needs only the standard library.
"""

from ._assignment import Assignment
from ._client import Client, connect
from ._client import open as open
from ._environment import Checkpoint, Execution, execution, params, restore
from ._errors import NotFound, StudyFailed, TunerError
from ._hyperparameters import HyperParameters
from ._records import Advice, AttemptLog, ExecutionResult, Lead, Status, Step, Trial, Worker
from ._report import report
from ._space import Bool, Choice, Fixed, Float, Int
from ._stop import should_stop
from ._study import Study
from ._tune import tune

# Without `open`, which would hide the built-in one after `import *`.
__all__ = [
    "Advice",
    "Assignment",
    "AttemptLog",
    "Bool",
    "Checkpoint",
    "Choice",
    "Client",
    "Execution",
    "ExecutionResult",
    "Fixed",
    "Float",
    "HyperParameters",
    "Int",
    "Lead",
    "NotFound",
    "Status",
    "Step",
    "Study",
    "StudyFailed",
    "Trial",
    "TunerError",
    "Worker",
    "connect",
    "execution",
    "params",
    "report",
    "restore",
    "should_stop",
    "tune",
]
