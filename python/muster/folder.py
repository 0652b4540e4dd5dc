"""Writes a job file, with its files beside it."""

from __future__ import annotations

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from .bridge import Source
from .bundle import OWN_FOLDER
from .scratch import Scratch
from .tree import leaves

JOB_FILE = ".job.toml"


def as_toml(keys: Mapping[str, Any]) -> bytes:
    import tomli_w

    return tomli_w.dumps(keys).encode(errors="backslashreplace")


def write(keys: Mapping[str, Any], files: Mapping[str, bytes]) -> Source:
    """In a temporary folder, which has links to whatever the job names in the working directory."""
    scratch = Scratch()
    linked: list[Path] = []
    for path in sorted(set(_named_paths(keys)), key=lambda path: len(path.parts)):
        if not any(map(path.is_relative_to, linked)):
            (scratch.path / path).parent.mkdir(parents=True, exist_ok=True)
            _link(scratch.path / path, path.absolute())
            linked.append(path)
    for name, contents in {**files, JOB_FILE: as_toml(keys)}.items():
        # Nothing is written through a link. Such a file is a module of the user's, and is there already.
        if not any(map(Path(name).is_relative_to, linked)):
            (scratch.path / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch.path / name).write_bytes(contents)
    return Source(str(scratch.path / JOB_FILE), scratch=scratch)


def _link(place: Path, target: Path) -> None:
    if sys.platform != "win32":
        place.symlink_to(target)
    # There a symbolic link takes an administrator's rights.
    elif target.is_dir():
        import _winapi

        _winapi.CreateJunction(str(target), str(place))
    else:
        shutil.copyfile(target, place)


def _named_paths(keys: Mapping[str, Any]) -> Iterator[Path]:
    """Only the program knows which texts are paths, so this gives all that could be. A link costs nothing."""
    for text in {leaf for leaf in leaves(dict(keys)) if isinstance(leaf, str)}:
        path = Path(text)
        if not text or "\0" in text or path.anchor or ".." in path.parts or text.startswith(OWN_FOLDER + "/"):
            continue
        if os.path.exists(path) and path.parts:
            yield path
    model = keys.get("model")
    for pattern in leaves(model.get("files") if isinstance(model, dict) else None):
        if isinstance(pattern, str) and ".." not in pattern and not os.path.isabs(pattern):
            yield from _tops_of(Path(pattern).parts or ("*",))


def _tops_of(pattern: tuple[str, ...]) -> list[Path]:
    """The entries of the working directory that a glob may lead through."""
    if not re.search(r"[*?\[{]", "".join(pattern)):
        return []
    matches = glob.glob(re.sub(r"\{.*", "*", pattern[0]))
    return [Path(match) for match in matches if match != OWN_FOLDER]
