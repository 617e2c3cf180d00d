"""Factor analysis of mixed data: PCA of standardised numbers beside the weighted indicators of categories."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from ..base import Floats, Notice, Progress, parameter, say, unwatched
from ..kernels.moments import deviations
from ..prepare.prepared import Prepared
from . import pca
from .method import Embedding, ReduceOptions


class FamdOptions(ReduceOptions):
    method: Literal["famd"] = "famd"
    components: int | None = parameter(None, low=1)
    suggest: bool = parameter(True, place="hidden")
    mixed: bool = parameter(True, place="hidden")  # in format 1, it took only the categories that were chosen

    @property
    def numbers_suffice(self) -> bool:
        return not self.mixed

    def as_pca(self) -> pca.PcaOptions:
        return pca.PcaOptions(components=self.components, suggest=self.suggest)


def standardised(data: Prepared) -> Prepared:
    """`data` as FAMD sees it: numbers have variance 1, whatever the scaling was, but are not centred anew."""
    numbers = np.array([level is None for level in data.transform.levels])
    if data.scaling == "standard" or not numbers.any():
        return data
    divisors = np.where(numbers, deviations(data.values), 1)
    transform = replace(data.transform, scale=data.transform.scale * divisors)
    return replace(data, values=data.values / divisors, scaling="standard", transform=transform)


def fit_famd(data: Prepared, options: FamdOptions, seed: int = 0, progress: Progress = unwatched) -> Embedding:
    balanced = standardised(data)
    fit = pca.fit_pca(balanced, options.as_pca(), seed, progress)
    fit = replace(fit, options=FamdOptions(components=fit.options.components, mixed=options.mixed))
    if balanced is data:
        return fit
    assert fit.project is not None
    return replace(
        fit,
        project=partial(_project, fit.project, balanced.transform.scale / data.transform.scale),
        scaling="standard",
        as_fitted=standardised,
        notices=(*fit.notices, Notice(say("famd.standardised"), "scaling")),
    )


def _project(project: Callable[[Floats], Floats], divisors: Floats, values: Floats) -> Floats:
    return project(values / divisors)


SCRIPT = """\
# {{ t("famd") }}
{% if scaling != "standard" and number_count %}
balanced = values.copy()
balanced.iloc[:, :{{ number_count }}] /= balanced.iloc[:, :{{ number_count }}].std()
{% set matrix = "balanced" %}
{% endif %}
"""

METHOD = replace(
    pca.METHOD,
    options=FamdOptions,
    prefix="FAMD",
    fit=fit_famd,
    check=lambda data, options: pca.check_pca(data, options.as_pca()),
    seconds=lambda data, options: pca.METHOD.seconds(data, options.as_pca()),
    script=SCRIPT + pca.SCRIPT,
    suits=("lone_number", "mixed"),
    takes_categories=True,
    needs_categories=True,
)
