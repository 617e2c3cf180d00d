"""What the map draws of the rows themselves: points, paths and names, at one moment or as a film of them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base import Floats, Ints, Mask, sample_rows
from ...pipeline import prepared
from ...view.scene import Scene
from .base import Json, plain, short
from .colouring import Colouring
from .map_labels import (
    LABEL_CANDIDATES,
    group_labels,
    label_column,
    labelled_on_paper,
    row_labels,
    shows_group_names,
    shows_labels,
)
from .marks import Marks, point_marks, shape_key
from .paths import Paths, find_paths, last_rows, path_owners, path_traces
from .points import colour_key, hover_texts, point_size, point_traces, trace_type
from .thinning import Range
from .timeline import Timeline

CROWD, MOST_TURNS, MOST_TRACES = 1_000, 8, 24
FILM_ROWS = 12_000
FILM_ROWS_AT_ONCE = 1_000
FILM_LABELS = 60  # at once, since placing them is most of a frame's time


@dataclass(eq=False)
class RowLayers:
    scene: Scene
    places: Floats
    colours: Colouring
    hidden: tuple[int, ...]  # groups, by the legend
    time: Timeline | None

    @cached_property
    def unhidden(self) -> Mask:
        return ~np.isin(self.colours.codes, self.hidden) if self.hidden else np.ones(len(self.places), bool)

    @cached_property
    def now(self) -> int | None:
        return self.time.now if self.time else None

    @cached_property
    def at_a_moment(self) -> float:
        """About how many rows there are. Points go by this, so as to keep their size while time passes."""
        return len(self.places) / max(len(self.time.stops()), 1) if self.time else len(self.places)

    @cached_property
    def marks(self) -> Marks:
        return point_marks(self.scene, self.colours, self.at_a_moment)

    @cached_property
    def paths(self) -> Paths | None:
        return find_paths(self.scene, self.places, self.colours, self.time, self.unhidden)

    @cached_property
    def _keyed(self) -> bool:
        return bool(self.time or self.marks.shapes or self.marks.sizes or self._turns > 1)

    @cached_property
    def _turns(self) -> int:
        """In a crowd the groups take turns, or the last one drawn would hide the others."""
        flat = self.places.shape[1] == 2 and self.colours.values is None and not (self.time or self.marks.sizes)
        if len(self.places) < CROWD or not flat or self.scene.draft:
            return 1
        groups = int(np.count_nonzero(np.bincount(self.colours.codes)))
        return max(1, min(MOST_TURNS, MOST_TRACES // groups)) if groups > 1 else 1

    @cached_property
    def _following(self) -> Scene:
        """A selected row is there at one moment only. At the others, the rows on its path stand out in its place."""
        scene, owners = self.scene, path_owners(self.scene)
        if owners is None or scene.selected is None:
            return scene
        following = scene.with_view()
        following.selected = scene.selected | (np.isin(owners, owners[scene.selected]) & (owners >= 0))
        return following

    def traces(self, shown: Ints, over_image: bool) -> list[Json]:
        scene = self.scene if self.now is None else self._following
        size = 3 if over_image else point_size(self.at_a_moment) if self.now is not None else None
        if self.paths and not size:
            size = 0.65 * point_size(len(shown))  # so that the lines show between them
        texts, size, points = hover_texts(scene, shown), size or point_size(len(shown)), []
        kind = trace_type(scene, len(shown), self.places.shape[1])
        for turn in range(turns := 1 if over_image else self._turns):
            rows, told = shown[turn::turns], texts and texts[turn::turns]
            coordinates = dict(zip("xyz", self.places[rows].T, strict=False))
            points += point_traces(scene, self.colours, rows, coordinates, told, size, self.marks, type=kind)
        lines = path_traces(scene, self.paths, self.colours, self.now) if self.paths else []
        return lines + self._with_legend(points)

    def keys(self) -> list[Json]:
        dimensions, shapes = self.places.shape[1], self.marks.shapes
        colours = (
            self._with_legend(colour_key(self.scene, self.colours, self.marks, dimensions), True) if self._keyed else []
        )
        return colours + (shape_key(self.scene, shapes, dimensions) if shapes else [])

    def _with_legend(self, traces: list[Json], are_keys: bool = False) -> list[Json]:
        for trace in (trace for trace in traces if "meta" in trace):
            if trace["meta"]["group"] in self.hidden:
                trace["visible"] = "legendonly"
            if self._keyed:
                trace |= {"legendgroup": str(trace["meta"]["group"]), "showlegend": are_keys}
        return traces

    def group_labels(self, rows: Ints) -> list[Json]:
        return group_labels(self.scene, self.colours, self.places, rows) if shows_group_names(self.scene) else []

    def row_labels(
        self, shown: Ints, on_view: Mask, window: tuple[Range, Range] | None
    ) -> tuple[list[Json], int | None]:
        """A whole path is named once, at its end.

        Too many names are narrowed to the `window`, and then come with the number there that are still left out.
        """
        scene, shown = self._following, shown[self.unhidden[shown]]
        named: Ints = np.flatnonzero(on_view)
        column, owners = label_column(scene), path_owners(scene)
        if owners is not None and self.now is None and labelled_on_paper(scene) is None:
            ends = last_rows(owners, self.time, shown)
            if column and len(set(column.texts(scene[prepared].rows[shown[:FILM_ROWS]]))) <= len(ends):
                shown = named = ends
            else:
                scene = self.scene
        wanted, unlisted = shows_labels(scene), None
        if wanted and len(named) > LABEL_CANDIDATES and labelled_on_paper(scene) is None:
            inside = np.ones(len(self.places), bool)
            for values, ends_of_axis in zip(self.places.T, window or (), strict=False):
                inside &= (values >= min(ends_of_axis)) & (values <= max(ends_of_axis))
            shown = shown[(inside if scene.selected is None else inside | scene.selected)[shown]]
            unlisted = int(inside[named].sum() - min(inside[shown].sum(), LABEL_CANDIDATES))
        return row_labels(scene, self.places, shown, column, wanted), unlisted

    def moment_title(self, step: int | None) -> Json:
        """An annotation that says which moment is on view."""
        text = plain(short(self.time.name(self.scene, step), 44)) if self.time and step is not None else ""
        font = {"size": (28 if len(text) <= 12 else 15) * self.scene.theme.scale, "color": self.scene.theme.faint}
        corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "bottom"}
        return {"text": text, "visible": bool(text), "font": font, "showarrow": False, **corner}

    def film(self, time: Timeline) -> Json:
        """All that assets/timeline.js needs to draw any moment without asking the server. Many rows are sampled."""
        scene, stops = self._following, time.stops()
        rows: Ints = np.flatnonzero(self.unhidden & (time.steps >= 0))
        most = min(FILM_ROWS, FILM_ROWS_AT_ONCE * len(stops))
        if len(rows) > most and self.paths and len(self.paths.rows):
            rows = self.paths.rows
        rows = rows[sample_rows(len(rows), most, scene.recipe.seed)]
        coordinates = dict(zip("xyz", self.places[rows].T, strict=False))
        size = point_size(min(self.at_a_moment, FILM_ROWS_AT_ONCE))
        kind = trace_type(scene, 0, len(coordinates))
        points = point_traces(scene, self.colours, rows, coordinates, None, size, self.marks, time.steps, type=kind)
        lines = path_traces(scene, self.paths, self.colours, None, filmed=True) if self.paths else []
        column, wanted, frames = label_column(scene), shows_labels(scene), []
        for step in stops:
            there = rows[time.steps[rows] == step]
            labels = self.group_labels(there) + row_labels(scene, self.places, there, column, wanted)[:FILM_LABELS]
            frames.append(
                {"moment": time.values[step], "step": step, "labels": labels, "title": self.moment_title(step)}
            )
        return {"traces": lines + self._with_legend(points), "frames": frames}
