"""Calling a `build(hp)` and a HyperModel's `fit` for their declarations alone.

The first model is built for real, which shows the script's errors. After that the libraries are stand-ins. Where the
script asks one a question, such as a tensor's width, it runs twice with different answers. Only if that changes what it
declares is the real model built. `fit` never gets a real model or data.
"""

from __future__ import annotations

import contextlib
import inspect
import io
from collections.abc import Callable
from typing import Any

from ._hyperparameters import HyperParameters, Parameter
from ._stand_in import Answers, Libraries, NeedsLibraries, StandIn
from ._target import Target, explain

_Function = Callable[[HyperParameters], object]
_Declared = list[Parameter]


class DryRun:
    """A function of `hp` that declares what the target does. Each warning goes to `warn` once, as it arises."""

    def __init__(self, target: Target, warn: Callable[[str], None]) -> None:
        self._target, self._print = target, warn
        self._libraries: Libraries | None = None
        self._builds_for_real = False
        self._obstacle = "a parameter depends on the model"
        self._warned: set[str] = set()
        # What `fit` turned out to take from its `**kwargs`.
        self._keywords = {"callbacks"}

    def __call__(self, hp: HyperParameters) -> None:
        if self._libraries is None:
            self._build_first(hp)
        else:
            self._build(hp)
        if self._target.fit is not None:
            self._fit(hp)

    def _build_first(self, hp: HyperParameters) -> None:
        blank = hp.copy()
        self._target.build(hp)
        self._libraries = Libraries(self._target.owner)
        if self._agreed_declarations(self._target.build, blank) != list(hp._active.values()):
            self._builds_for_real = True

    def _build(self, hp: HyperParameters) -> None:
        if not self._builds_for_real and self._agreed_declarations(self._target.build, hp) is not None:
            self._run(self._target.build, hp, _yes())
        else:
            # An error of the function's own ends the call here, and is no reason for the warning.
            self._target.build(hp)
            self._warn("slow", f"real models are built, which may take minutes, because {self._obstacle}")

    def _agreed_declarations(self, function: _Function, hp: HyperParameters) -> _Declared | None:
        """What the function declares with stand-ins, unless that fails or depends on their answers."""
        try:
            declared = self._run(function, hp.copy(), answers := _yes())
            return declared if not answers.asked or declared == self._run(function, hp.copy(), _no()) else None
        except (Exception, NeedsLibraries) as error:
            self._obstacle = f"the function fails without one at {explain(error)}"
            return None

    def _fit(self, hp: HyperParameters) -> None:
        while self._learns_keyword(hp):
            pass
        other = hp.copy()
        # Only these answers make a stand-in a pair, as in `x, y = validation_data`, so only their errors count.
        if error := self._try_fit(hp, answers := _yes()):
            self._warn("fit", f"whatever `fit` declares after this point is missing: {explain(error)}")
        if not answers.asked:
            return
        self._try_fit(other, _no())
        for name, parameter in other._active.items():
            if parameter != hp._active.get(name, parameter):
                self._warn(f"`{name}`", f"the range of `{name}` depends on the data or the model; write it yourself")
        # A branch that the data or the model decides on may be taken either way.
        self._try_fit(hp, _no())

    def _learns_keyword(self, hp: HyperParameters) -> bool:
        error = self._try_fit(hp.copy(), _yes())
        key = error.args[0] if isinstance(error, KeyError) and error.args else None
        if not isinstance(key, str) or key in self._keywords:
            return False
        self._keywords.add(key)
        return True

    def _try_fit(self, hp: HyperParameters, answers: Answers) -> BaseException | None:
        try:
            self._run(self._call_fit, hp, answers)
        except (Exception, NeedsLibraries) as error:
            return error
        return None

    def _call_fit(self, hp: HyperParameters) -> None:
        """Gives a stand-in for everything that `Tuner.search` could pass."""
        assert self._target.fit is not None
        args: list[Any] = []
        kwargs: dict[str, Any] = {}
        _, *parameters = inspect.signature(self._target.fit).parameters.values()
        for one in parameters:
            value = StandIn() if one.default is None or one.default is one.empty else one.default
            if one.kind is one.KEYWORD_ONLY:
                kwargs[one.name] = value
            elif one.kind is one.VAR_POSITIONAL:
                # The model, the inputs and the targets.
                args += [StandIn() for _ in range(3 - len(args))]
            elif one.kind is one.VAR_KEYWORD:
                kwargs.update({key: StandIn() for key in self._keywords - {named.name for named in parameters}})
            else:
                args.append(value)
        self._target.fit(hp, *args, **kwargs)

    def _run(self, function: _Function, hp: HyperParameters, answers: Answers) -> _Declared:
        assert self._libraries is not None
        with self._libraries.replaced(answers), contextlib.redirect_stdout(io.StringIO()):
            function(hp)
        return list(hp._active.values())

    def _warn(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self._print(message)


def _yes() -> Answers:
    return Answers(truth=True, number=2)


def _no() -> Answers:
    return Answers(truth=False, number=3)
