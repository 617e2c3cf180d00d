"""t-SNE: a map that keeps each row near the rows it most resembles."""

from collections.abc import Iterator
from typing import Literal

from ..base import Fix, Floats, Message, Notice, Progress, UserError, parameter, say
from ..base.distances import ANY_DISTANCE
from ..prepare.prepared import Prepared
from ..space import coordinates, nearest_neighbours, neighbour_seconds
from .method import Embedding, ReduceOptions, Reducer
from .neighbour_maps import phases, require_rows
from .placement import draw_sample, placement_seconds

ITERATIONS = 250
USUAL_PERPLEXITY = 30
FITTED_AT_MOST = 100_000
ROWS_TIMES_PERPLEXITY_AT_MOST = 8_000_000  # memory grows with this product


class TsneOptions(ReduceOptions):
    method: Literal["tsne"] = "tsne"
    components: int = parameter(2, 2, 3)
    perplexity: float | None = parameter(None, 2, 500)
    stop_at: int | None = parameter(None, 0, ITERATIONS, place="hidden")

    def sentences(self, **words: Message) -> Iterator[Message]:
        yield from super().sentences(**words)
        if self.stop_at is not None:
            yield say("report.option.stop_at", value=self.stop_at)


def fit_tsne(data: Prepared, options: TsneOptions, seed: int, progress: Progress) -> Embedding:
    """Each draft is a whole result: fitting with its options gives it again."""
    from ..kernels.first_layout import first_layout
    from ..kernels.tsne_affinities import affinities
    from ..kernels.tsne_descent import descend, effort

    check_tsne(data, options)
    perplexity = options.perplexity or float(_suggested(len(data.values)))

    def result(iteration: int, scores: Floats, notices: tuple[Notice, ...] = ()) -> Embedding:
        stop_at = iteration if iteration < ITERATIONS else None
        if stop_at is not None:
            finish = Fix(say("tsne.finish"), {"reduce.stop_at": None})
            stopped = say("tsne.stopped", done=iteration, total=ITERATIONS)
            notices += (Notice(stopped, "reduce.method", (finish,), warning=True),)
        settled = options.model_copy(update={"perplexity": perplexity, "stop_at": stop_at})
        return Embedding(scores, settled, notices=notices, begun=iteration > 0)

    start = first_layout(coordinates(data.points, options.components), options.components, seed)
    if options.stop_at == 0:
        return result(0, start)
    phase = phases(progress, _phase_seconds(data, options), lambda: result(0, start))
    phase[0](0)
    sample = draw_sample(data.points, FITTED_AT_MOST, seed, phase[0])
    layouts = descend(affinities(sample.points, perplexity, phase[1], nearest_neighbours), start[sample.rows])

    def current() -> Embedding:
        return result(iteration, sample.complete(layout()), sample.notices)

    last = options.stop_at or ITERATIONS
    for iteration in range(1, last + 1):
        layout = next(layouts)
        phase[2](effort(iteration) / effort(last), current)
    return current()


def _suggested(rows: int) -> int:
    return min(USUAL_PERPLEXITY, max((rows - 1) // 3, 2))


def check_tsne(data: Prepared, options: TsneOptions) -> None:
    require_rows(rows := len(data.values))
    affordable = ROWS_TIMES_PERPLEXITY_AT_MOST // min(rows, FITTED_AT_MOST)
    # At rows - 1 every row is equally a neighbour of every other, and the map says nothing.
    most = min(rows - 2, affordable)
    if options.perplexity and options.perplexity > most:
        fix = Fix(say("tsne.use_perplexity", value=_suggested(rows)), {"reduce.perplexity": None})
        message = say("tsne.perplexity_too_large", value=options.perplexity, rows=rows, most=most)
        raise UserError(message, "reduce.perplexity", (fix,))


def _phase_seconds(data: Prepared, options: TsneOptions) -> tuple[float, float, float]:
    """For placing the rows outside the sample, for the affinities, and for the descent."""
    from ..kernels.tsne_descent import effort

    rows, columns = data.points.shape
    fitted, perplexity = min(rows, FITTED_AT_MOST), options.perplexity or _suggested(rows)
    iterations = ITERATIONS if options.stop_at is None else options.stop_at
    per_step, per_coordinate, per_neighbour = 5e-5, 5e-8, 1.5e-9
    return (
        placement_seconds(rows, columns, FITTED_AT_MOST),
        neighbour_seconds(fitted, columns, int(3 * perplexity), fitted),
        iterations * per_step
        + effort(iterations) * fitted * (per_coordinate * options.components + per_neighbour * perplexity),
    )


SCRIPT = """\
from sklearn.manifold import TSNE
# {{ t("tsne_differs") }}
{% if options.stop_at is not none %}
# {{ t("tsne_stopped") }}
{% endif %}
tsne = TSNE({{ options.components }}, perplexity={{ options.perplexity }}, max_iter=750, {{ 'init="random", ' if values_width < options.components or distance.metric == "precomputed" }}random_state={{ recipe.seed }})
scores = {{ "tsne.fit_transform(values.to_numpy())" if distance.metric == "euclidean" else "tsne.set_params(metric=METRIC).fit_transform(measured)" }}
"""  # noqa: E501

METHOD = Reducer(
    options=TsneOptions,
    prefix="TSNE",
    fit=fit_tsne,
    check=check_tsne,
    seconds=lambda data, options: sum(_phase_seconds(data, options)),
    script=SCRIPT,
    takes_categories=True,
    distances=ANY_DISTANCE,
    keeps_distances=False,
    wording=("maps",),
)
