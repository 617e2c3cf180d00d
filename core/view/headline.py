"""The table's title and the headline, apart from the header so that the report needs no Dash."""

from ..base import Message, say
from ..base.distances import EUCLIDEAN, GIVEN
from ..explain.stages import neighbours_kept, verdict
from ..explain.structure import Structure
from ..pipeline import clustering, embedding, prepared, reducer, sheet_name, table
from ..prepare.prepared import Prepared
from ..samples import sample_name
from ..shape.divide import divided_among, divisor_words
from .scene import Scene


def dataset_title(scene: Scene) -> str:
    if sample := sample_name(scene.analysis.dataset.id):
        return scene.t(f"samples.{sample}.title")
    name, sheet = scene.analysis.dataset.name, sheet_name(scene.ready(table))
    return scene.t("page.with_sheet", name=name, sheet=sheet) if sheet else name


def _columns(data: Prepared, scaling: str) -> Message:
    """Scaling is done to numbers only, so categories are counted apart."""
    if data.totals is not None:
        return say("components.counts", n=len(data.features))
    number_count, category_count = data.transform.levels.count(None), len(data.transform.categories)
    numbers = say("findings.numbers", n=number_count, scaled=say(f"findings.scaled.{scaling}"))
    categories = say("findings.categories", n=category_count)
    if number_count and category_count:
        return say("findings.mixed", numbers=numbers, categories=categories)
    return numbers if number_count else categories


def headline(scene: Scene) -> str:
    """The finding and the settings, as running text."""
    done = settings(scene)
    return scene.sentences([finding(scene), done and scene.t("page.headline.sentence", settings=done)])


def finding(scene: Scene) -> str:
    """What was found, as far as it is known yet: the clusters with their verdict, and how much the map holds."""
    return scene.sentences([*_clusters_found(scene), _held(scene)]) or scene.t("page.headline.no_result")


def _clusters_found(scene: Scene) -> list[str]:
    if not scene.recipe.clustered or (found := scene.ready(clustering)) is None:
        return []
    count, t = len(found.sizes), scene.t
    if count == 0:
        return [t("page.headline.all_noise")]
    grade = _grade(scene.ready(verdict)) if count > 1 else "undivided"
    graded = t(f"page.headline.verdict.{grade}", clusters=say(f"auto.{scene.cluster_word}", n=count))
    return [graded, t("page.headline.noise", n=found.noise)] if found.noise else [graded]


def _grade(judged: Structure | None) -> str:
    if judged is None:
        return "unchecked"
    if judged.verdict == "clear" and (evidence := judged.evidence):  # which clusters that touch or overlap can be too
        gaps = evidence.separation
        if gaps.gap > gaps.clear_gap and not evidence.touching:
            return "shaky" if judged.unstable else "apart"
        return "clear"
    return judged.verdict or "untested"


def _held(scene: Scene) -> str | None:
    """By the method's own measure where it has one, and else by the neighbours that it keeps."""
    if (fit := scene.ready(embedding)) is None:
        return None
    kept, t = fit.scores.shape[1], scene.t
    if fit.stress is not None:
        return t("mds.headline", n=kept, stress=fit.stress)
    if fit.shares is None:
        axes = reducer(scene.recipe).worded(say("page.headline.axes", n=kept))
        if (faithful := scene.ready(neighbours_kept)) is None:
            return t("page.headline.reduced", axes=axes)
        # Where most distances tie, as between short texts, any map keeps nearly every neighbour.
        key = "page.headline.tied_neighbours" if faithful.chance > 0.5 else "page.headline.neighbours"
        return t(key, axes=axes, n=kept, share=faithful.overall, k=faithful.neighbours, chance=faithful.chance)
    if fit.oblique:
        return t("components.together", n=kept, share=fit.shares.sum())
    *others, last = map(scene.component_code, scene.axes)
    key = "page.headline.shares" if others else "page.headline.share"
    return t(key, others=others, last=last, name=last, share=fit.shares[scene.axes].sum())


def settings(scene: Scene) -> str:
    """The rows and columns, and each method once its result is there."""
    data, t = scene.ready(prepared), scene.t
    if data is None:
        read = scene.ready(table)
        return t("page.headline.unanalysed", rows=read.row_count, columns=len(read.columns)) if read else ""
    used, rows, fit = len(data.rows), scene[table].row_count, scene.ready(embedding)
    counted = t("page.headline.all_rows" if used == rows else "page.headline.some_rows", used=used, rows=rows)
    if data.distance == GIVEN:
        parts = [t("distance.matrix.headline", rows=counted)]
    elif data.correlations is None:
        parts = [counted, scene.text(_columns(data, (fit and fit.scaling) or data.scaling))]
    else:
        parts = [t("components.matrix", n=used)]
    if (asked := scene.recipe.divide) and (divided := divided_among(scene[table], data.transform.sources)):
        parts.append(t("shape.divide.briefly", n=len(divided), by=divisor_words(asked)))
    if data.transform.row_totals and data.totals is None:
        parts.append(t("scaling.evened_briefly"))
    if logged := int(data.transform.logged.sum()):
        parts.append(t("scaling.logged_briefly", n=logged))
    if data.distance not in (EUCLIDEAN, GIVEN):
        parts.append(t("distance.headline", name=data.distance.title))
    if fit:
        parts.append(t(f"{scene.recipe.reduce.method}.title"))
    if scene.recipe.clustered and (found := scene.ready(clustering)):
        parts.append(t(f"{found.options.method}.title"))
    return t("common.list_separator").join(parts)
