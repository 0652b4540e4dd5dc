"""What is installed. `importlib.metadata` takes 25 ms to import, which each worker would pay."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

ENDING = ".dist-info"


def normalized(library: str) -> str:
    return re.sub(r"[-_.]+", "-", library).lower()


def dist_info(library: str) -> Path | None:
    """The folder NAME-VERSION.dist-info, in which installers describe a library."""
    for folder in sys.path:
        try:
            entries = os.listdir(folder or ".")
        except OSError:
            continue
        for entry in entries:
            if entry.endswith(ENDING) and normalized(entry.partition("-")[0]) == normalized(library):
                return Path(folder, entry)
    return None


def version_of(library: str) -> str | None:
    described = dist_info(library)
    if described:
        return described.name.partition("-")[2][: -len(ENDING)]
    from importlib import metadata

    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None
