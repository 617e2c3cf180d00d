"""The live numbers that a lesson's sentences can name. Each is computed only if a sentence asks for it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ..base import UserError, say
from ..charts.findings import component_sentence
from ..explain.stages import neighbours_kept, parallel_analysis, scree, truth_agreement
from ..pipeline import clustering, embedding, prepared
from ..view.scene import Scene


def edited(scene: Scene, edits: dict[str, Any]) -> Scene:
    return replace(scene, analysis=scene.analysis.with_recipe(scene.recipe.edited(edits)))


def _scree(scene: Scene) -> np.ndarray:
    if scene[embedding].variances is None:
        raise UserError(say("lessons.needs_pca"))
    variances = scene[scree]
    return np.append(variances / variances.sum(), 0)


def _ari(scene: Scene, edits: dict[str, Any]) -> float:
    return edited(scene, edits)[truth_agreement].ari


FACTS: dict[str, Callable[[Scene], Any]] = {
    "rows": lambda scene: len(scene[prepared].rows),
    "features": lambda scene: len(scene[prepared].features),
    "first": lambda scene: _scree(scene)[0],
    "second": lambda scene: _scree(scene)[1],
    "both": lambda scene: _scree(scene)[:2].sum(),
    "kept": lambda scene: scene[embedding].scores.shape[1],
    "held": lambda scene: _scree(scene)[: scene[embedding].scores.shape[1]].sum(),
    "needed": lambda scene: scene[parallel_analysis].suggested,
    "first_means": lambda scene: len(_scree(scene)) and component_sentence(scene, 0),
    "clusters": lambda scene: len(scene[clustering].sizes),
    "noise": lambda scene: scene[clustering].noise,
    "ari": lambda scene: scene[truth_agreement].ari,
    "ari_kmeans": lambda scene: _ari(scene, {"cluster": {"method": "kmeans", "k": 2}}),
    "ari_features": lambda scene: _ari(scene, {"cluster.on": "features"}),
    "ari_components": lambda scene: _ari(scene, {"cluster.on": "components"}),
    "neighbours_kept": lambda scene: scene[neighbours_kept].overall,
}


class Facts(dict[str, Any]):
    """A number that is not ready, or that the present settings do not define, shows as a dash."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def __missing__(self, name: str) -> Any:
        value = self.scene.attempt(lambda: FACTS[name](self.scene))
        return _Dash() if value is None else value


class _Dash:
    def __format__(self, _: str) -> str:
        return "–"
