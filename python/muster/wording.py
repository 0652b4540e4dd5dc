"""The program's advice is for the command line. These put it in Python's terms."""

from __future__ import annotations

import re
import shlex


def of_failure(message: str) -> str:
    return re.sub(r"put `(\w+) = (\S+)` at the top of the job file", r"pass `\1=\2`", message)


def of_news(news: str) -> str:
    return news.replace("add `--resume always`", 'pass `resume="always"`')


def of_table(table: str) -> str:
    return re.sub(
        r"`muster replay` shows it with --iteration (\d+)(?: --variant (.+))?$", _call, table, flags=re.MULTILINE
    )


def _call(hint: re.Match[str]) -> str:
    variant = f", {shlex.split(hint[2])[0]!r}" if hint[2] else ""
    return f"`replay({hint[1]}{variant})` shows it"
