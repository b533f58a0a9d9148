"""A name for a study that has none, which is the same when its script is run again."""

from __future__ import annotations

import hashlib
import itertools
import sys
import uuid
from pathlib import Path

from .._function import modules

_studies = itertools.count(1)


def default_name() -> str:
    """It changes with the script, its arguments and its own modules, since the results would then be of other code."""
    main = sys.modules["__main__"]
    script = Path(getattr(main, "__file__", None) or "")
    if script.is_file():
        stem, source = script.stem[:100], repr(sys.argv[1:]).encode() + script.read_bytes()
    else:
        # The cells that a notebook has run. Nothing is known of a plain prompt.
        stem, source = "notebook", repr(getattr(main, "In", None) or uuid.uuid4()).encode()
    own = b"".join(file.read_bytes() for file in sorted(set(modules.local_files().values())))
    return f"{stem}-{hashlib.sha256(source + own).hexdigest()[:8]}-{next(_studies)}"
