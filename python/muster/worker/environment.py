"""Finds or builds a Python that has what the function needs. It must run on any Python from 3.7 on."""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys

from .installed import version_of
from .manifest import Manifest

CHECK = "--check"
CHECKED = "--checked"
UV_OUTPUT_CHARACTERS_MAX = 1200


class Unfit(Exception):
    """This machine cannot run the function."""


def this_python() -> str:
    return f"{sys.implementation.name} {sys.version_info.major}.{sys.version_info.minor}"


def shortfalls(manifest: Manifest) -> list[str]:
    """How this interpreter differs from the one that the job was made in."""
    if this_python() != manifest.python:
        return [f"is {this_python()} and not {manifest.python}"]
    found = []
    for library, wanted in manifest.libraries.items():
        version = version_of(library)
        if version is None:
            found.append(f"lacks {library} {wanted or ''}".rstrip())
        elif wanted not in (None, version):
            found.append(f"has {library} {version} and not {wanted}")
    return found


def better_python(manifest: Manifest, runtime: str) -> list[str] | None:
    """The command of an interpreter that fits, or None if this one does."""
    own = shortfalls(manifest)
    if not own and not manifest.needs_uv:
        return None
    for python in [] if manifest.needs_uv else _others_on_path(manifest):
        if _check([python], runtime).returncode == 0:
            return [python]
    problem = f"on {platform.node()}, {sys.executable} {', and '.join(own) or 'may not meet the requirements'}"
    if manifest.requirements is None:
        raise Unfit(
            f"{problem}. Activate an environment that matches before you start the node, "
            "or pass `requirements=True` to have the node build one with uv"
        )
    uv = shutil.which("uv")
    if uv is None:
        raise Unfit(f"{problem}. Put uv on the node's PATH, and it will build the job's requirements")
    command = [uv, "run", "--quiet", "--no-project", "--isolated", "--python", manifest.python.replace(" ", "@")]
    command += [*(f"--with={requirement}" for requirement in manifest.requirements), "python"]
    built = _check(command, runtime)
    if built.returncode != 0:
        output = built.stdout.strip()[-UV_OUTPUT_CHARACTERS_MAX:]
        raise Unfit(f"{problem}, and uv could not build the job's requirements: {output}")
    return command


def hand_over(command: list[str]) -> None:
    """It does not return."""
    if sys.platform == "win32":
        # There `execv` ends this process, which would pass for the program's end.
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def _others_on_path(manifest: Manifest) -> list[str]:
    names = ["python3", "python", "python" + manifest.python.split()[1]]
    found = (shutil.which(name, path=folder) for folder in os.get_exec_path() for name in names)
    return [python for python in dict.fromkeys(found) if python and python != sys.executable]


def _check(python: list[str], runtime: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*python, runtime, CHECK],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
