"""A completed job in one file."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Literal

from . import program
from .bridge import Conversation, Source
from .changes import Changes, spelled
from .records import Record
from .result import Result
from .running import File, Resume, run_here


def load(path: File, *, allow_commands: bool = False) -> Archive:
    """Opens an archive, and checks that its figures follow from its reports. It needs no fleet.

    A function or a command in it runs only with `allow_commands`, and then with all your rights.
    """
    return Archive(Source(os.path.abspath(path), settings={"MUSTER_ALLOW_COMMANDS": str(bool(allow_commands))}))


class Archive:
    """Get one from `load`."""

    def __init__(self, source: Source) -> None:
        with Conversation(source, "show") as conversation:
            about, result = conversation.events()
        date = about.header["date"]
        self.path = Path(source.name)
        self.name: str | None = about.header["name"]
        #: When the job ended. None for a receipt of release 0.1.
        self.date = None if date is None else datetime.fromtimestamp(date, timezone.utc)
        #: Its id on the fleet that ran it, if one did.
        self.job_id: str | None = about.header["job"]
        self.result = Result.of_event(result, source)
        self._source = source

    def __repr__(self) -> str:
        return f"<muster.Archive {self.path}>"

    def get(self, folder: File = ".") -> Path:
        """Writes its job file and files into the folder, and gives the job file's path. It overwrites nothing."""
        return get(self._source.name, folder, {})

    def verify(self, recompute: int | Literal["all"] = 0) -> Record:
        """What `muster verify` finds. If the archive does not hold, it raises MusterError."""
        words = ["verify", "--json", f"--recompute={recompute}", "--", self._source.name]
        return Record(program.command(words, self._source.settings))

    def rerun(
        self,
        changes: Changes | None = None,
        *,
        threads: int | None = None,
        progress: bool = True,
        save: File | None = None,
        resume: Resume = "auto",
    ) -> Result:
        """Runs its job on this machine, with changes such as {"inputs.price": 4}."""
        source = replace(self._source, changes=spelled(changes))
        return run_here(source, threads=threads, progress=progress, save=save, resume=resume)


def get(job: str, folder: File, settings: Mapping[str, str]) -> Path:
    return Path(program.command(["get", "--json", "--", job, os.fspath(folder)], settings)["job_file"])
