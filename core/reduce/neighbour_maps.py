"""What t-SNE and UMAP share: identical rows, the start, the sample, the drafts and an early stop."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import Self

from ..base import Fix, Floats, Ints, Message, Notice, Progress, UserError, parameter, say
from ..space import Points, compared, coordinates, neighbour_seconds
from ..space.identical import identical_rows
from .facing import pca_signs, turned_towards
from .method import CategoryOptions, Embedding
from .placement import draw_wide_sample, phases, placement_seconds

FEWEST_ROWS = 4
FITTED_AT_MOST = 100_000
STEPS = 250
SECONDS_PER_STEP = 5e-5  # however few the rows

Layouts = Iterator[Callable[[], Floats]]  # after each step, what gives the layout until the next


class MapOptions(CategoryOptions):
    components: int = parameter(2, 1, 3, place="hidden")  # set by the map's 2D and 3D
    stop_at: int | None = parameter(None, 0, STEPS, place="hidden")
    upright: bool = parameter(True, place="hidden")  # in format 1, a map lay as the descent had left it

    @property
    def steps(self) -> int:
        return STEPS if self.stop_at is None else self.stop_at

    def sentences(self, **words: Message) -> Iterator[Message]:
        yield from super().sentences(**words)
        if self.stop_at is not None:
            yield say("report.option.stop_at", value=self.stop_at)


@dataclass(frozen=True, eq=False)
class Distinct:
    """One of each set of identical rows. Only these are mapped, as copies would push each other apart."""

    points: Points
    kinds: Ints  # for each of all the rows, its position among them
    all_rows: Points

    @classmethod
    def of(cls, points: Points) -> Self:
        first, kinds = identical_rows(compared(points))
        return cls(points if len(first) == len(points) else points[first], kinds, points)

    def __len__(self) -> int:
        return len(self.points)


def require_rows(rows: int) -> None:
    if rows < FEWEST_ROWS:
        use_pca = Fix(say("tsne.use_pca"), {"reduce": {"method": "pca"}})
        raise UserError(say("tsne.too_few_rows", rows=rows, fewest=FEWEST_ROWS), "reduce.method", (use_pca,))


def lowered(at: str, asked: float | None, used: float, rows: Distinct) -> tuple[Notice, ...]:
    """Says so where a neighbourhood was too large for the rows that differ."""
    return () if asked in (None, used) else (Notice(say("tsne.lowered", rows=len(rows), asked=asked, used=used), at),)


def phase_seconds(points: Points, neighbours: int, steps: int, per_row: float) -> tuple[float, float, float]:
    """For placing the rows outside the sample, for the neighbours, and for the steps, which take `per_row` in all."""
    rows, columns = points.shape
    fitted = min(rows, FITTED_AT_MOST)
    return (
        placement_seconds(rows, columns, FITTED_AT_MOST),
        neighbour_seconds(fitted, columns, neighbours, fitted),
        steps * SECONDS_PER_STEP + fitted * per_row,
    )


def draw_map(
    rows: Distinct,
    options: MapOptions,
    seed: int,
    progress: Progress,
    *,
    descend: Callable[[Points, Floats, Progress], Layouts],
    seconds: tuple[float, float, float],
    effort: Callable[[int], float] = float,
    notices: tuple[Notice, ...] = (),
) -> Embedding:
    """Each draft is a whole result: fitting with its options gives it again.

    `descend` takes the points, their start, and a progress for finding their neighbours. `seconds` are
    from `phase_seconds`. `effort` is that of the first so many steps.
    """
    from ..kernels.first_layout import first_layout

    def result(step: int, scores: Floats, said: tuple[Notice, ...]) -> Embedding:
        stop_at = step if step < STEPS else None
        if stop_at is not None:
            finish = Fix(say("tsne.finish"), {"reduce.stop_at": None})
            said += (Notice(say("tsne.stopped", done=step, total=STEPS), "reduce.method", (finish,), warning=True),)
        settled = options.model_copy(update={"stop_at": stop_at})
        return Embedding(scores[rows.kinds], settled, notices=said, begun=step > 0)

    start = first_layout(coordinates(rows.points, options.components), options.components, seed)
    if options.upright:
        start *= pca_signs(start[rows.kinds], rows.all_rows)
    if not options.steps:
        return result(0, start, notices)
    phase = phases(progress, seconds, lambda: result(0, start, notices))
    phase[0](0)
    sample = draw_wide_sample(rows.points, FITTED_AT_MOST, seed, phase[0])
    # So few points have no neighbourhoods, and their principal components show them as they are.
    layouts = repeat(start.copy) if len(rows) < FEWEST_ROWS else descend(sample.points, start[sample.rows], phase[1])

    def current() -> Embedding:
        laid = turned_towards(start[sample.rows], layout()) if options.upright else layout()
        return result(step, sample.complete(laid), notices + sample.notices)

    for step in range(1, options.steps + 1):
        layout = next(layouts)
        phase[2](effort(step) / effort(options.steps), current)
    return current()
