"""The table's title and the sentence above the map, apart from the header so that the report needs no Dash."""

from ..core.pipeline import clustering, embedding, prepared, table
from ..core.samples import sample_name
from .scene import Scene


def dataset_title(scene: Scene) -> str:
    name = sample_name(scene.analysis.dataset.id)
    return scene.t(f"samples.{name}.title") if name else scene.analysis.dataset.name


def headline(scene: Scene) -> str:
    """What is shown, as far as it is known yet."""
    data, t = scene.ready(prepared), scene.t
    if data is None:
        read = scene.ready(table)
        return t("page.headline.unanalysed", rows=read.row_count, columns=len(read.columns)) if read else ""
    used, rows = len(data.rows), scene[table].row_count
    sentences = [
        t(
            "page.headline.data",
            rows=t("page.headline.all_rows" if used == rows else "page.headline.some_rows", used=used, rows=rows),
            columns=len(set(data.transform.sources)),
            scaled=t(f"page.headline.{data.scaling}"),
        )
    ]
    if data.transform.evening:
        sentences.append(t("scaling.evened_briefly"))
    if fit := scene.ready(embedding):
        method = t(f"{scene.recipe.reduce.method}.title")
        if fit.shares is None:
            sentences.append(t("page.headline.method", method=method, n=fit.scores.shape[1]))
        else:
            *others, last = (t("chart.axis", name=scene.component_code(j), share=fit.shares[j]) for j in scene.axes)
            key = "page.headline.shares" if others else "page.headline.share"
            sentences.append(
                t(key, others=others, last=last, name=scene.component_code(0), share=fit.shares[scene.axes].sum())
            )
    if scene.recipe.clustered and (found := scene.ready(clustering)):
        key = "page.headline.clusters_and_noise" if found.noise else "page.headline.clusters"
        sentences.append(
            t(key, method=t(f"{scene.recipe.cluster.method}.title"), n=len(found.sizes), noise=found.noise)
        )
    return scene.sentences(sentences)
