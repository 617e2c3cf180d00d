"""The map on the screen, as the script is to draw it."""

from ..charts.map import MOST_ARROWS, has_arrows, shows_arrows
from ..charts.parts.base import plain
from ..charts.parts.colouring import COLUMN, MOST_GROUPS, colour_choice
from ..charts.parts.map_labels import shows_labels
from ..choose.roles import column_roles
from ..pipeline import clustering, embedding, table
from ..view.scene import Scene
from .script import Picture


def script_picture(scene: Scene) -> Picture:
    scene[embedding]  # the finished fit, never a draft
    choice, read = colour_choice(scene), scene[table]
    column = read.by_name[choice.removeprefix(COLUMN)] if choice.startswith(COLUMN) else None
    titles = {scene.component_code(position): plain(scene.axis_title(position)) for position in scene.axes}
    numbers = range(min(len(scene[clustering].sizes), MOST_GROUPS) + 1) if choice == "cluster" else ()
    return Picture(
        axes=scene.axes,
        titles=titles | {"color": plain(column.name) if column else ""},
        cluster_titles={n: scene.numbered_cluster(n) for n in numbers},
        colour=column.name if column else None,
        shaded=bool(column and column.numbers is not None and column_roles(read, scene.recipe)[column.name] != "group"),
        by_cluster=choice == "cluster",
        arrows=MOST_ARROWS if shows_arrows(scene) else 0,
        labels=shows_labels(scene),
        as_loadings=has_arrows(scene),
    )
