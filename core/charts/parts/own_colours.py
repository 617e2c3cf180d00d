"""The colours and the order that the user has given to groups. They hold in every chart.

Each is kept under a key that says which group this is, whatever it is called and wherever it comes in a legend.
"""

import hashlib
from collections.abc import Sequence

from ...base import Ints
from ...pipeline import clustering, prepared, table_identity
from ...view.scene import Scene
from .paper import on_paper


def level_key(scene: Scene, column: str, level: str) -> str:
    """By the column's name in the file, which a rename leaves alone."""
    in_file = next((old for old, new in scene.recipe.rename.items() if new == column), column)
    return f"column:{in_file}={level}"


def rows_key(scene: Scene, kind: str, rows: Ints) -> str:
    digest = hashlib.blake2b(rows.astype("<u4").tobytes(), digest_size=8, key=table_identity(scene.analysis).encode())
    return f"{kind}:{digest.hexdigest()}"


def name_key(name: str) -> str:
    return f"named:{name}"


def cluster_key(scene: Scene, number: int) -> str:
    """By its rows, since its number means other rows after a change of settings. Empty where nothing would use it.

    What a recipe brought from another file is under the cluster's name.
    """
    view = scene.view
    used = view.group_colours or view.group_order or on_paper()
    if used and (name := scene.cluster_names.get(number)):
        keyed = (view.group_colours, view.group_order, *(edits.words for edits in view.figures.values()))
        if any(name_key(name) in keys for keys in keyed):
            return name_key(name)
    found = scene.ready(clustering) if scene.recipe.clustered and used else None
    if found is None or not len(rows := scene[prepared].rows[found.labels == number]):
        return ""
    return rows_key(scene, "cluster", rows)


def own_order(scene: Scene, keys: Sequence[str]) -> list[int]:
    """The positions of `keys` in the user's order. Those that it does not mention keep their places."""
    ranks = {key: rank for rank, key in enumerate(scene.view.group_order)}
    ranked = iter(sorted((j for j, key in enumerate(keys) if key in ranks), key=lambda j: ranks[keys[j]]))
    order = [next(ranked) if key in ranks else j for j, key in enumerate(keys)]
    if paper := on_paper():
        paper.ordered.extend(keys[j] for j in order)
    return order
