"""Fetching a kept model."""

from __future__ import annotations

import base64
import hashlib
import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath

from ._connection import Connection
from ._errors import TunerError


def download(connection: Connection, sha256: str, out: Path) -> None:
    """An artifact is a tar archive of one file or folder. `out` gets that file, or what that folder holds."""
    if out.exists() and any(out.iterdir()):
        raise FileExistsError(f"{out} holds other files; name a new or empty folder")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=out) as file:
        digest = hashlib.sha256()
        for message in connection.stream("DownloadArtifact", {"sha256": sha256}):
            chunk = base64.b64decode(message.get("chunk", ""))
            digest.update(chunk)
            file.write(chunk)
        if digest.hexdigest() != sha256:
            raise TunerError("the model's bytes do not match its hash", "data_loss")
        file.seek(0)
        with tarfile.open(fileobj=file) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                parts = PurePosixPath(member.name).parts
                target = out.joinpath(*(parts[1:] or parts)).resolve()
                if not target.is_relative_to(out.resolve()):
                    raise TunerError(f"the model holds {member.name!r}, which lies outside it", "data_loss")
                target.parent.mkdir(parents=True, exist_ok=True)
                if content := archive.extractfile(member):
                    with target.open("wb") as copy:
                        shutil.copyfileobj(content, copy)
