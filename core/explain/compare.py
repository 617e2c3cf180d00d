"""Two results of the same table, lined up so that only real differences show."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..base import Floats, Ints
from ..base.marks import Marks
from ..cluster.method import NOISE
from ..pipeline import clustering, embedding, idle_settings, prepared, reducer, resolved_recipe
from ..prepare.prepared import SetAside
from .agreement import agreement
from .names import directed_axes

NOT_SETTINGS = {"version", "roles", "truth", "supplementary", "new_rows_sheet", "made_on", *Marks.model_fields}
# What CA and MCA do, whatever the recipe keeps for other methods.
IN_CORRESPONDENCE = {"scaling": "none", "distance": "chi_squared", "log": False, "even_totals": False}


@dataclass(frozen=True, eq=False)
class Comparison:
    signs: Floats  # for each pinned component, so that it points the way of the current one, unless it is marked
    numbers: Ints | None  # for each pinned cluster (0 is noise), the current cluster it matches, or a new number
    moved: Ints | None  # table rows in both results whose cluster differs after matching
    ari: float | None
    shared_rows: int
    settings: list[tuple[str, Any, Any]]  # recipe path, pinned value, current value


def compare(pinned: Analysis, current: Analysis) -> Comparison:
    shared, before, after = _shared_rows(pinned[prepared].rows, current[prepared].rows)
    old, new = pinned[embedding].scores, current[embedding].scores
    signs = np.ones(old.shape[1])
    # A map of neighbours can be mirrored too. Amounts, as of NMF's parts, have no sign to choose.
    if len(shared) > 1 and (pinned[embedding].signed_axes or not reducer(pinned.recipe).keeps_distances):
        for j in set(range(min(old.shape[1], new.shape[1]))) - set(directed_axes(pinned)):
            signs[j] = np.copysign(1, (old[before, j] - old[before, j].mean()) @ new[after, j])
    settings = changed_settings(pinned, current)
    first, second = pinned.get(clustering), current.get(clustering)
    if first is None or second is None or not len(shared):
        return Comparison(signs, None, None, None, len(shared), settings)
    match = agreement(first.labels[before], second.labels[after])
    numbers = _matched_numbers(match.counts, len(first.sizes), len(second.sizes))
    moved = shared[numbers[first.labels[before]] != second.labels[after]]
    return Comparison(signs, numbers, moved, match.ari, len(shared), settings)


def _shared_rows(first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    before = np.flatnonzero(np.isin(first, second, assume_unique=True))
    return first[before], before, np.searchsorted(second, first[before])


def _matched_numbers(counts: Ints, pinned_count: int, current_count: int) -> Ints:
    from scipy.optimize import linear_sum_assignment

    overlap = counts[1:, 1:]
    numbers = np.full(pinned_count + 1, -1)
    numbers[NOISE] = NOISE
    for old, new in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[old, new]:
            numbers[old + 1] = new + 1
    unmatched = numbers < 0
    numbers[unmatched] = current_count + 1 + np.arange(np.count_nonzero(unmatched))
    return numbers


def _settings(analysis: Analysis) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    settings = resolved_recipe(analysis).model_dump(mode="json", exclude=NOT_SETTINGS)
    settings["features"] = list(dict.fromkeys(analysis[prepared].transform.sources))  # not those left out as sparse
    settings |= {key: IN_CORRESPONDENCE[key] for key in idle_settings(analysis.recipe)}
    for key, value in settings.items():
        nested = key in ("reading", "reduce", "cluster")
        flat |= {f"{key}.{name}": inner for name, inner in value.items()} if nested else {key: value}
    return flat


def changed_settings(pinned: Analysis, current: Analysis) -> list[tuple[str, Any, Any]]:
    before, now = _settings(pinned), _settings(current)
    changed = [key for key in now if key in before and before[key] != now[key]]
    if "set_aside" in changed:
        for settings, analysis in ((before, pinned), (now, current)):
            settings["set_aside"] = int(np.count_nonzero(analysis[prepared].set_aside == SetAside.by_hand))
    return [(key, before[key], now[key]) for key in changed]
