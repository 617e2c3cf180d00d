"""The numbers of an analysis, as summary.json holds them."""

from typing import Any

import numpy as np

from ..analysis import Analysis
from ..base import Notice, UserError
from ..choose.dormant import dormant_notices
from ..choose.roles import reading_notices
from ..choose.suited import suited
from ..explain import stages
from ..explain.names import cluster_names, component_names, unmatched_notices
from ..explain.supplementary import supplementary_notices
from ..pipeline import clusterer, clustering, component_codes, embedding, prepared, sweep, table
from ..reduce import REDUCERS
from ..view.suited import allows_for_size
from .recipes import settings
from .supplementary import supplementary_summary

OF_SWEEPS = ("elbow", "bic", "tried")  # each is filled by one method
RELEASED_NAMES = {sweep.name: "survey"}  # of stages, which programs may read


def notices(analysis: Analysis) -> list[Notice]:
    """All that the page would say about this analysis."""
    found = [*reading_notices(analysis[table], analysis.recipe), *dormant_notices(analysis[table], analysis.recipe)]
    found += [*analysis[prepared].notices, *_untreated_counts(analysis), *analysis[embedding].notices]
    if analysis.recipe.clustered:
        found += [*analysis[clustering].notices, *_refused_truth(analysis)]
    return [*found, *analysis[stages.checks], *unmatched_notices(analysis), *supplementary_notices(analysis)]


def _untreated_counts(analysis: Analysis) -> list[Notice]:
    """Where nothing allows for the rows' sizes. The page says this beside its menu of methods."""
    data, recipe = analysis[prepared], analysis.recipe
    if allows_for_size(data, recipe):
        return []
    found = suited(analysis[table], recipe)
    return [Notice(found[1], "reduce.method")] if found and REDUCERS[found[0]].takes_counts else []


def _refused_truth(analysis: Analysis) -> list[Notice]:
    try:
        if analysis.recipe.applied_to(analysis[table]).truth:
            analysis[stages.truth_agreement]
    except UserError as refusal:
        return [refusal.notice]
    return []


def summary(analysis: Analysis, language: str = "en") -> dict[str, Any]:
    """Every key is always there; one that does not apply, or is undefined for this data, is None."""
    data, fit = analysis[prepared], analysis[embedding]
    adequacy, variances, codes = analysis.get(stages.adequacy), analysis.get(stages.scree), component_codes(analysis)
    return {
        "rows_used": len(data.rows),
        "features": list(data.features),
        "explained_variance": _listed(variances),
        "explained_ratio": None if variances is None else _listed(variances / variances.sum()),
        "weights": None if fit.of_points else _listed(fit.weights),
        "loadings": None if fit.of_points else _listed(fit.loadings),
        "communalities": _listed(fit.communalities),
        "factor_correlations": _listed(fit.factor_correlations),
        "stress": fit.stress,
        "chi_squared": fit.chi_squared,
        "component_names": {codes[position]: name.text for position, name in component_names(analysis).items()},
        **_clusters(analysis),
        "kmo": adequacy and adequacy.kmo,
        "supplementary": supplementary_summary(analysis),
        "notes": [notice.message.text(language) for notice in notices(analysis)],
        "recipe": settings(analysis),
        "seconds": {RELEASED_NAMES.get(name, name): round(spent, 4) for name, spent in analysis.all_seconds.items()},
    }


def _clusters(analysis: Analysis) -> dict[str, Any]:
    keys = ("cluster_sizes", "cluster_names", "noise", "inertia", "silhouette", "ari", "nmi", "structure", *OF_SWEEPS)
    if not analysis.recipe.clustered:
        return dict.fromkeys(keys)
    found = analysis[clustering]
    silhouette, verdict = analysis.get(stages.silhouette), analysis.get(stages.verdict)
    match = analysis.get(stages.truth_agreement)
    return {
        "cluster_sizes": _listed(found.sizes),
        "cluster_names": {str(number): name.text for number, name in sorted(cluster_names(analysis).items())},
        "noise": found.noise,
        "inertia": found.inertia,
        "silhouette": silhouette and silhouette.mean,
        "ari": match and match.ari,
        "nmi": match and match.nmi,
        **dict.fromkeys(OF_SWEEPS),
        "structure": verdict and verdict.verdict,
    } | clusterer(analysis.recipe).summary(analysis[sweep])


def _listed(values: Any) -> Any:
    return None if values is None else np.asarray(values).tolist()
