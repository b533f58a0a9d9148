"""`python -m tuner_oracle space FILE:FUNCTION`."""

from __future__ import annotations

import argparse
import contextlib
import json
import re
import sys

from ._domain import unwrapped
from ._dry_run import DryRun
from ._explore import Explorer, UnboundedSpace
from ._target import BadTarget, explain, load


def _yaml(value: object) -> str:
    value = unwrapped(value)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    is_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w/]*", value, re.ASCII)
    is_bare = is_word and str(value).lower() not in ("true", "false", "null", "nan", "inf", "infinity")
    return str(value) if is_bare else json.dumps(value, ensure_ascii=False)


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tuner_oracle")
    about = "Prints the `space` that a KerasTuner build_model(hp) function or HyperModel declares."
    space = parser.add_subparsers(dest="command", required=True).add_parser("space", help=about, description=about)
    space.add_argument("target", metavar="FILE:FUNCTION", help="a function, or a HyperModel class or object")
    target = parser.parse_args().target
    try:
        with contextlib.redirect_stdout(sys.stderr):
            explorer = Explorer(DryRun(load(target), _warn))
    except (BadTarget, UnboundedSpace) as error:
        space.error(str(error))
    except (Exception, SystemExit) as error:
        sys.exit(f"error: {explain(error)}")
    for note in explorer.notes:
        _warn(note)
    entries = explorer.space()
    print("space:" if entries else "space: {}")
    for name, entry in entries.items():
        print(f"  {_yaml(name)}: {_yaml(entry)}")
    if explorer.require:
        print(f"require: {_yaml(explorer.require)}")


if __name__ == "__main__":
    main()
