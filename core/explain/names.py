"""The user's names and flips: where they show, which match nothing, and the recipe edits that change them.

Numbers change with the settings and with next month's data, so a mark follows what it was given to. One that matches
nothing stays in the recipe, and returns with its component or cluster.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..analysis import Analysis
from ..base import Message, Notice, UserError, say
from ..base.marks import LONGEST_NAME, Mark, Marks, Match, Name, closest, look
from ..cluster.method import ClusterOptions
from ..pipeline import clusterer, clustering, embedding, fitted, prepared, table_identity, used_clusterer
from ..reduce.axes import axis_matches, directions, opposes
from .profiles import profiles
from .same_cluster import cluster_matches, cluster_rows, rival_means

Item = Mark | int  # of one of the recipe's lists of marks


def _component_matches(analysis: Analysis) -> list[Match[Name]]:
    names = analysis.recipe.component_names
    return axis_matches(names, analysis[fitted], analysis[prepared].features) if names else []


def component_names(analysis: Analysis) -> dict[int, Name]:
    """By component position, from 0."""
    return closest(_component_matches(analysis))


def directed_axes(analysis: Analysis) -> dict[int, Mark]:
    """By position, the marks that decide which way a component points."""
    numbered = {flip - 1 for flip in analysis.recipe.flip if isinstance(flip, int)}
    found = directions(analysis.recipe, analysis[fitted], analysis[prepared].features)
    return {position: mark for position, mark in found.items() if position not in numbered}


def cluster_names(analysis: Analysis) -> dict[int, Name]:
    """By cluster number, from 1."""
    return closest(cluster_matches(analysis))


def cluster_word(analysis: Analysis) -> str:
    """Segments stay so called once they have names, though a recipe or the user then takes over from Auto."""
    found, names = analysis[clustering], analysis.recipe.cluster_names
    return "segment" if found.choice is None and any(name.segment for name in names) else found.word


def cluster_colours(analysis: Analysis) -> dict[int, int]:
    """For each cluster, the number whose colour it wears: its own, unless a name has brought one along."""
    numbers = range(1, len(analysis[clustering].sizes) + 1)
    wearers = {name.colour: number for number, name in cluster_names(analysis).items() if name.colour in numbers}
    colours = {number: colour for colour, number in wearers.items()}
    free = (colour for colour in numbers if colour not in wearers)
    return {number: colours.get(number) or next(free) for number in numbers}


def _flips_at(analysis: Analysis) -> list[tuple[int, Item]]:
    """The flips that fit a component, each with its position."""
    if not (flips := analysis.recipe.flip):
        return []
    fit = analysis[fitted]
    matches = axis_matches([flip for flip in flips if isinstance(flip, Mark)], fit, analysis[prepared].features)
    numbers = [flip for flip in flips if isinstance(flip, int) and fit.signed_axes and flip <= fit.scores.shape[1]]
    return [*((match.place, match.mark) for match in matches), *((number - 1, number) for number in numbers)]


def _unmatched_flips(analysis: Analysis) -> list[Item]:
    """Also those that another mark on the same component overrules."""
    heeded = [
        flip
        for position, flip in _flips_at(analysis)
        if isinstance(flip, int) or not opposes(flip, analysis[embedding], analysis[prepared].features, position)
    ]
    return [flip for flip in analysis.recipe.flip if flip not in heeded]


def _not_shown(names: Sequence[Name], shown: Mapping[int, Name]) -> list[Item]:
    texts = {name.text for name in shown.values()}
    return [name for name in names if name.text not in texts]


# By recipe key, its items that match nothing in this result.
UNMATCHED: dict[str, Callable[[Analysis], list[Item]]] = {
    "component_names": lambda analysis: _not_shown(analysis.recipe.component_names, component_names(analysis)),
    "flip": _unmatched_flips,
    "cluster_names": lambda analysis: _not_shown(analysis.recipe.cluster_names, cluster_names(analysis)),
}


def texts_of(items: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(item.text for item in items if isinstance(item, Name)))


def unmatched_message(analysis: Analysis, key: str, items: Sequence[Item]) -> Message:
    """Clusters that were named in another table are best kept by placing this one on that."""
    tables = {item.rows.table for item in items if isinstance(item, Name) and item.rows}
    elsewhere = analysis.recipe.clustered and tables and table_identity(analysis) not in tables
    return say(f"pipeline.unmatched.{'other_table' if elsewhere else key}", names=texts_of(items), n=len(items))


def unmatched_notices(analysis: Analysis) -> list[Notice]:
    found = {key: find(analysis) for key, find in UNMATCHED.items()}
    return [Notice(unmatched_message(analysis, key, items), key) for key, items in found.items() if items]


def delete_unmatched(analysis: Analysis, key: str, text: str | None = None) -> dict[str, Any]:
    """The recipe edit that deletes the name `text`, or else all the unmatched items, of one list."""
    unwanted = [item for item in UNMATCHED[key](analysis) if text is None or text in texts_of([item])]
    return _edit(analysis, key, unwanted)


def name_component(analysis: Analysis, position: int, text: str) -> dict[str, Any]:
    """The recipe edits that name a component as it now points; an empty text takes its name away."""
    return _mark_component(analysis, position, _tidy(text), position in analysis[embedding].flipped)


def flip_component(analysis: Analysis, position: int, flipped: bool) -> dict[str, Any]:
    name = component_names(analysis).get(position)
    return _mark_component(analysis, position, name.text if name else "", flipped)


def _mark_component(analysis: Analysis, position: int, text: str, flipped: bool) -> dict[str, Any]:
    """One mark says all: a name carries its direction, so only a component without a name needs a flip."""
    fit = analysis[fitted]
    if fit.loadings is None or not 0 <= position < len(fit.loadings):
        raise UserError(say("pipeline.gone"))
    loadings = fit.loadings[position] * (-1 if flipped and fit.signed_axes else 1)
    looks_like = look(analysis[prepared].features, loadings, np.abs(loadings))
    name = Name(text=text, looks_like=looks_like, directed=True) if text else None
    flip = Mark(looks_like=looks_like) if flipped and not text else None
    replaced = _replaced(analysis.recipe.component_names, _component_matches(analysis), position, text)
    old_flips = [old for place, old in _flips_at(analysis) if place == position]
    return _edit(analysis, "component_names", replaced, name) | _edit(analysis, "flip", old_flips, flip)


def cluster_look(analysis: Analysis, number: int) -> dict[str, float]:
    """A cluster's means in original units, on the features that best tell the clusters apart."""
    described = analysis[profiles]
    moments = described.moments
    return look(described.features, moments.means[number], np.abs(moments.standard_scores[1:]).max(axis=0))


