"""Talks to `muster bridge`: one order goes in, and events come back."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from . import program, wording
from .errors import InputError, JobFailed, MusterError
from .progress import ProgressBar
from .scratch import Scratch


@dataclass(frozen=True)
class Source:
    """Where the program finds a job."""

    #: The path of a job file or an archive, or a submitted job's id.
    name: str
    #: They take the place of the job file's.
    keys: Mapping[str, Any] = field(default_factory=dict)
    #: Variables that say which fleet to ask. One may be a token.
    settings: Mapping[str, str] = field(default_factory=dict, repr=False)
    #: The folder of a job file that was written for keywords.
    scratch: Scratch | None = None
    #: If it is set, the job must still be this one.
    intent_hash: str | None = None
    #: As `--set` takes them.
    changes: tuple[str, ...] = ()

    def reworded(self, error: MusterError) -> MusterError:
        """Without the lines of a file that the user never wrote."""
        message = str(error)
        if self.scratch and message.startswith(self.name):
            message = re.sub(r"^(:\d+:\d+)?: ", "", message.removeprefix(self.name).partition("\n")[0])
            message = message.replace(f"{self.scratch.path}{os.sep}", "")
        return type(error)(re.sub(r"^--(?=iteration|variant|save)", "", message))


@dataclass(frozen=True)
class Event:
    header: dict[str, Any]
    body: bytes


class Conversation:
    """A context: the program has ended when it is left."""

    def __init__(self, source: Source, action: str, *, progress: bool = False, **details: Any) -> None:
        order = {"action": action, "keys": source.keys, "set": source.changes, "intent_hash": source.intent_hash}
        line = json.dumps(order | details).encode() + b"\n"
        self._source = source
        self._bar = ProgressBar() if progress else None
        self._is_stopped = False
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [program.path(), "bridge", "--", source.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env=program.environment(source.settings),
            # Ctrl-C goes to Python alone, which decides what it stops.
            start_new_session=True,
        )
        assert self._process.stdin
        try:
            self._process.stdin.write(line)
            self._process.stdin.flush()
        except BrokenPipeError:
            pass  # It has refused its arguments, and `events` tells why.

    def __enter__(self) -> Conversation:  # noqa: PYI034
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()
        self._stderr.close()
        if self._bar:
            self._bar.close()

    def stop(self) -> None:
        """Any thread may call it. A run still gives its figures so far, except on Windows."""
        self._is_stopped = True
        self._process.terminate()

    def events(self) -> Iterator[Event]:
        """All but progress and news, which are shown, and failures, which are raised."""
        stdout = self._process.stdout
        assert stdout
        for line in stdout:
            # An interrupt may have cut a line in two.
            if self._is_stopped and not (line.startswith(b'{"result"') and line.endswith(b"\n")):
                continue
            header = json.loads(line)
            if "failure" in header:
                raise self._failure(header["failure"])
            if "news" in header:
                print(wording.of_news(header["news"]), file=sys.stderr)
            elif "progress" not in header:
                yield Event(header, stdout.read(header.get("bytes", 0)))
            elif self._bar:
                self._bar.show(**header["progress"])
        if self._process.wait() != 0 and not self._is_stopped:
            self._stderr.seek(0)
            raise self._source.reworded(program.error_of(self._process.returncode, self._stderr.read()))

    def last_event(self) -> Event | None:
        events = list(self.events())
        return events[-1] if events else None

    def _failure(self, fields: dict[str, Any]) -> JobFailed:
        failure = JobFailed(
            wording.of_failure(fields["message"]), fields.get("log", ""), fields.get("iteration"), fields.get("variant")
        )
        failure._source = self._source
        return failure


def ask(source: Source, action: str, **details: Any) -> Event:
    """For an order that is answered by one event."""
    with Conversation(source, action, **details) as conversation:
        event = conversation.last_event()
    assert event
    return event


def whole_number(name: str, value: Any, least: int, most: int = 2**63) -> int:
    """Takes NumPy's too, and floats such as 1e6."""
    if isinstance(value, (str, bool)) or not hasattr(value, "__float__") or value % 1 or not least <= value <= most:
        limits = f"from {least} to {most}" if most < 2**63 else f"of {least} or more"
        raise InputError(f"{name}: expected a whole number {limits}, and not {value!r}")
    return int(value)


def thread_count(threads: int | None) -> int | None:
    return None if threads is None else whole_number("threads", threads, 1, 1024)
