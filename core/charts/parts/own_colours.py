"""The colours that the user has given to groups. They hold in every chart."""

import hashlib

from ...pipeline import clustering, prepared, table_identity
from ...view.scene import Scene
from .paper import on_paper


def own_colour(scene: Scene, key: str, name: str, default: str) -> str:
    """`key` says which group this is, whatever it is called and wherever it comes in a legend."""
    colour = scene.view.group_colours.get(key, default)
    if paper := on_paper():
        paper.groups[key] = name, colour
    return colour


def own_cluster_colour(scene: Scene, number: int, default: str) -> str:
    """A cluster is known by its rows, since its number means other rows after a change of settings."""
    found = scene.ready(clustering) if scene.recipe.clustered and (scene.view.group_colours or on_paper()) else None
    if found is None or not len(rows := scene[prepared].rows[found.labels == number]):
        return default
    digest = hashlib.blake2b(rows.astype("<u4").tobytes(), digest_size=8, key=table_identity(scene.analysis).encode())
    return own_colour(scene, f"cluster:{digest.hexdigest()}", scene.cluster(number), default)
