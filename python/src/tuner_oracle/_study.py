"""One study on an oracle."""

from __future__ import annotations

import concurrent.futures
import dataclasses
import itertools
import json
import socket
import threading
import time
import urllib.parse
import uuid
import warnings
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsFloat

from . import _model, _records, _tables, _wire, _worker_ids
from ._assignment import Assignment
from ._connection import Connection, Message
from ._endpoint import PathLike
from ._errors import NotFound, StudyFailed
from ._labels import Labels, originals
from ._records import Advice, AttemptLog, Status, Step, Trial, TrialState, Worker
from ._space import read_space
from ._spec import labelled, read_objectives

if TYPE_CHECKING:
    import pandas

_PAGE_SIZE = 1000
_WAIT_SECONDS = 5
_POLL_SECONDS = 0.1


class Study:
    """A study on an oracle, which every method asks anew. Trials and executions count from 1."""

    def __init__(self, connection: Connection, name: str, choices: Mapping[str, Labels] | None = None) -> None:
        self.name = name
        self._connection, self._choices = connection, choices or {}
        self._spec: dict[str, Any] = {}
        self._leases: weakref.WeakKeyDictionary[Assignment, int] = weakref.WeakKeyDictionary()
        """The thread that asked for each."""
        self._has_asked = False

    def __repr__(self) -> str:
        return f"Study({self.name!r})"

    @property
    def url(self) -> str:
        """Its page in the dashboard."""
        return f"{self._connection.locate().url}/studies/{urllib.parse.quote(self.name, safe='')}"

    def status(self) -> Status:
        return self._read_status(self.call("GetStudy"))

    def best(self) -> Trial:
        """The best trial, by the first objective if there are several. Raises `NotFound` while there is none."""
        status = self.status()
        if not status.best:
            raise NotFound(status.why_no_best(), "not_found")
        return status.best

    def front(self) -> list[Trial]:
        """The feasible trials that no other is as good as in every objective, best first by the first."""
        return [self._read_trial(trial) for trial in self.call("GetBestTrials", front=True).get("trials", ())]

    def advice(self) -> Advice:
        """Whether the best trial is really ahead of the next, and which ranges it presses against."""
        return _records.read_advice(self.call("GetAdvice"), self.status().spec["space"])

    def lineage(self, trial: int = 0) -> list[Trial]:
        """Under `pbt`, the best trial or another after its ancestors. Each one's values held from its `parent` on."""
        return [self._read_trial(each) for each in self.call("GetLineage", trial=int(trial))["trials"]]

    def trial(self, number: int) -> Trial:
        return self._read_trial(self.call("GetTrial", number=int(number))["trial"])

    def trials(
        self,
        *,
        state: TrialState | Iterable[TrialState] = (),
        where: str = "",
        order_by: str = "",
        skip: int = 0,
        limit: int | None = None,
    ) -> list[Trial]:
        """Its trials, as in `trials(state="completed", where="lr<0.01", order_by="best", limit=5)`."""
        states = [f"TRIAL_STATE_{name.upper()}" for name in ([state] if isinstance(state, str) else state)]
        size = min(limit or _PAGE_SIZE, _PAGE_SIZE)
        pages = self._pages("ListTrials", states=states, filter=where, orderBy=order_by, skip=skip, pageSize=size)
        messages = (trial for page in pages for trial in page.get("trials", ()))
        return [self._read_trial(message) for message in itertools.islice(messages, limit)]

    def dataframe(self) -> pandas.DataFrame:
        """A row for each trial: `trial`, `state`, `score`, `stddev`, its parameters, and its metrics."""
        return _tables.of_trials(self._pages("ListTrialColumns"), self.status().spec["space"])

    def steps(self, trial: int = 0, execution: int = 0, *, first_trial: int = 0) -> list[Step]:
        """The steps of an execution, a trial, or all trials."""
        start, found = {"trial": first_trial}, []
        while start:
            page = self.call(
                "ListSteps", trial=int(trial), execution=int(execution), start=start if start["trial"] else None
            )
            found += [_records.read_step(step) for step in page.get("steps", ())]
            start = page.get("next", {})
        return found

    def curves(self, trial: int = 0, execution: int = 0) -> pandas.DataFrame:
        """A row for each of the `steps`: `trial`, `execution`, `step`, and its metrics."""
        return _tables.of_steps(self.steps(trial, execution))

    def logs(self, trial: int, execution: int = 0) -> list[AttemptLog]:
        """The attempts at a trial, or at one of its executions."""
        pages = self._pages("GetLogs", trial=int(trial), execution=int(execution))
        return [_records.read_log(log) for page in pages for log in page.get("attempts", ())]

    def model(self, out: PathLike, *, trial: int = 0, execution: int = 0) -> Path:
        """Writes the best model, or that of a trial or an execution, into a new or empty folder."""
        found = self.call("GetModel", trial=int(trial), execution=int(execution))
        _model.download(self._connection, found["model"]["artifact"]["sha256"], Path(out))
        return Path(out)

    def workers(self) -> list[Worker]:
        return [_records.read_worker(worker) for worker in self.call("ListWorkers").get("workers", ())]

    def watch(self) -> Iterator[tuple[Status, list[Trial]]]:
        """Its status now, and then at each change, with the trials that have changed. It goes on until you leave."""
        changed: list[Trial] = []
        for update in self._connection.stream("WatchStudy", {"study": self.name, "changesOnly": True}):
            changed += map(self._read_trial, update.get("trials", ()))
            if not update.get("more"):
                yield self._read_status(update), changed
                changed = []

    def wait(self, timeout: float | None = None) -> Status:
        """Returns when it has finished or halted. Raises `TimeoutError` after `timeout` seconds."""
        start = time.monotonic()
        while not (status := self.status()).has_ended:
            if timeout is not None and time.monotonic() - start > timeout:
                raise TimeoutError(f"`{self.name}` is still {status.state} after {timeout} s")
            time.sleep(_POLL_SECONDS)
        return status

    def pause(self) -> Status:
        """Lets running executions finish, and begins no others."""
        return self._read_status(self.call("PauseStudy"))

    def resume(self) -> Status:
        """Lets a paused or halted study go on."""
        return self._read_status(self.call("ResumeStudy"))

    def retry(self, *trials: int) -> Status:
        """Reopens these failed trials, or all of them."""
        return self._read_status(self.call("RetryTrials", trials=[int(trial) for trial in trials]))

    def add(self, params: Mapping[str, Any] | None = None, /, **named: Any) -> Status:
        """Makes a point the next new trial. It may leave parameters out. One that was tried gives a warning."""
        answer = self._add({**(params or {}), **named}, again=False)
        if tried := answer.get("triedBy", [0])[0]:
            mend = "`add_again` trains its point with fresh seeds"
            warnings.warn(f"trial {tried} has these values, so nothing is added; {mend}", stacklevel=2)
        return self._read_status(answer)

    def add_again(self, params: Mapping[str, Any] | None = None, /, **named: Any) -> Status:
        """As `add`, but a point that was tried is trained again with fresh seeds, even beyond the budget."""
        return self._read_status(self._add({**(params or {}), **named}, again=True))

    def stop(self, trial: int) -> Trial:
        """Prunes a trial with the score that it has so far."""
        return self._read_trial(self.call("StopTrial", trial=int(trial))["trial"])

    def set_aside(self, *trials: int, reason: str = "") -> Status:
        """Hides trials from the ranking and the sampler. Unfinished ones are stopped first."""
        return self._read_status(self.call("SetTrialsAside", trials=[int(it) for it in trials], reason=reason))

    def bring_back(self, *trials: int) -> Status:
        """Undoes `set_aside` for these trials, or for all."""
        return self._read_status(self.call("SetTrialsAside", trials=[int(it) for it in trials], undo=True))

    def annotate(
        self, note: str | None = None, *, trial: int = 0, tag: str | Iterable[str] = (), untag: str | Iterable[str] = ()
    ) -> None:
        """Replaces the note of the study or of a trial, and adds and removes tags. An empty note removes it."""
        added, removed = ([tags] if isinstance(tags, str) else list(tags) for tags in (tag, untag))
        self.call("Annotate", trial=int(trial), note=note, addTags=added, removeTags=removed)

    def update(self, *, same_training: bool = False, **keys: Any) -> Status:
        """Replaces keys of its study file, as in `update(max_trials=100)`. `None` removes one.

        With `same_training`, a changed command or `env` is taken to train the same, so the stored trials stay.
        """
        spec = {**self.status().spec, **keys}
        if "space" in keys:
            spec["space"], self._choices = read_space(keys["space"] or {})
        if keys.get("objectives"):
            spec.update(objective=keys.get("objective"), objectives=read_objectives(keys["objectives"]))
        # An older oracle refuses a field that it does not know.
        request = {"spec": json.dumps(spec, allow_nan=False), **({"sameTraining": True} if same_training else {})}
        return self._read_status(self._connection.call("UpdateStudy", request))

    def change_space(self, parameters: Mapping[str, Any] | None = None, /, **named: Any) -> Status:
        """Replaces or adds some parameters, as in `change_space(lr=Float(1e-5, 1, log=True))`, and keeps the rest."""
        entries, choices = read_space({**(parameters or {}), **named})
        spec = self.status().spec
        for name, entry in entries.items():
            # The stored trials rely on these.
            kept = {key: value for key, value in spec["space"].get(name, {}).items() if key in ("when", "default")}
            spec["space"][name] = {**kept, **entry}
        status = self._read_status(self._connection.call("UpdateStudy", {"spec": json.dumps(spec, allow_nan=False)}))
        self._choices = {**{name: it for name, it in self._choices.items() if name not in entries}, **choices}
        return status

    def delete(self) -> None:
        """Removes it with all its trials and files."""
        self.call("DeleteStudy")

    def ask(self) -> Assignment | None:
        """An execution for this process to train, or `None` once the study has finished.

        It waits while the study is paused, or others hold the remaining work. But a thread that has an assignment of
        its own gets `None` instead. What a dead process on this machine has left unfinished comes first.
        """
        if not self._has_asked:
            self._release_dead_workers()
            self._has_asked = True
        worker, thread = _worker_ids.take(), threading.get_ident()
        is_busy = any(owner == thread and not lease.has_ended for lease, owner in list(self._leases.items()))
        request = {"workerId": worker, "host": socket.gethostname(), "waitSeconds": 0 if is_busy else _WAIT_SECONDS}
        try:
            while "idle" in (answer := self.call("CreateTrial", **request, requestId=_request_id())) and not is_busy:
                pass
        except KeyboardInterrupt:
            # The answer may have been on its way.
            self._connection.call("ReleaseWorker", {"workerId": worker}, patience=0)
            raise
        if message := answer.get("assignment"):
            spec = self._known_spec()
            params = originals(_records.read_params(message["trial"].get("params", {}), spec["space"]), self._choices)
            assignment = Assignment(self._connection, worker, message, params, spec["objective"]["metric"])
            self._leases[assignment] = thread
            return assignment
        _worker_ids.give_back(worker)
        if "stopped" in answer and answer["stopped"]["state"] != "STUDY_STATE_FINISHED":
            raise StudyFailed(f"`{self.name}` cannot go on: {answer['stopped']['reason']}")
        return None

    def tell(self, assignment: Assignment, result: SupportsFloat | Mapping[str, SupportsFloat] | None = None) -> None:
        """The same as `assignment.tell(result)`."""
        assignment.tell(result)

    def call(self, method: str, **fields: Any) -> Message:
        """Any RPC about this study, with its messages as JSON."""
        return self._connection.call(method, {"study": self.name, **fields})

    def _add(self, params: Mapping[str, Any], again: bool) -> Message:
        point = _wire.encode_params(labelled(params, self._choices))
        return self.call("AddPoints", points=[{"params": point}], **({"again": True} if again else {}))

    def _release_dead_workers(self) -> None:
        for worker in self.workers():
            if (worker.is_present or worker.trial) and _worker_ids.is_dead(worker.id):
                self._connection.call("ReleaseWorker", {"workerId": worker.id})

    def _pages(self, method: str, **fields: Any) -> Iterator[Message]:
        """The oracle makes each page while the one before is being read."""
        page = self.call(method, **fields)
        with concurrent.futures.ThreadPoolExecutor(1) as ahead:
            while token := page.get("nextPageToken"):
                following = ahead.submit(self.call, method, **fields, pageToken=token)
                yield page
                page = following.result()
        yield page

    def _known_spec(self) -> dict[str, Any]:
        return self._spec or self.status().spec

    def _read_status(self, answer: Message) -> Status:
        status = _records.read_status(answer["study"])
        self._spec = status.spec
        return dataclasses.replace(status, best=status.best and self._with_originals(status.best))

    def _read_trial(self, message: Message) -> Trial:
        return self._with_originals(_records.read_trial(message, self._known_spec()["space"]))

    def _with_originals(self, trial: Trial) -> Trial:
        return dataclasses.replace(trial, params=originals(trial.params, self._choices)) if self._choices else trial


def _request_id() -> str:
    """The oracle stores rising ids faster than random ones."""
    return f"{time.time_ns():016x}{uuid.uuid4().hex[:8]}"
