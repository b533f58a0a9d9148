"""Tuning a function."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from . import _function, _programs
from ._client import Client, reach
from ._endpoint import PathLike
from ._errors import NotFound, StudyFailed, TunerError
from ._follow import follow
from ._function import modules, server, travel
from ._function.payload import Payload
from ._progress import Progress
from ._records import Status
from ._spec import study_file
from ._study import Study

# A pickle of code is for one version of Python, so the command names it.
_COMMAND = [f"python{sys.version_info.major}.{sys.version_info.minor}", "-m", _function.__name__]
_DATA_FILES = ("path", "labels", "test", "test_labels")
# The attribute by which a later call can tell that the function has changed.
_FINGERPRINT = "_function"


def tune(
    function: Callable[[dict[str, Any]], object],
    *,
    name: str,
    space: Mapping[str, Any] | None = None,
    objective: str | Mapping[str, Any] = "value",
    goal: str | None = None,
    workers: int | None = None,
    devices: str | None = None,
    dir: PathLike | None = None,
    oracle: str | Client | None = None,
    token: str | None = None,
    progress: bool = True,
    same_training: bool = False,
    **keys: Any,
) -> Study:
    """Searches for the parameters at which `function(params)` scores best, or goes on with the study of this name.

    The function calls `report`, or returns its score or a dict of metrics. Each execution has a process of its own.

    Args:
        space: The parameters, as `Float`, `Int`, `Choice`, `Bool` and `Fixed`, or as a study file has them.
        objective: The metric that ranks trials.
        goal: `minimize` or `maximize`.
        workers: How many executions train at once on this machine. By default one for each GPU, or else one.
        devices: As in `cuda:0,cuda:1`.
        dir: The folder that keeps the results. By default `TUNER_DIR`, or else `tuner-data`.
        oracle: An oracle's address, or a client. Its workers then train, and `workers` and `devices` do not apply.
        token: That oracle's token.
        progress: Whether to show each trial. Failures and warnings are always shown.
        same_training: Keeps the stored trials although `env` or the version of Python has changed.
        keys: Any other keys of a study file or of its `train`, such as `max_trials`, `objectives` or `patience`.

    Raises:
        StudyFailed: The study has halted, or it has no best trial.
    """
    _check_signature(function)
    if workers is not None and workers < 1:
        raise ValueError(f"expected 1 or more `workers`, found {workers}")
    if "TUNER_SLOT" in os.environ and os.environ.get("TUNER_STUDY", name) == name:
        mend = 'call it under `if __name__ == "__main__":`'
        raise RuntimeError(f"`tune` was called again within its own search, as its file was imported; {mend}")
    spec, choices = study_file(name, space, objective, goal, keys)
    payload = Payload(function, choices)
    train = spec["train"] = _train(spec.get("train", {}))
    spec["attributes"] = {**spec.get("attributes", {}), _FINGERPRINT: payload.fingerprint}
    client = reach(oracle, dir, token)
    study = Study(client.connection, name, choices)
    shown, before = Progress(study, progress), _status(study)
    if changed := [setting for module in payload.imports for setting in modules.changed_settings(module)]:
        names = ", ".join(f"`{setting}`" for setting in changed)
        shown.warn(
            f"the function imports your modules anew, and so will not see this process's {names}; set that in it"
        )

    with contextlib.ExitStack() as stack:
        env = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])}
        if client.folder and "code" not in train:
            # A file without a name is gone when this process is, however large the function's data.
            file = stack.enter_context(tempfile.TemporaryFile())
            payload.write(file, [str(Path(entry).absolute()) for entry in sys.path], modules.script())
            env[server.VARIABLE] = f"/proc/{os.getpid()}/fd/{file.fileno()}"
            train.setdefault("workdir", str(Path.cwd()))
        _apply(client, spec, None if server.VARIABLE in env else payload, shown, same_training)
        if before:
            _go_on(study, before, payload.fingerprint, shown)
        options = {"--study": name, "--slots": workers, "--devices": devices}
        status = follow(study, shown, functools.partial(_start_worker, client, options, env) if client.folder else None)

    if status.state == "halted":
        # Each traceback has been shown.
        reason = (status.reason or "").partition(". Its last output:")[0]
        raise StudyFailed(f"`{name}` has halted: {reason}", "failed_precondition")
    if not status.best:
        raise StudyFailed(status.why_no_best(), "failed_precondition")
    return study


def _check_signature(function: Callable[..., object]) -> None:
    try:
        inspect.signature(function).bind({})
    except ValueError:
        pass
    except TypeError as error:
        raise TypeError(f"expected a function of one dict, as in `def train(params):`, but {error}") from None


def _status(study: Study) -> Status | None:
    try:
        return study.status()
    except NotFound:
        return None


def _train(own: dict[str, Any]) -> dict[str, Any]:
    """The `train` of a function, with absolute paths."""
    if taken := own.keys() & {"command", "model", "forks"}:
        raise TypeError(f"`train.{taken.pop()}` does not go with a function")
    train = {**own, "command": _COMMAND, "append_params": False, "forks": True}
    for section, paths in [("code", ("path", "link")), ("data", _DATA_FILES)]:
        if isinstance(train.get(section), str):
            train[section] = {"path": train[section]}
        if section in train:
            train[section] = {key: _absolute(value) if key in paths else value for key, value in train[section].items()}
    if "workdir" in train:
        train["workdir"] = _absolute(train["workdir"])
    return train


def _absolute(paths: Any) -> Any:
    return list(map(_absolute, paths)) if isinstance(paths, list) else str(Path(paths).expanduser().resolve())


def _apply(client: Client, spec: dict[str, Any], travelling: Payload | None, progress: Progress, is_same: bool) -> None:
    """`tuner create` checks the study, and sends its code and data."""
    with tempfile.TemporaryDirectory() as folder:
        file, token_file = Path(folder, "study.json"), Path(folder, "token")
        function = {"--function": travelling and travel.pack(travelling, spec["train"], Path(folder))}
        file.write_text(json.dumps(spec), encoding="utf-8")
        endpoint = client.connection.locate()
        token_file.write_text(endpoint.token or "", encoding="utf-8")
        place = {"--oracle": endpoint.url, "--token-file": endpoint.token and token_file, "--tls-ca": endpoint.tls_ca}
        options = _words(function) + _words({"--dir": client.folder} if client.folder else place)
        done = _programs.run("tuner", "create", file, *options, *["--same-training"] * is_same)
    # The user has never seen that file.
    said = re.sub(rf"{re.escape(str(file))}: (line \d+: )?", "", done.stderr).replace(
        "--same-training", "same_training=True"
    )
    notes, _, error = f"\n{said}".partition("\nerror: ")
    for line in notes.splitlines():
        if line.startswith("warning: "):
            progress.warn(line.removeprefix("warning: "))
    if done.returncode:
        raise TunerError((error or notes).strip(), "invalid_argument" if done.returncode == 2 else "unknown")


def _go_on(study: Study, before: Status, fingerprint: str, progress: Progress) -> None:
    if before.state == "paused":
        study.resume()
    if before.failed and not before.completed:
        # Nothing has worked yet, so the function was to blame and not these points.
        study.retry()
    elif before.completed and before.spec.get("attributes", {}).get(_FINGERPRINT, fingerprint) != fingerprint:
        progress.warn(
            f"the function has changed since `{study.name}` last ran, and the earlier trials keep their scores. To "
            "start over, give it another name"
        )


def _start_worker(client: Client, options: Mapping[str, object], env: Mapping[str, str]) -> _programs.Owned:
    endpoint, folder = client.connection.locate(), Path(str(client.folder))
    place = {
        "--oracle": endpoint.url,
        "--dir": folder / "worker",
        "--token-file": endpoint.token and folder / "oracle.token",
    }
    return _programs.Owned("tuner-worker", "--allow-commands", *_words({**place, **options}), env=env)


def _words(options: Mapping[str, object]) -> list[str]:
    return [f"{option}={value}" for option, value in options.items() if value is not None]
