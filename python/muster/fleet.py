"""Jobs on a fleet."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from . import archive, bridge, program
from .accounts import Accounts
from .bridge import Conversation, Source
from .changes import Changes, spelled
from .errors import Interrupted, MusterError
from .records import Record
from .result import Result
from .running import File
from .study import Model, Study, as_study


def connect(
    url: str | None = None,
    token: str | None = None,
    *,
    data_dir: str | os.PathLike[str] | None = None,
    private_network: bool = False,
) -> Fleet:
    """The fleet that the `muster` command would use with these flags.

    Without them, that is the one of MUSTER_URL, or of `muster login`, or else a `muster up` on this machine.
    """
    flags = {
        "URL": url,
        "TOKEN": token,
        "DATA_DIR": data_dir and os.path.abspath(data_dir),
        "PRIVATE_NETWORK": private_network,
    }
    fleet = Fleet({f"MUSTER_{name}": str(value) for name, value in flags.items() if value})
    # A wrong address or token should show here.
    fleet.jobs(limit=1)
    return fleet


class Fleet(Accounts):
    """Get one from `connect`."""

    def submit(self, model: Model | Study = None, /, **keys: Any) -> Job:
        """Takes what `muster.run` takes. A function needs a node with --allow-commands that is yours, or allows you."""
        source = replace(as_study(model, keys)._source, settings=self._settings)
        return Job(bridge.ask(source, "submit").header["job"]["id"], self._settings, is_own=True)

    def check(self, model: Model | Study = None, /, **keys: Any) -> Record:
        """As `Study.check`. If this fleet rents servers, `quote` has the job's time and cost on it."""
        return as_study(model, keys)._check(self._settings)

    def job(self, id: str) -> Job:
        """One that was submitted earlier, from anywhere. The start of its id will do."""
        found = Job(str(id), self._settings, is_own=False).status()
        return Job(found.id, self._settings, is_own=False)

    def jobs(
        self,
        limit: int = 50,
        *,
        name: str | None = None,
        owner: str | None = None,
        status: str | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
    ) -> list[Record]:
        """Yours and your teammates', the newest first. `name` is any part of theirs. A time without a zone is in UTC."""
        flags = program.flags(limit=limit, name=name, owner=owner, status=status, since=since, until=until)
        return [Record(job) for job in program.command(["jobs", "--json", *flags], self._settings)]

    def nodes(self) -> list[Record]:
        return [Record(node) for node in program.command(["nodes", "--json"], self._settings)]


class Job:
    """A submitted job. It goes on when Python ends."""

    def __init__(self, id: str, settings: Mapping[str, str], *, is_own: bool) -> None:
        self.id = id
        self._source = Source(id, settings=settings)
        self._is_own = is_own

    def __repr__(self) -> str:
        return f"<muster.Job {self.id}>"

    def status(self) -> Record:
        """Its `status`, its `progress`, and why it is `waiting`."""
        return Record(self._command("status", "--json"))

    def result(self, timeout: float | None = None, *, progress: bool = True) -> Result:
        """Waits for its end. After `timeout` seconds it raises TimeoutError, and the job goes on.

        An interrupt cancels a job that came from `submit`, and only stops the waiting for any other.
        """
        with Conversation(self._source, "read", progress=progress, waits=True) as conversation:
            timer = threading.Timer(timeout or 0, conversation.stop)
            try:
                if timeout is not None:
                    timer.start()
                event = conversation.last_event()
            except KeyboardInterrupt:
                if not self._is_own:
                    raise
                raise Interrupted(self._cancel_with_figures()) from None
            finally:
                timer.cancel()
        if event is None:
            status = self.status()
            if status.finished_at is None:
                raise TimeoutError(
                    f"job {self.id} is {status.status}" + (f"; {status.waiting}" if status.get("waiting") else "")
                )
        result = Result.of_event(event, self._source) if event else self.so_far()
        if result.provisional:
            raise MusterError(f"job {self.id} was cancelled; `so_far()` gives its figures")
        return result

    def so_far(self) -> Result:
        """Its figures as they stand. Until it has completed they are provisional, and have no digest."""
        return Result.of_event(bridge.ask(self._source, "read", waits=False), self._source)

    def cancel(self) -> None:
        self._command("cancel", "--json")

    def extend(self, *, iterations: int | None = None, target_error: float | str | None = None) -> Job:
        """Takes a completed job further, and repeats none of its work. Gives the same job."""
        self._command("extend", "--detach", *program.flags(iterations=iterations, target_error=target_error))
        return self

    def rerun(self, changes: Changes | None = None, *, allow_commands: bool = False) -> Job:
        """Submits it again as yours, with changes such as {"inputs.price": 4}.

        Another user's function or command needs `allow_commands`.
        """
        flags = [*program.flags(allow_commands=bool(allow_commands)), *(f"--set={it}" for it in spelled(changes))]
        id = program.output(["rerun", "--detach", *flags, "--", self.id], self._source.settings)
        return Job(id.strip(), self._source.settings, is_own=True)

    def get(self, folder: File = ".") -> Path:
        """Writes its job file and files into the folder, and gives the job file's path. It overwrites nothing."""
        return archive.get(self.id, folder, self._source.settings)

    def save(self, path: File) -> Path:
        """Writes a completed job's archive, which `muster.load` opens."""
        self._command("receipt", f"--output={os.path.abspath(path)}")
        return Path(path)

    def _cancel_with_figures(self) -> Result | None:
        try:
            self.cancel()
        except MusterError:
            # It may have ended just now. If not, the user must hear that it goes on.
            if self.status().finished_at is None:
                raise
        try:
            return self.so_far()
        except MusterError:
            return None

    def _command(self, *words: str) -> Any:
        return program.command([*words, "--", self.id], self._source.settings)
