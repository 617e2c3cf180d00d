"""Correspondence analysis, after FactoMineR's CA: a weighted PCA of the rows' profiles."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np

from ..base import Floats, Message, Notice, Progress, UserError, parameter, say, unwatched
from ..kernels.spectrum import spectrum_seconds
from ..prepare.prepared import Prepared
from .conventions import p_value, positive_signs
from .linear import AT, check_components, wanted_components
from .method import Embedding, ReduceOptions, Reducer
from .pca import MAX_SIDE

NO_INERTIA = 1e-13  # a principal inertia is at most 1, so what lies below this is rounding
SMALL_COUNT, SMALL_SHARE = 5, 0.2  # Cochran's rule for the expected counts


class CaOptions(ReduceOptions):
    method: Literal["ca"] = "ca"
    components: int | None = parameter(None, low=1)


def fit_ca(data: Prepared, options: CaOptions, _seed: int = 0, _progress: Progress = unwatched) -> Embedding:
    """Rows and columns in principal coordinates. `data` holds centred profiles in the chi-squared metric."""
    assert data.totals is not None
    check_ca(data, options)
    row_masses, column_masses = data.totals / data.totals.sum(), data.transform.centre / data.transform.centre.sum()
    residuals = data.values * np.sqrt(row_masses)[:, None]
    tall = len(residuals) >= residuals.shape[1]
    inertias, vectors = np.linalg.eigh(residuals.T @ residuals if tall else residuals @ residuals.T)
    inertias = inertias[inertias > NO_INERTIA][::-1]
    if not len(inertias):
        raise UserError(say("ca.independent"), "features")
    kept = min(wanted_components(data, options.components), len(inertias))
    roots, leading = np.sqrt(inertias[:kept, None]), vectors.T[::-1][:kept]
    weights = leading if tall else leading @ residuals / roots
    weights = weights * positive_signs(weights)
    lengths = np.sqrt(np.maximum(np.einsum("ij,ij->j", residuals, residuals), NO_INERTIA))
    notices = [Notice(say("pca.cut_to_rank", n=kept), AT)] if kept < (options.components or kept) else []
    test = _independence(data.totals, column_masses, float(inertias.sum()))
    return Embedding(
        scores=_project(weights, data.values),
        options=options.model_copy(update={"components": kept}),
        weights=weights,
        loadings=np.clip(weights * roots / lengths, -1, 1),
        variances=inertias,
        shares=inertias[:kept] / inertias.sum(),
        project=partial(_project, weights),
        notices=tuple(notices),
        signed_axes=True,
        uncorrelated=True,
        available=len(inertias),
        column_points=weights * roots / np.sqrt(column_masses),
        row_masses=row_masses,
        findings=tuple(_findings(test, float(inertias.sum()))),
        chi_squared=test,
    )


def check_ca(data: Prepared, options: CaOptions) -> None:
    rows, features = data.values.shape
    if min(rows, features) > MAX_SIDE:
        raise UserError(say("pca.too_square", rows=rows, features=features, limit=MAX_SIDE), "features")
    check_components(data, options.components, lambda _: spectrum_seconds(rows, features))


def _project(weights: Floats, values: Floats) -> Floats:
    return (weights @ values.T).T


def _independence(totals: Floats, column_masses: Floats, inertia: float) -> dict[str, float] | None:
    """Pearson's test, without the continuity correction. Amounts and percentages have no sample size for it."""
    from scipy.special import chdtrc

    if np.abs(totals - totals.round()).max() > 1e-9 or np.allclose(totals, 100) or np.allclose(totals, 1):
        return None
    chi2, freedom = float(inertia * totals.sum()), (len(totals) - 1) * (len(column_masses) - 1)
    return {
        "statistic": chi2,
        "df": freedom,
        "p": float(chdtrc(freedom, chi2)),
        "cramers_v": (inertia / (min(len(totals), len(column_masses)) - 1)) ** 0.5,
        "small_expected": float(np.searchsorted(np.sort(totals), SMALL_COUNT / column_masses).mean() / len(totals)),
    }


def _findings(test: dict[str, float] | None, inertia: float) -> Iterator[Message]:
    if test is None:
        yield say("ca.not_counts", inertia=inertia)
        return
    words = "ca.associated" if test["p"] < 0.05 else "ca.not_associated"
    yield say(words, chi2=test["statistic"], df=test["df"], p=p_value(test["p"]))
    yield say("ca.strength", inertia=inertia, v=test["cramers_v"])
    if test["small_expected"] > SMALL_SHARE:
        yield say("ca.small_counts", share=test["small_expected"], least=SMALL_COUNT)


SCRIPT = """\
# {{ t("ca") }}
counts = table.loc[values.index, {{ transform.sources | list | py }}]
counts = counts[counts.sum(axis=1) > 0]
row_masses, column_masses = counts.sum(axis=1) / counts.sum().sum(), counts.sum() / counts.sum().sum()
values = (counts.div(counts.sum(axis=1), axis=0) - column_masses) / np.sqrt(column_masses)
_, roots, axes = np.linalg.svd(values.mul(np.sqrt(row_masses), axis=0), full_matrices=False)
weights = axes[:{{ options.components }}].T
# {{ t("signs") }}
largest = (np.abs(weights) >= (1 - 1e-8) * np.abs(weights).max(axis=0)).argmax(axis=0)
scores = values.to_numpy() @ weights * np.sign(weights[largest, range({{ options.components }})])
print({{ t("shares") | py }}, (roots**2 / (roots**2).sum())[:{{ options.components }}].round(4))
profiles, roots = (counts / counts.sum()).T, roots[:{{ options.components }}]
"""

METHOD = Reducer(
    options=CaOptions,
    prefix="CA",
    fit=fit_ca,
    check=check_ca,
    seconds=lambda data, _: spectrum_seconds(*data.values.shape),
    script=SCRIPT,
    wording=("inertia", "dimensions"),
    side_charts=("scree", "weights"),
    charts=("scree", "weights", "score_bars"),
    suits=("counts",),
    takes_counts=True,
)
