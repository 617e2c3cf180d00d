"""Rotating loadings, and the oblique rotation of principal components."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.resources import files
from typing import Literal

import numpy as np

from ..base import Fix, Floats, UserError, say
from ..kernels.moments import deviations
from ..kernels.oblique import oblimin, promax
from ..kernels.varimax import varimax, varimax_seconds
from ..prepare.prepared import Prepared
from .conventions import keep, positive_signs
from .method import Embedding

Rotation = Literal["none", "varimax", "oblimin", "promax"]
OBLIQUE = {"oblimin": oblimin, "promax": promax}
TURNS: dict[str, Callable[[Floats], Floats]] = {"none": lambda loadings: np.eye(len(loadings)), "varimax": varimax}
TURNS |= OBLIQUE
COLLAPSED = 1e8  # the condition number beyond which two axes are one


def rotate(loadings: Floats, rotation: str, spreads: Floats) -> tuple[Floats, Floats, Floats]:
    """The turn T that gives the pattern `T @ loadings`, the factors' correlations, and the variance that each holds.

    Factors come by falling variance, with their largest weight positive. As in R's psych, what correlated factors
    have in common is shared out, so that their variances still add up. `spreads` are the features' deviations.
    """
    try:
        turn = TURNS[rotation if len(loadings) > 1 else "none"](loadings)
        if not np.linalg.cond(turn) < COLLAPSED:
            raise ArithmeticError
    except (ArithmeticError, np.linalg.LinAlgError):
        fixes = [keep(len(loadings) - 1), Fix(say("factor.use_varimax"), {"reduce.rotation": "varimax"})]
        raise UserError(say("factor.rotation_unsettled"), "reduce.rotation", fixes) from None
    weights = turn @ loadings * spreads
    variances = np.sum(np.linalg.solve(turn @ turn.T, weights) * weights, axis=1)
    order = np.argsort(-(variances / variances.sum()).round(8), kind="stable")
    turn = (turn * positive_signs(weights))[order]
    correlations = np.linalg.inv(turn @ turn.T) if rotation in OBLIQUE else np.eye(len(turn))
    return turn, correlations.astype(float), variances[order]


def rotation_seconds(rotation: str, components: int, features: int) -> float:
    if rotation == "none":
        return 0
    steps = 30 * components if rotation in OBLIQUE else 0
    return varimax_seconds(components, features) + steps * (5e-5 + components * features * (1e-8 + components * 2e-10))


def unit_rows(matrix: Floats) -> Floats:
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def obliquely(whitened: Embedding, data: Prepared, rotation: str, whiten: bool) -> Embedding:
    """Principal components, unrotated and of variance 1, turned so that they may correlate."""
    assert whitened.loadings is not None and whitened.variances is not None and whitened.project is not None
    spreads = deviations(data.values)
    turn, correlations, variances = rotate(whitened.loadings, rotation, spreads)
    pattern = turn @ whitened.loadings
    mixing = np.linalg.inv(turn) * (1 if whiten else np.sqrt(variances))
    return replace(
        whitened,
        scores=whitened.scores @ mixing,
        options=whitened.options.model_copy(update={"rotation": rotation, "whiten": whiten}),
        weights=unit_rows(pattern * spreads),
        loadings=pattern,
        shares=variances / whitened.variances.sum(),
        project=partial(_mixed, whitened.project, mixing),
        uncorrelated=False,
        factor_correlations=correlations,
    )


def _mixed(project: Callable[[Floats], Floats], mixing: Floats, values: Floats) -> Floats:
    return project(values) @ mixing


def kernel_script(module: str) -> str:
    """A kernel's own lines, for the script. pip has no well-kept package that does the same."""
    source = (files("dimlens.core.kernels") / f"{module}.py").read_text(encoding="utf-8")
    return (
        "{% raw %}"
        + re.sub(r"^from \..*\n", "", source.partition("\n\n")[2], flags=re.MULTILINE)
        + "{% endraw %}\n\n\n"
    )


# From `loadings` (factors by features) and `spreads`, to `turn` and `variances`.
ROTATE_SCRIPT = (
    "{% if options.rotated %}\n"
    + kernel_script("varimax")
    + '{% if options.rotation != "varimax" %}\n'
    + kernel_script("oblique")
    + """\
{% endif %}
turn = {{ options.rotation }}(loadings)
{% else %}
turn = np.eye(len(loadings))
{% endif %}
weights = turn @ loadings * spreads
variances = (np.linalg.solve(turn @ turn.T, weights) * weights).sum(axis=1)
order = np.argsort(-(variances / variances.sum()).round(8), kind="stable")
# {{ t("signs") }}
largest = (np.abs(weights) >= (1 - 1e-8) * np.abs(weights).max(axis=1, keepdims=True)).argmax(axis=1)
turn = (turn * np.sign(weights[range(len(turn)), largest])[:, None])[order]
variances, pattern = variances[order], turn @ loadings
listed = pd.DataFrame(pattern.T, index=values.columns, columns={{ codes | py }})
{% if flipped %}
if same_file:
    listed[{{ flipped | py }}] *= -1  # {{ t("flipped") }}
{% endif %}
print(listed.round(3).to_string())
print({{ t("shares") | py }}, (variances / (spreads**2).sum()).round(4))
"""
)
ARRAY_TYPES = "Floats = Ints = np.ndarray\n"
OBLIQUE_PCA_SCRIPT = (
    ARRAY_TYPES
    + """\
from sklearn.decomposition import PCA
pca = PCA({{ options.components }}, svd_solver="full", whiten=True)
scores, spreads = pca.fit_transform(values.to_numpy()), values.std().to_numpy()
loadings = pca.components_ * np.sqrt(pca.explained_variance_)[:, None] / spreads
"""
    + ROTATE_SCRIPT
    + """\
scores = scores @ np.linalg.inv(turn){{ "" if options.whiten else " * np.sqrt(variances)" }}
"""
)
