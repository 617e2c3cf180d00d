"""What was done, in sentences fit for a paper. They are built from the results, never from what was asked for."""

from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version
from itertools import compress

import numpy as np

from ..analysis import Analysis
from ..arrays import Ints
from ..explain.stages import verdict
from ..messages import Message, catalogue, say
from ..notices import Notice
from ..options import Options
from ..pipeline import clustering, component_codes, embedding, prepared, table
from ..prepare.prepared import SetAside
from ..prepare.roles import columns_with
from ..recipe import Filter

NAMED_COLUMNS = 20


def methods_paragraph(
    analysis: Analysis, language: str, glossary: Mapping[str, str] | None = None, checks: Iterable[Message] = ()
) -> str:
    sentences = [
        *_rows(analysis),
        *_columns(analysis),
        *_reduction(analysis),
        *_clustering(analysis),
        *(_as_done(analysis, check) for check in checks),
        say("report.done.software", version=version("dimlens"), seed=analysis.recipe.seed),
    ]
    return say("common.sentence_separator").text(language).join(one.text(language, glossary) for one in sentences)


def _as_done(analysis: Analysis, check: Message) -> Message:
    """There can be a verdict on structure with no test behind it."""
    if check.key != "report.done.verdict" or (found := analysis[verdict]).tested:
        return check
    return say("report.done.too_few_to_test" if found.too_few_rows else "report.done.nothing_to_test")


def method_sentences(analysis: Analysis) -> list[Message]:
    """The methods and their settings alone, for a caption."""
    sentences = [_method(analysis[embedding].options)]
    if analysis.recipe.clustered:
        found = analysis[clustering].options
        sentences.append(_method(found, space=say(f"report.done.on_{found.on}")))
    return sentences


def _method(options: Options, **more: Message) -> Message:
    values = options.model_dump()
    name = values["method"]
    if "linkage" in values:
        values["linkage"] = say(f"report.linkage.{values['linkage']}")
    if values.get("rotation") == "varimax" and values["components"] > 1:
        name = "varimax"
    if f"report.method.{name}" in catalogue("en"):
        return say(f"report.method.{name}", **values, **more)
    settings = [f"{key} = {value}" for key, value in values.items() if key != "method"]
    return say("report.method.other", method=say(f"{name}.title"), settings=settings)


def _rows(analysis: Analysis) -> Iterator[Message]:
    read, data = analysis[table], analysis[prepared]
    if pivot := read.reading.pivot:
        yield say("report.done.pivoted", rows=pivot.rows, names=pivot.names, values=pivot.values)
    if read.reading.transpose:
        yield say("report.done.transposed")
    if read.reading.missing_codes:
        yield say("report.done.missing_codes", codes=read.reading.missing_codes)
    if rules := [part for rule in analysis.recipe.filters for part in _filter(rule)]:
        yield say("report.done.filtered", rules=rules)
    if reasons := exclusions(data.set_aside):
        yield say("report.done.some_rows", used=len(data.rows), rows=read.row_count, reasons=reasons)
    else:
        yield say("report.done.all_rows", rows=read.row_count)


def exclusions(set_aside: Ints) -> list[Message]:
    counts = np.bincount(set_aside, minlength=len(SetAside))
    return [say(f"report.excluded.{why.name}", n=int(counts[why])) for why in SetAside if why and counts[why]]


def _filter(rule: Filter) -> Iterator[Message]:
    tests = [say("report.filter.values", values=rule.values)] if rule.values else []
    tests += [
        say(f"report.filter.{end}", value=at) for end in ("low", "high") if (at := getattr(rule, end)) is not None
    ]
    if tests:
        test = tests[0]
        for other in tests[1:]:
            test = say("report.filter.both", first=test, second=other)
        yield say("report.filter.drop" if rule.exclude else "report.filter.keep", column=rule.column, test=test)


def _columns(analysis: Analysis) -> Iterator[Message]:
    read, data = analysis[table], analysis[prepared]
    transform, used = data.transform, dict.fromkeys(data.transform.sources)
    yield say(
        "report.done.columns" if len(used) <= NAMED_COLUMNS else "report.done.many_columns",
        names=list(used),
        n=len(used),
    )
    if unused := [one.name for one in columns_with("feature", read, analysis.recipe) if one.name not in used]:
        yield say("report.done.left_out", names=unused)
    if evening := transform.evening:
        yield say("report.done.evened", total=evening.total, n=len(evening.names))
        if transform.fill is not None and any(read.by_name[name].absent()[data.rows].any() for name in evening.names):
            yield say("report.done.evened_gaps")
    if logged := list(compress(transform.sources, transform.logged)):
        yield say("report.done.logged", names=logged, formula="ln(1 + x)" if transform.log_offset else "ln(x)")
    categories = list(dict.fromkeys(compress(transform.sources, (level is not None for level in transform.levels))))
    if transform.fill is not None and (gaps := sum(int(read.by_name[name].absent()[data.rows].sum()) for name in used)):
        yield say("report.done.imputed_mixed" if categories else "report.done.imputed", n=gaps)
    method = analysis.recipe.reduce.method
    # FAMD scales for itself, so the chosen scaling then matters only for clustering the columns.
    on_features = analysis.recipe.clustered and analysis.recipe.cluster.on == "features"
    if len(categories) < len(used) and (method != "famd" or data.scaling == "standard" or on_features):
        yield say(f"report.scaling.{data.scaling}")
    if categories:
        yield say("report.done.indicators", names=categories)


def _reduction(analysis: Analysis) -> Iterator[Message]:
    fit, codes = analysis[embedding], component_codes(analysis)
    yield method_sentences(analysis)[0]
    yield from _remarks(fit.notices)
    if fit.shares is not None:
        yield say("report.done.share", n=len(codes), share=float(fit.shares.sum()))
        flipped = [code for number, code in enumerate(codes, 1) if number in analysis.recipe.flip]
        yield say("report.done.flipped", names=flipped) if flipped else say("report.done.signs")
    if getattr(fit.options, "whiten", False):
        yield say("report.done.whitened")


def _clustering(analysis: Analysis) -> Iterator[Message]:
    if not analysis.recipe.clustered:
        return
    found, asked = analysis[clustering], analysis.recipe.cluster.model_dump()
    yield method_sentences(analysis)[1]
    if suggested := [key for key, value in asked.items() if value is None]:
        yield say("report.done.suggested", names=suggested)
    yield from _remarks(found.notices)
    if len(found.sizes):
        yield say("report.done.sizes", n=len(found.sizes), sizes=found.sizes.tolist())
    if found.noise:
        yield say("report.done.noise", n=found.noise)


def _remarks(notices: Iterable[Notice]) -> Iterator[Message]:
    """A method's own account of samples and shortcuts. Its warnings are advice, except that a fit was cut short."""
    return (notice.message for notice in notices if not notice.warning or notice.message.key == "tsne.stopped")
