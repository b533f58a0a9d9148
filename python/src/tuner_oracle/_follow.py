"""Following a study to its end, with a worker of this process's own if it needs one."""

from __future__ import annotations

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from typing import Optional

from ._errors import TunerError
from ._programs import Owned
from ._progress import Progress
from ._records import Status, Trial
from ._study import Study

# `None` says that the oracle has gone away.
_Update = Optional[tuple[Status, list[Trial]]]

# After this long without news, the oracle and the workers are looked at.
_QUIET_SECONDS = 2.0


def follow(study: Study, progress: Progress, start_worker: Callable[[], Owned] | None) -> Status:
    """The oracle of a folder may be another process's. If that ends, a new one is started, and so is a new worker."""
    progress.begin(status := study.status())
    try:
        while not status.has_ended:
            status = _follow_while_connected(study, progress, start_worker) or study.status()
    finally:
        progress.end(status if status.has_ended else None)
    return status


def _follow_while_connected(
    study: Study, progress: Progress, start_worker: Callable[[], Owned] | None
) -> Status | None:
    updates: queue.SimpleQueue[_Update] = queue.SimpleQueue()
    is_over, worker = threading.Event(), None
    # A read of the stream cannot time out, and must not keep Ctrl-C or a dead worker from being noticed.
    threading.Thread(target=_watch, args=(study, updates, is_over), name="tuner-watch", daemon=True).start()
    with contextlib.ExitStack() as stack:
        stack.callback(is_over.set)
        while True:
            try:
                update = updates.get(timeout=_QUIET_SECONDS)
            except queue.Empty:
                update = _look(study, progress, worker), []
            if update is None:
                time.sleep(0.1)
                return None
            progress.update(*update)
            if update[0].has_ended:
                return update[0]
            # Only now, so that the watch misses nothing that it does.
            if start_worker and not worker:
                worker = start_worker()
                stack.callback(worker.stop)


def _watch(study: Study, updates: queue.SimpleQueue[_Update], is_over: threading.Event) -> None:
    try:
        with contextlib.suppress(TunerError):
            for update in study.watch():
                updates.put(update)
                if is_over.is_set() or update[0].has_ended:
                    return
    finally:
        updates.put(None)


def _look(study: Study, progress: Progress, worker: Owned | None) -> Status:
    """Says why nothing happens, if there is a reason."""
    has_exited = worker is not None and not worker.is_running()
    status = study.status()
    if worker and has_exited and not status.has_ended:
        raise worker.failure()
    if status.state == "running" and not status.running:
        present = [each for each in study.workers() if each.is_present]
        for each in present:
            if each.problem:
                progress.warn(f"a worker on {each.host} takes no work: {each.problem}")
        if not present and not worker:
            progress.warn("waiting for a worker; start `tuner-worker --allow-commands --oracle ADDRESS` on a node")
    return status