def name_cluster(analysis: Analysis, number: int, text: str) -> dict[str, Any]:
    if not 1 <= number <= len(analysis[clustering].sizes):
        raise UserError(say("pipeline.gone"))
    name = _cluster_name(analysis, number, text) if (text := _tidy(text)) else None
    replaced = _replaced(analysis.recipe.cluster_names, cluster_matches(analysis), number, text)
    return _edit(analysis, "cluster_names", replaced, name)


def _cluster_name(analysis: Analysis, number: int, text: str) -> Name:
    looks_like, evened = cluster_look(analysis, number), analysis[prepared].transform.row_totals
    return Name(
        text=text,
        looks_like=looks_like,
        among=len(analysis[clustering].sizes),
        rivals=rival_means(analysis, number, looks_like),
        colour=cluster_colours(analysis)[number],
        segment=cluster_word(analysis) == "segment",
        rows=cluster_rows(analysis, number),
        total=evened.total if evened else 0,
    )


def renewed_cluster_names(analysis: Analysis) -> tuple[Name, ...]:
    """With the means that their clusters have now. A filter since the naming moves those, and will in the next file."""
    shown = {id(name): _cluster_name(analysis, number, name.text) for number, name in cluster_names(analysis).items()}
    return tuple(shown.get(id(name), name) for name in analysis.recipe.cluster_names)


def _tidy(text: str) -> str:
    return text.strip()[:LONGEST_NAME]


def _replaced(names: Sequence[Name], matches: Sequence[Match[Name]], place: int, text: str) -> list[Item]:
    """The names that give way to `text`. One that matches nothing moves here when it is typed again."""
    if not text:
        return [match.mark for match in matches if match.place == place]
    shown = closest(matches)
    waiting = [name for name in names if name.text == text and name not in shown.values()]
    return [*waiting, shown[place]] if place in shown else [*waiting]


def _edit(analysis: Analysis, key: str, without: Sequence[Item], added: Item | None = None) -> dict[str, Any]:
    items = [item for item in getattr(analysis.recipe, key) if item not in without or item == added]
    if added is not None and added not in items:
        items.append(added)
    listed = [item if isinstance(item, int) else item.model_dump(mode="json", exclude_defaults=True) for item in items]
    return {key: listed}


def anchor_components(analysis: Analysis) -> dict[str, Any]:
    """The edits that tie flips by number, and names without a direction, to the components as they now point."""
    loose = {position for position, name in component_names(analysis).items() if not name.directed}
    loose |= {position for position, flip in _flips_at(analysis) if isinstance(flip, int)}
    edits: dict[str, Any] = {}
    for position in sorted(loose):
        edits |= flip_component(_edited(analysis, edits), position, position in analysis[embedding].flipped)
    return edits


def anchor_clusters(analysis: Analysis) -> dict[str, Any]:
    """The edit that ties the names which were found by their means to this table's rows."""
    edits: dict[str, Any] = {}
    for number, name in cluster_names(analysis).items():
        if name.rows is None or name.rows.table != table_identity(analysis):
            tied = name.model_copy(update={"rows": cluster_rows(analysis, number)})
            edits = _edit(_edited(analysis, edits), "cluster_names", [name], tied)
    return edits


def _edited(analysis: Analysis, edits: Mapping[str, Any]) -> Analysis:
    marks = Marks.model_validate(edits)
    return analysis.with_recipe(analysis.recipe.model_copy(update={key: getattr(marks, key) for key in edits}))


def named_component_count(analysis: Analysis) -> int | None:
    named = analysis.recipe.component_names and component_names(analysis)
    return analysis[fitted].options.components if named else None


def named_clustering(analysis: Analysis) -> ClusterOptions | None:
    """The method and k that made clusters which have names. A radius is not held, as it suits only so many rows."""
    recipe = analysis.recipe
    named = recipe.clustered and recipe.cluster_names and cluster_names(analysis)
    if not named:
        return None
    method, found = clusterer(recipe), analysis[clustering]
    if (as_named := used_clusterer(analysis).as_named) and getattr(recipe.cluster, method.tuned, None) is None:
        return as_named(found)
    return found.options if method.choose or method.tuned == "k" else None
