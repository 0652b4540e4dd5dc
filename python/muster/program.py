"""The `muster` program, which the wheel holds."""

from __future__ import annotations

import functools
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .errors import InputError, MusterError
from .scratch import Scratch
from .worker.installed import dist_info

BAD_INPUT = 2
NAME = "muster.exe" if sys.platform == "win32" else "muster"


@functools.cache
def path() -> str:
    if ".pyz" + os.sep in __file__:
        raise MusterError("a model cannot run jobs; put such calls under `if __name__ == '__main__':`")
    if given := os.environ.get("MUSTER_BINARY"):
        return os.path.abspath(given)
    # `pip install --target` moves the program without recording it.
    places = [Path(__file__).parent.with_name("bin") / NAME]
    if described := dist_info("muster"):
        recorded = (line.split(",")[0] for line in (described / "RECORD").read_text(encoding="utf-8").splitlines())
        places += [described.parent / file for file in recorded if file.endswith((f"bin/{NAME}", f"Scripts/{NAME}"))]
    for place in places:
        if place.is_file():
            return os.path.normpath(place)
    raise MusterError("the `muster` program is missing; install the wheel, or set MUSTER_BINARY to its path")


@functools.cache
def _python_folder() -> Scratch:
    """Holds a `python3` that is this interpreter, so that a job needs no path of this machine's.

    On Windows `python3` means the `python` that is first on the PATH, which `environment` sees to as well.
    """
    folder = Scratch()
    script = folder.path / "python3"
    script.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n', encoding="utf-8")
    script.chmod(0o700)
    return folder


def environment(settings: Mapping[str, str]) -> dict[str, str]:
    # A notebook may outlive its temporary files.
    if not (_python_folder().path / "python3").exists():
        _python_folder.cache_clear()
    search = [str(_python_folder().path), os.path.dirname(sys.executable), *os.get_exec_path()]
    variables = {**os.environ, **settings, "PATH": os.pathsep.join(search), "NO_COLOR": "1"}
    # Jupyter sets it.
    variables.pop("CLICOLOR_FORCE", None)
    return variables


def error_of(code: int, stderr: bytes) -> MusterError:
    text = stderr.decode(errors="replace").strip()
    message = text.partition("error: ")[2] or text or f"the `muster` program ended with code {code}"
    message = message.replace("add --allow-commands", "pass `allow_commands=True`")
    return InputError(message) if code == BAD_INPUT else MusterError(message)


def command(words: list[str], settings: Mapping[str, str]) -> Any:
    """Runs a command that ends by itself, and gives the JSON that it prints, if any."""
    printed = output(words, settings)
    return json.loads(printed) if printed else None


def flags(**values: object) -> list[str]:
    """None and False give no flag."""
    given = {
        name.replace("_", "-"): value for name, value in values.items() if value is not None and value is not False
    }
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]


def output(words: list[str], settings: Mapping[str, str]) -> str:
    ended = subprocess.run(
        [path(), *words], stdin=subprocess.DEVNULL, capture_output=True, env=environment(settings), check=False
    )
    if ended.returncode != 0:
        raise error_of(ended.returncode, ended.stderr)
    return ended.stdout.decode()
