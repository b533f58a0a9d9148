"""`python -m tuner_oracle space FILE:FUNCTION`."""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ._explore import Explorer, UnboundedSpace
from ._hyperparameters import HyperParameters


class _BadTarget(Exception):
    pass


def _load(target: str) -> Callable[[HyperParameters], object]:
    file, _, name = target.rpartition(":")
    path = Path(file)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise _BadTarget(f"expected a Python file and a function in it, as in `train.py:build_model`, found `{target}`")
    # As `python FILE` would have it, but without running the part under `__main__`.
    sys.argv = [file]
    sys.path.insert(0, str(path.resolve().parent))
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    own = {key: value for key, value in vars(module).items() if getattr(value, "__module__", None) == spec.name}
    found: Any = getattr(module, name, None)
    if isinstance(found, type):
        found = found()
    build: Callable[[HyperParameters], object] = getattr(found, "build", found)
    if not callable(build):
        raise _BadTarget(f"{file} has no function `{name}`; it defines {', '.join(own) or 'none'}")
    return build


def _yaml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w/]*", value, re.ASCII)
    is_bare = is_word and str(value).lower() not in ("true", "false", "null", "nan", "inf", "infinity")
    return str(value) if is_bare else json.dumps(value, ensure_ascii=False)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tuner_oracle")
    about = "Prints the `space` that a KerasTuner build_model(hp) function declares."
    space = parser.add_subparsers(dest="command", required=True).add_parser("space", help=about, description=about)
    space.add_argument("target", metavar="FILE:FUNCTION", help="a function, or a HyperModel class or object")
    target = parser.parse_args().target
    try:
        with contextlib.redirect_stdout(sys.stderr):
            explorer = Explorer(_load(target))
    except (_BadTarget, UnboundedSpace) as error:
        space.error(str(error))
    for note in explorer.notes:
        print(f"warning: {note}", file=sys.stderr)
    entries = explorer.space()
    print("space:" if entries else "space: {}")
    for name, entry in entries.items():
        print(f"  {_yaml(name)}: {_yaml(entry)}")


if __name__ == "__main__":
    main()
