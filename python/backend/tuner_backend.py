"""Builds the wheel with maturin or, where the programs do not build, the package alone."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import Any


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    folder = str(Path(wheel_directory).resolve())
    if sys.platform == "linux":
        import maturin

        try:
            return str(maturin.build_wheel(folder, config_settings))
        except (OSError, ImportError, SystemExit, subprocess.SubprocessError) as error:
            print(f"warning: the programs do not build here, so this is only a client: {error!r}", file=sys.stderr)
    from setuptools import build_meta

    os.chdir("python")
    return str(build_meta.build_wheel(folder))


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    """Without Rust, maturin asks for a package that fetches it."""
    if sys.platform != "linux":
        return []
    import maturin

    return list(maturin.get_requires_for_build_wheel(config_settings))


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    import maturin

    return str(maturin.build_sdist(sdist_directory, config_settings))
