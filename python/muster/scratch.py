"""A temporary folder that lasts as long as anything needs it."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from pathlib import Path


class Scratch:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="muster-"))
        weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    # A forked process has a copy of the object, and must leave the folder to its parent.
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)
