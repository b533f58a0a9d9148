"""Showing a search as it goes, in a terminal, a log or Jupyter."""

from __future__ import annotations

import contextlib
import html
import re
import shutil
import sys
from typing import Any

from ._errors import TunerError
from ._labels import label
from ._records import Status, Trial
from ._study import Study

_BAR_WIDTH = 24
_TRACEBACK = "Traceback (most recent call last):"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Progress:
    """Lines on stderr, and below them a bar that is drawn again and again."""

    def __init__(self, study: Study, is_shown: bool) -> None:
        self._study, self._is_shown = study, is_shown
        self._said: set[str] = set()
        self._tracebacks: set[tuple[str, ...]] = set()
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        self._is_notebook = hasattr(shell, "kernel")
        self._is_terminal = is_shown and not self._is_notebook and sys.stderr.isatty()
        self._display: Any = None
        self._bar = ""

    def begin(self, status: Status) -> None:
        name = self._study.name
        start = f"Resuming `{name}`: kept {status.ended} of its trials." if status.trials else f"Starting `{name}`."
        self._tell(f"{start} Dashboard: {self._study.url}")
        self.update(status, [])

    def update(self, status: Status, changed: list[Trial]) -> None:
        for trial in changed:
            if trial.state == "failed":
                self._show_failure(trial)
            elif trial.has_ended and not self._is_notebook:
                mark = "  (best)" if status.best and status.best.number == trial.number else ""
                self._tell(f"trial {trial.number} {trial.state}: {_result(status, trial)}{mark}")
        for warning in status.warnings:
            self.warn(warning)
        self._draw(status)

    def end(self, status: Status | None) -> None:
        self._bar = ""
        self._write("")
        if not status or not status.best or not self._is_shown:
            return
        if "objectives" in status.spec:
            front = [f"\n  trial {trial.number}: {_result(status, trial)}" for trial in self._study.front()]
            self._tell("The Pareto front:" + "".join(front))
        elif not self._is_notebook:
            self._tell(f"Best is trial {status.best.number}: {_result(status, status.best)}")
        # An older oracle gives no advice.
        with contextlib.suppress(TunerError):
            for message in self._study.advice().messages:
                self._tell(message.replace(" in the study file, and apply it again", ", and run the search again"))

    def warn(self, text: str) -> None:
        """Each is shown once, even without the progress."""
        # The oracle words a warning anew as more trials bear it out.
        if (kind := re.sub(r"\d+", "", text)) not in self._said:
            self._said.add(kind)
            self._write(f"warning: {text}\n")

    def _tell(self, text: str) -> None:
        if self._is_shown:
            self._write(f"{text}\n")

    def _show_failure(self, trial: Trial) -> None:
        """Each traceback is shown once, however many attempts and trials have it."""
        heading = f"trial {trial.number} failed with {_settings(trial)}"
        failed = [log for log in self._study.logs(trial.number) if log.outcome == "failed"]
        output = failed[-1].output if failed and "exited with status" in (trial.message or "") else ""
        trace = _last_traceback(output)
        frames = tuple(line for line in trace if line.startswith("  File "))
        if not trace:
            self._write(f"{heading}: {trial.message}\n")
        elif frames in self._tracebacks:
            self._write(f"{heading}: {_exception(trace)}\n")
        else:
            self._tracebacks.add(frames)
            self._write("\n".join([f"{heading}:", *trace, ""]))

    def _draw(self, status: Status) -> None:
        budget = status.spec.get("max_trials")
        planned = status.ended if status.state == "finished" else budget and budget + status.derived
        counts = [f"{status.ended}/{planned} trials" if planned else f"{status.ended} trials"]
        counts += [f"{n} {word}" for word in ("running", "pruned", "failed") if (n := getattr(status, word))]
        text = ", ".join(counts) + (f"; best {_result(status, status.best)}" if status.best else "")
        if self._is_terminal:
            filled = _BAR_WIDTH * min(status.ended, planned) // planned if planned else 0
            bar = f"[{'#' * filled:<{_BAR_WIDTH}}] " if planned else ""
            self._bar = f"{bar}{text}".replace("\n", " ")[: shutil.get_terminal_size().columns - 1]
            self._write("")
        elif self._is_notebook and self._is_shown:
            position = f' value="{status.ended}" max="{planned}"' if planned else ""
            forms = {"text/html": f"<progress{position}></progress> {html.escape(text)}", "text/plain": text}
            if self._display:
                self._display.update(forms, raw=True)
            else:
                self._display = sys.modules["IPython.display"].display(forms, raw=True, display_id=True)

    def _write(self, text: str) -> None:
        clear = "\r\x1b[K" if self._is_terminal else ""
        # What training prints must not steer the terminal.
        sys.stderr.write(clear + _CONTROL.sub("?", text + self._bar))
        sys.stderr.flush()


def _last_traceback(output: str) -> list[str]:
    """With those of the exceptions that led to it."""
    start = output.rfind(_TRACEBACK)
    while start > 0 and output[:start].rstrip().endswith(("exception occurred:", "following exception:")):
        if (earlier := output.rfind(_TRACEBACK, 0, start)) < 0:
            break
        start = earlier
    return output[start:].splitlines() if start >= 0 else []


def _exception(trace: list[str]) -> str:
    last_frame = max((place for place, line in enumerate(trace) if line.startswith("  File ")), default=0)
    return next((line for line in trace[last_frame + 1 :] if not line.startswith(" ")), "")


def _result(status: Status, trial: Trial) -> str:
    if trial.score is None:
        return f"{trial.message}  {_settings(trial)}"
    spread = "" if trial.stddev is None else f" ± {trial.stddev:.2g}"
    further = zip(status.spec.get("objectives", [])[1:], trial.values[1:])
    parts = [f"{status.spec['objective']['metric']} {trial.score:.6g}{spread}"]
    parts += [f"{objective['metric']} {value:.6g}" for objective, value in further]
    parts += [f"infeasible: {trial.infeasible}"] if trial.infeasible else []
    parts += [f"confirms trial {trial.confirms}"] if trial.confirms else []
    return f"{', '.join(parts)}  {_settings(trial)}"


def _settings(trial: Trial) -> str:
    values = {name: f"{it:.4g}" if isinstance(it, float) else label(it) for name, it in trial.params.items()}
    return " ".join(f"{name}={value}" for name, value in values.items()) or "no parameters"
