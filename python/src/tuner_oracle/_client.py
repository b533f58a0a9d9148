"""An oracle, by its address or by its folder."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _folder
from ._connection import Connection, Message
from ._endpoint import Address, PathLike
from ._spec import study_file
from ._study import Study


class Client:
    """An oracle, from `connect` or `open`. Threads may share it."""

    def __init__(self, connection: Connection, folder: Path | None = None) -> None:
        self.connection, self.folder = connection, folder
        self.call("GetOracle")

    def __repr__(self) -> str:
        return f"Client({str(self.folder or self.connection.locate().url)!r})"

    def studies(self) -> list[Study]:
        """Every study, by name."""
        found, token = [], ""
        while True:
            page = self.call("ListStudies", pageToken=token)
            found += [Study(self.connection, study["name"]) for study in page.get("studies", ())]
            if not (token := page.get("nextPageToken", "")):
                return found

    def study(self, name: str) -> Study:
        """Raises `NotFound` if there is none of this name."""
        study = Study(self.connection, name)
        study.status()
        return study

    def create_study(
        self,
        name: str,
        *,
        space: Mapping[str, Any] | None = None,
        objective: str | Mapping[str, Any] = "value",
        goal: str | None = None,
        **keys: Any,
    ) -> Study:
        """Creates a study, or applies the changes to the one of its name. It takes the keys of a study file."""
        spec, choices = study_file(name, space, objective, goal, keys)
        self.call("UpdateStudy", spec=json.dumps(spec), allowMissing=True)
        return Study(self.connection, name, choices)

    def call(self, method: str, **fields: Any) -> Message:
        """Any RPC, with its messages as JSON."""
        return self.connection.call(method, fields)

    def close(self) -> None:
        """Also ends the folder's oracle, if this process has started it. A later call starts it again."""
        self.connection.close()
        if self.folder:
            _folder.stop(self.folder)

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def connect(
    address: str | None = None,
    *,
    token: str | None = None,
    token_file: PathLike | None = None,
    tls_ca: PathLike | None = None,
) -> Client:
    """The oracle at `host:port` or `https://host:port`. `tls_ca` names a PEM file, and makes the former mean TLS.

    For an oracle with standbys, give all their addresses with commas.

    The defaults are those of the programs: `TUNER_ORACLE`, `TUNER_TOKEN_FILE` and `TUNER_TLS_CA`.
    """
    return Client(Connection(Address(address, token, token_file, tls_ca).locate))


def open(folder: PathLike | None = None) -> Client:
    """The oracle that runs in `folder`. If there is none, one is started, which ends with this process.

    The default is that of the programs: `TUNER_DIR`, or else `tuner-data`.
    """
    path = Path(folder or os.environ.get("TUNER_DIR") or "tuner-data").expanduser().resolve()
    return Client(Connection(lambda: _folder.locate(path)), path)


def reach(oracle: str | Client | None, folder: PathLike | None, token: str | None) -> Client:
    """For the functions that take `oracle=`, `dir=` and `token=`."""
    if oracle is not None and folder is not None:
        raise TypeError("give `oracle` or `dir`, not both")
    if isinstance(oracle, Client):
        return oracle
    return open(folder) if oracle is None else connect(oracle, token=token)
