"""The page's HTML, through the two ways that Dash documents: its template, and `interpolate_index`."""

import re
from typing import Any

from dash import Dash


class App(Dash):
    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, assets_ignore=r"^scheme\.js$", **settings)
        # In the head, so that a dark page is never painted white first.
        scheme = f'<script src="{self.get_asset_url("scheme.js")}"></script>'
        self.index_string = self.index_string.replace("{%css%}", scheme + "{%css%}")

    def interpolate_index(self, *args: Any, **parts: Any) -> str:
        # Dash has no setting that defers a component's script. assets/redraw.js fetches it for the first table.
        parts["scripts"] = re.sub(r'src=(?="[^"]*/dash_ag_grid/)', 'id="grid-script" data-src=', parts["scripts"])
        return super().interpolate_index(*args, **parts)
