"""Values as Python source. The user's text reaches a script through here alone, so it is always a string."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

LINE_WIDTH = 100


def literal(value: Any, indent: str = "") -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str):
        text = repr(value)
        return text if '"' in value else f'"{text[1:-1]}"'
    inner = indent + "    "
    if isinstance(value, Mapping):
        return _bracketed("{}", [f"{literal(key)}: {literal(item, inner)}" for key, item in value.items()], indent)
    if isinstance(value, list | tuple):
        return _bracketed("[]", [literal(item, inner) for item in value], indent)
    return repr(value)


def row_numbers(rows: Iterable[int]) -> str:
    """A rising list, with its longer runs as ranges."""
    numbers = np.fromiter(rows, int)
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    items = [[f"*range({run[0]}, {run[-1] + 1})"] if len(run) > 4 else map(str, run) for run in runs]
    return _bracketed("[]", [item for run in items for item in run], "")


def _bracketed(brackets: str, items: list[str], indent: str) -> str:
    if len(flat := ", ".join(items)) <= LINE_WIDTH - 20 - len(indent) and "\n" not in flat:
        return f"{brackets[0]}{flat}{brackets[1]}"
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > LINE_WIDTH - 6 - len(indent):
            lines.append("")
        lines[-1] += f"{item}, "
    body = "".join(f"{indent}    {line.rstrip()}\n" for line in lines)
    return f"{brackets[0]}\n{body}{indent}{brackets[1]}"
