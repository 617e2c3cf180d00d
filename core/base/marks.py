"""What a user has written on a result. It changes no fit, and outlasts every change of settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from .arrays import Floats
from .options import LARGEST_WHOLE_NUMBER, Options
from .rowset import RowSet

LONGEST_NAME = 80
REMEMBERED_FEATURES = 60
MOST_MARKS = 500  # in one list; far more than anyone types
Number = Annotated[int, Field(gt=0, le=LARGEST_WHOLE_NUMBER)]
MarkT = TypeVar("MarkT", bound="Mark")


class Mark(Options):
    """Tied to what its component or cluster looked like, since numbers change with settings."""

    looks_like: dict[str, float]  # a component's loadings, or a cluster's means in original units

    def among_features(self, positions: Mapping[str, int]) -> tuple[Floats, list[int]] | None:
        """Its values for those of the features that it knows, and their positions. None where most are gone."""
        shared = [feature for feature in self.looks_like if feature in positions]
        if 2 * len(shared) <= len(self.looks_like):
            return None
        return np.array([self.looks_like[feature] for feature in shared]), [positions[feature] for feature in shared]


class ClusterRows(Options):
    """A cluster's rows and the other analysed rows: how many they were, and a bounded sample of each."""

    table: str
    size: PositiveInt
    others: NonNegativeInt
    inside: tuple[Number, ...] = Field(min_length=1)  # data rows, from 1
    outside: tuple[Number, ...] = ()


class Name(Mark):
    text: str = Field(min_length=1, max_length=LONGEST_NAME)
    directed: bool = False  # the component is to point as `looks_like` does; recipes of version 1 left that to `flip`
    among: int = 0  # how many clusters there were
    rivals: dict[str, tuple[float, ...]] = Field(default_factory=dict)  # by feature, the other clusters' means
    colour: int = 0  # the number whose colour the cluster had, which it keeps
    segment: bool = False  # the cluster was called a segment
    rows: ClusterRows | None = None
    total: float = Field(0, ge=0, allow_inf_nan=False)  # to which each row had been scaled, if totals were evened out


class Marks(Options):
    # A component's number, or its loadings as it should point.
    flip: tuple[Number | Mark, ...] = Field((), max_length=MOST_MARKS)
    groups: dict[str, RowSet] = Field(default_factory=dict)
    component_names: tuple[Name, ...] = Field((), max_length=MOST_MARKS)
    cluster_names: tuple[Name, ...] = Field((), max_length=MOST_MARKS)


def look(features: Sequence[str], values: Floats, importance: Floats) -> dict[str, float]:
    """What a mark remembers: the values of the most telling features."""
    telling = np.argsort(-importance, kind="stable")[:REMEMBERED_FEATURES]
    return {features[j]: float(values[j]) for j in telling if np.isfinite(values[j])}


@dataclass(frozen=True)
class Match(Generic[MarkT]):
    """The one component or cluster that a mark fits."""

    mark: MarkT
    place: int  # a component's position from 0, or a cluster's number from 1
    closeness: float  # up to 1


def closest(matches: Iterable[Match[MarkT]]) -> dict[int, MarkT]:
    """By place. Of marks that fit one thing the closest wins, and of equally close ones the later."""
    return {match.place: match.mark for match in sorted(matches, key=lambda match: round(match.closeness, 6))}
