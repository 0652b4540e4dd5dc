"""Changes to a job that exists already, as `--set` takes them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from .errors import InputError
from .plain import plain

#: Values by their keys, such as {"inputs.price": 4}. None takes a key out.
Changes = Mapping[str, Any]


def spelled(changes: Changes | None) -> tuple[str, ...]:
    if not isinstance(changes or {}, Mapping):
        raise InputError('expected changes like {"inputs.price": 4}')
    return tuple(
        f"{key}={'' if value is None else json.dumps(plain(value, key), ensure_ascii=False)}"
        for key, value in (changes or {}).items()
    )
