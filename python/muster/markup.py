"""The program's printed result as HTML, so that a notebook shows the same digits and warnings as a terminal."""

from __future__ import annotations

import html
import itertools
import re
import unicodedata

GAP = "  "
CELL = 'style="text-align:left;white-space:pre"'


def as_html(text: str) -> str:
    parts = []
    for has_gaps, group in itertools.groupby(text.split("\n"), lambda line: GAP in line.strip()):
        lines = list(group)
        if has_gaps and len(lines) > 1:
            parts.append(_table(lines))
        else:
            parts += [f"<div>{html.escape(line)}</div>" for line in lines if line]
    return f"<div>{''.join(parts)}</div>"


def _table(lines: list[str]) -> str:
    """A column ends before a heading, at the last gap that runs through all the lines."""
    grid = [_by_width(line) for line in lines]
    headings = "".join("x" if cell.strip(" ") or not cell else " " for cell in grid[0])
    cuts = [0]
    for gap in re.finditer(r"(?<=x) {2,}(?=x)", headings):
        clear = [end for end in range(gap.start() + 2, gap.end() + 1) if all(_is_gap(row, end) for row in grid)]
        cuts += clear[-1:]
    rows = []
    for number, row in enumerate(grid):
        tag = "td" if number else "th"
        cells = ("".join(row[start:end]).strip() for start, end in zip(cuts, [*cuts[1:], None]))
        rows.append("<tr>" + "".join(f"<{tag} {CELL}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>")
    return f"<table><thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>"


def _is_gap(row: list[str], end: int) -> bool:
    return all(cell == " " for cell in row[end - len(GAP) : end])


def _by_width(line: str) -> list[str]:
    """An entry for each of a terminal's columns."""
    cells: list[str] = []
    for character in line:
        if cells and unicodedata.category(character) in ("Mn", "Me", "Cf"):
            cells[-1] += character
        else:
            cells += [character, ""] if unicodedata.east_asian_width(character) in "WF" else [character]
    return cells
