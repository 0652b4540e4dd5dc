"""Who may do what on a fleet."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from . import program
from .records import Record


class Accounts:
    """The methods of a `Fleet` for users, teams and webhooks. Each does what the `muster` command of its name does."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        self._settings = settings

    def users(self) -> list[Record]:
        """For an admin. Each has its `cpu_hours` of this month, and its `cpu_hours_max`."""
        return [Record(user) for user in self._json("user", "list")]

    def create_user(self, name: str) -> str:
        """For an admin. Gives their first API token."""
        return str(self._json("user", "create", "--", name)["token"]["secret"])

    def cap(self, user: str, cpu_hours: float | None) -> None:
        """For an admin. It holds for each calendar month, and None lifts it."""
        self._json("user", "cap", "--", user, str(cpu_hours))

    def teams(self) -> list[Record]:
        return [Record(team) for team in self._json("team", "list")]

    def create_team(self, team: str, *users: str) -> None:
        """For an admin. Its members see each other's jobs."""
        self._do("team", "create", "--", team, *users)

    def add_to_team(self, team: str, *users: str) -> None:
        self._do("team", "add", "--", team, *users)

    def remove_from_team(self, team: str, *users: str) -> None:
        self._do("team", "remove", "--", team, *users)

    def delete_team(self, team: str) -> None:
        self._do("team", "delete", "--", team)

    def allow(self, *nodes: str, user: str | None = None, team: str | None = None) -> None:
        """Lets them run jobs on your nodes. Their functions and commands then have the rights of the node's process."""
        self._do("allow", *program.flags(user=user, team=team), "--", *nodes)

    def disallow(self, *nodes: str, user: str | None = None, team: str | None = None) -> None:
        """Takes that right away, and stops their work on those nodes."""
        self._do("disallow", *program.flags(user=user, team=team), "--", *nodes)

    def webhooks(self) -> Record:
        """Your `webhooks`, and the addresses that are `allowed`."""
        return Record(self._json("webhook", "list"))

    def add_webhook(self, url: str) -> Record:
        """It is called whenever one of your jobs ends. Its `secret` signs the calls, and is not given again."""
        return Record(self._json("webhook", "add", "--", url))

    def remove_webhook(self, id: str) -> None:
        self._do("webhook", "remove", "--", id)

    def allow_webhooks(self, url: str) -> None:
        """For an admin. Everyone's webhooks may then go to that address, and below it."""
        self._do("webhook", "allow", "--", url)

    def disallow_webhooks(self, url: str) -> None:
        self._do("webhook", "disallow", "--", url)

    def _json(self, noun: str, verb: str, *words: str) -> Any:
        return program.command([noun, verb, "--json", *words], self._settings)

    def _do(self, *words: str) -> None:
        program.output(list(words), self._settings)
