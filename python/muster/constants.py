"""A module's constants that were changed after its import, as in `model.RATE = 2`. Its source has the old ones."""

from __future__ import annotations

import ast
import collections
import sys
from collections.abc import Iterator
from typing import Any


def changed_in(name: str, source: ast.Module) -> dict[str, Any]:
    """A constant is a name that the source sets once, to a literal."""
    present = vars(sys.modules[name]) if name in sys.modules else {}
    stores = collections.Counter(_stored_names(source))
    changed = {}
    for statement in source.body:
        if not isinstance(statement, (ast.Assign, ast.AnnAssign)) or statement.value is None:
            continue
        try:
            literal = ast.literal_eval(statement.value)
        except (ValueError, TypeError):
            continue
        # These are caches and lists of findings, which a worker must fill for itself.
        if literal in (None, [], {}, set()):
            continue
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        for constant in (target.id for target in targets if isinstance(target, ast.Name)):
            if stores[constant] == 1 and repr(present.get(constant, literal)) != repr(literal):
                changed[constant] = present[constant]
    return changed


def _stored_names(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    if not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from _stored_names(child)
