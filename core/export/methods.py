"""What was done, in sentences fit for a paper. They are built from the results, never from what was asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from importlib.metadata import version
from itertools import compress
from typing import Any

import numpy as np

from ..analysis import Analysis, Stage
from ..base import Ints, Message, Notice, say
from ..base.distances import EUCLIDEAN, GIVEN
from ..choose.roles import columns_with, telling_names
from ..explain.names import cluster_word
from ..explain.stages import silhouette, truth_agreement, verdict
from ..pipeline import (
    clustered_distance,
    clustering,
    component_codes,
    embedding,
    points,
    prepared,
    reducer,
    sheet_name,
    space,
    table,
)
from ..prepare.by_row import ROW_SCALINGS
from ..prepare.prepared import SetAside, exclusions
from ..reading.describe import cell_sentences, columns_by_codes
from ..recipe import Filter
from ..shape.divide import divisor_words
from ..shape.shaped import shaped, undivided
from ..space import has_means
from ..table import Column
from .supplementary import supplementary_sentences

NAMED_ROWS = 10
LISTED = 100  # a list is given whole, or above this length only counted


def methods_paragraph(
    analysis: Analysis,
    language: str,
    glossary: Mapping[str, str] | None = None,
    checked: Iterable[Stage[Any]] | None = None,
) -> str:
    """`checked` are those of `CHECKS` whose results the reader is shown: unless given, the verdict alone."""
    if checked is None:
        checked = [verdict] if analysis.recipe.clustered and analysis.get(verdict) is not None else []
    sentences = [
        *_reading(analysis),
        *shaping_sentences(analysis),
        *_rows(analysis),
        *_columns(analysis),
        *_distance(analysis),
        *_reduction(analysis),
        *supplementary_sentences(analysis),
        *_clustering(analysis),
        *(sentence for check in checked for sentence in CHECKS[check](analysis)),
        say("report.done.software", version=version("dimlens"), seed=analysis.recipe.seed),
    ]
    worded = map(reducer(analysis.recipe).worded, sentences)
    return say("common.sentence_separator").text(language).join(one.text(language, glossary) for one in worded)


def method_sentences(analysis: Analysis) -> list[Message]:
    """The methods and their settings alone, for a caption."""
    return [
        *_distance(analysis),
        *analysis[embedding].options.sentences(),
        *(_clusterer(analysis) if analysis.recipe.clustered else []),
    ]


def _about(key: str, names: Sequence[str], /, **values: Any) -> Message:
    """A sentence about some variables, which has their number as `n`."""
    named = names if len(names) <= LISTED else [say("report.done.counted", n=len(names))]
    return say(key, names=named, n=len(names), **values)


def _reading(analysis: Analysis) -> Iterator[Message]:
    reading = analysis[table].reading
    if sheet := sheet_name(analysis[table]):
        yield say("report.done.sheet", sheet=sheet)
    if last_row := analysis.recipe.reading.last_row:
        yield say("report.done.last_row", row=last_row)
    if pivot := reading.pivot:
        yield say("report.done.pivoted", rows=pivot.rows, names=pivot.names, values=pivot.filling)
    if reading.cases:
        yield say("report.done.cases", name=reading.cases)
    if reading.transpose:
        yield say("report.done.transposed")
    if reading.missing_codes:
        yield say("report.done.missing_codes", codes=reading.missing_codes)
    for codes, names in columns_by_codes(reading).items():
        yield _about("report.done.column_missing_codes", names, codes=codes)


def shaping_sentences(analysis: Analysis) -> Iterator[Message]:
    """Of what was added and renamed."""
    read, recipe = shaped(analysis[table]), analysis.recipe
    for asked, done in zip(recipe.join, read.joins, strict=True):
        if done.added:
            facts = {"key": done.key, "on": done.on, "matched": done.matched, "rows": done.rows}
            yield _about("shape.done.joined", done.added, file=asked.file, **facts)
    for old, new in recipe.rename.items():
        if new in read.by_name and old not in read.by_name:
            yield say("shape.done.renamed", old=old, new=new)


def _dividing(analysis: Analysis, used: Sequence[str]) -> Iterator[Message]:
    divided, asked = set(shaped(analysis[table]).divided), analysis.recipe.divide
    names, others = ([name for name in used if (name in divided) == wanted] for wanted in (True, False))
    if asked is None or not names:
        return
    if not others:
        yield say("shape.done.all_divided", by=divisor_words(asked))
    elif len(others) < len(names):
        yield _about("shape.done.divided_except", others, by=divisor_words(asked))
    else:
        yield _about("shape.done.divided", names, by=divisor_words(asked))


def _thinning(analysis: Analysis, kept: int, features: int) -> Iterator[Message]:
    recipe = analysis.recipe
    if low := recipe.low_counts:
        yield say("shape.done.low_counts", count=low.count, rows=low.rows)
    if recipe.most_variable and recipe.most_variable <= kept < features:
        yield say("shape.done.most_variable", n=recipe.most_variable)
    yield say("shape.done.thinned", n=kept, of=features)


def _rows(analysis: Analysis) -> Iterator[Message]:
    read, data = analysis[table], analysis[prepared]
    for rule in analysis.recipe.applied_to(read).filters:
        yield from _filter(rule)
    if data.correlations is not None:  # its rows are no observations
        yield say("report.done.matrix_of_n" if data.sample_size else "report.done.matrix", n=data.sample_size)
    elif reasons := exclusions(data.set_aside):
        yield say("report.done.some_rows", used=len(data.rows), rows=read.row_count, reasons=reasons)
        aside = np.flatnonzero(data.set_aside == SetAside.by_hand)
        if 0 < len(aside) <= NAMED_ROWS:
            yield say("report.done.by_hand", names=telling_names(read, analysis.recipe, aside))
    else:
        yield say("report.done.all_rows", rows=read.row_count)


def _is_constant(column: Column, rows: Ints) -> bool:
    """Or, where rows are compared by their shares, in effect so. Only its gaps are another reason to leave it out."""
    absent = column.absent()[rows]
    return not absent.any() or len(np.unique(column.levels[1][rows][~absent])) == 1


def _filter(rule: Filter) -> Iterator[Message]:
    tests = []
    if quoted := [
        say("report.filter.value" if value else "shape.filter.blank_cell", value=value) for value in rule.values
    ]:
        *others, last = quoted
        tests.append(say("report.filter.values" if others else "report.filter.one_value", others=others, last=last))
    if ends := [end for end in ("low", "high") if getattr(rule, end) is not None]:
        tests.append(say(f"report.filter.{'_'.join(ends)}", low=rule.low, high=rule.high))
    if ends := [end for end in ("since", "until") if getattr(rule, end)]:
        tests.append(say(f"shape.filter.{'_'.join(ends)}", since=str(rule.since), until=str(rule.until)))
    if tests:
        test = reduce(lambda first, second: say("report.filter.both", first=first, second=second), tests)
        yield say("report.filter.drop" if rule.exclude else "report.filter.keep", column=rule.column, test=test)


def _said_once(sentence: Message, used: list[str]) -> Message:
    """Without the list of all the variables, which has just been given."""
    if len(used) < 3 or list(sentence.values.get("names", ())) != used:
        return sentence
    return say(sentence.key, **{**sentence.values, "names": [say("report.done.all_of_them", n=len(used))]})


def _columns(analysis: Analysis) -> Iterator[Message]:
    read, data = analysis[table], analysis[prepared]
    if data.distance == GIVEN:
        return
    transform = data.transform.by_column
    used = dict.fromkeys(transform.sources)
    categories = transform.categories
    yield say(
        "report.done.columns" if len(used) <= LISTED else "report.done.many_columns", names=list(used), n=len(used)
    )
    yield from (_said_once(sentence, list(used)) for sentence in cell_sentences(undivided(read), used))
    yield from _dividing(analysis, list(used))
    unused = [one.name for one in columns_with("feature", read, analysis.recipe) if one.name not in used]
    if analysis.recipe.low_counts or (unused and 0 < (analysis.recipe.most_variable or 0) <= len(used)):
        yield from _thinning(analysis, len(used), len(used) + len(unused))
    elif unused:
        constant = [name for name in unused if _is_constant(read.by_name[name], data.rows)]
        for key, names in (("left_out", [name for name in unused if name not in constant]), ("constant", constant)):
            yield from [_about(f"report.done.{key}", names)] if names else ()
    if (row_totals := transform.row_totals) and data.totals is None:  # a method for counts has its own sentence
        yield say("report.done.evened", total=row_totals.total, n=len(row_totals.names))
        if transform.fill is not None and any(
            read.by_name[name].absent()[data.rows].any() for name in row_totals.names
        ):
            yield say("report.done.evened_gaps")
    by_offset: dict[float, list[str]] = {}
    for name in compress(transform.sources, transform.logged):
        by_offset.setdefault(transform.offset_of(name), []).append(name)
    for offset, logged in by_offset.items():
        key = "report.done.all_logged" if 1 < len(logged) == len(used) - len(categories) else "report.done.logged"
        yield _about(key, logged, formula={0.0: "ln(x)", 1.0: "ln(1 + x)"}.get(offset, f"ln(1 + x / {offset:g})"))
    if transform.fill is not None:
        gaps = {name: int(read.by_name[name].absent()[data.rows].sum()) for name in used}
        in_categories = sum(gaps[name] for name in categories)
        if estimated := transform.estimated_cells(read, data.rows):
            yield say("report.done.estimated", n=estimated)
        if in_numbers := sum(gaps.values()) - in_categories - estimated:
            yield say("report.done.imputed", n=in_numbers)
        if in_categories:
            yield say("report.done.imputed_categories", n=in_categories)
    if None in transform.levels and data.correlations is None:
        # A method's own scaling undoes that of the columns, but not a transform along the rows.
        steps = [data.scaling] * (data.scaling in ROW_SCALINGS) + [analysis[embedding].scaling or data.scaling]
        yield from (say("report.done.scaled", how=say(f"report.scaling.{step}")) for step in dict.fromkeys(steps))
    if categories and not data.distance.by_range:
        yield _said_once(_about("report.done.indicators", categories), list(used))


def _distance(analysis: Analysis) -> Iterator[Message]:
    data = analysis[prepared]
    for step in data.transform.by_row.steps if data.transform.by_row else ():
        if step.offset:
            yield say("distance.done.offset", offset=step.offset)
    if data.distance != EUCLIDEAN:
        yield say(f"distance.{data.distance.name}.done")
    if data.distance == GIVEN and analysis.recipe.average_halves:
        yield say("distance.done.averaged")


def _reduction(analysis: Analysis) -> Iterator[Message]:
    fit, codes = analysis[embedding], component_codes(analysis)
    yield from fit.options.sentences()
    yield from _remarks(notice for notice in fit.notices if notice.at != "scaling")  # that has been stated
    if fit.shares is not None:
        yield say("report.done.share", n=len(codes), share=float(fit.shares.sum()))
    if fit.stress is not None:
        yield say("mds.done.stress", stress=fit.stress)
    if fit.signed_axes:
        flipped = [codes[position] for position in fit.flipped]
        yield say("report.done.flipped", names=flipped) if flipped else say("report.done.signs")


def _clusterer(analysis: Analysis) -> Iterator[Message]:
    on = "features" if space(analysis.recipe) is prepared else analysis.recipe.reduce.method
    return analysis[clustering].options.sentences(
        space=say(f"report.space.{on}"), distance=clustered_distance(analysis).phrase, **analysis[clustering].used
    )


def _clustering(analysis: Analysis) -> Iterator[Message]:
    if not analysis.recipe.clustered:
        return
    data, found, asked = analysis[prepared], analysis[clustering], analysis.recipe.cluster.model_dump()
    if space(analysis.recipe) is prepared and analysis[embedding].scaling not in (None, data.scaling):
        yield say("report.done.scaled_for_clustering", how=say(f"report.scaling.{data.scaling}"))
    if found.choice and not has_means(points(analysis)):
        yield say("distance.done.auto")
    elif found.choice:
        yield from analysis.recipe.cluster.sentences()
    yield from _clusterer(analysis)
    if suggested := [key for key, value in asked.items() if value is None]:
        words = [say("report.resolution") if key == "resolution" else key for key in suggested]  # the rest are symbols
        yield say("report.done.suggested", names=words)
    yield from (one for one in _remarks(found.notices) if not found.choice or one != found.choice.sentence)
    sizes = found.sizes.tolist()
    if found.choice and found.choice.segments:
        key = "report.done.segments" if found.choice.tested else "report.done.untested_segments"
        yield say(key, n=len(sizes), sizes=sizes)
    elif cluster_word(analysis) == "segment":  # Auto's, held by their names
        yield say("report.done.held_segments", n=len(sizes), sizes=sizes)
    elif len(sizes) > LISTED:
        yield say("report.done.many_sizes", n=len(sizes), least=min(sizes), most=max(sizes))
    elif sizes:
        yield say("report.done.sizes", n=len(sizes), sizes=sizes)
    if found.noise:
        yield say("report.done.noise", n=found.noise)


def _remarks(notices: Iterable[Notice]) -> Iterator[Message]:
    """A method's own account of samples and shortcuts. Most of its warnings are advice."""
    return filter(None, (notice.for_the_record or (None if notice.warning else notice.message) for notice in notices))


def _separation(analysis: Analysis) -> Iterator[Message]:
    yield say("report.done.silhouette")
    if (found := analysis[silhouette]).sampled:
        yield say("report.done.sampled", rows=len(found.rows))


def _structure(analysis: Analysis) -> Iterator[Message]:
    """There can be a verdict with no test behind it."""
    if (found := analysis[verdict]).tested:
        yield say("report.done.verdict")
        yield say(f"report.done.found_{found.verdict}")
        if found.verdict == "clear" and found.unstable:
            yield say("report.done.except_unstable", clusters=found.unstable)
        yield from _remarks(found.notices)
    else:
        yield say("report.done.too_few_to_test" if found.too_few_rows else "report.done.nothing_to_test")


def _agreement(analysis: Analysis) -> Iterator[Message]:
    yield say("report.done.truth", name=analysis.recipe.truth, rows=analysis[truth_agreement].rows)


CHECKS: dict[Stage[Any], Callable[[Analysis], Iterator[Message]]] = {
    silhouette: _separation,
    verdict: _structure,
    truth_agreement: _agreement,
}
