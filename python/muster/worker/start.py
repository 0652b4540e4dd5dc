"""A worker's start. Like what it imports at first, it must run on any Python from 3.7 on."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import BinaryIO

from . import environment
from .manifest import Manifest


def main() -> None:
    runtime, *flags = sys.argv
    folder = Path(runtime).resolve().parent
    manifest = Manifest.read(folder)
    if flags == [environment.CHECK]:
        sys.exit(", and ".join(environment.shortfalls(manifest)) or None)
    if not flags:
        try:
            python = environment.better_python(manifest, runtime)
        except environment.Unfit as unfit:
            refuse(sys.stdout.buffer, str(unfit))
            return
        if python:
            environment.hand_over([*python, runtime, environment.CHECKED])

    # The function may print or read, in Python or in C, and must not touch the blocks.
    with os.fdopen(os.dup(0), "rb") as requests, os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        sys.argv = [runtime]
        sys.path.insert(1, os.getcwd())

        from .serving import serve

        serve(folder, manifest, requests, answers)


def refuse(answers: BinaryIO, message: str, log: str = "") -> None:
    """Fails the chunk, whatever the job tolerates."""
    header = {"count": 0, "bytes": 0, "failure": {"message": message, "log": log, "fatal": True}}
    answers.write(json.dumps(header).encode() + b"\n")
    answers.flush()
