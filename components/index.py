"""The page's HTML, through the two ways that Dash documents: its template, and `interpolate_index`."""

import re
from typing import Any

from dash import Dash


class App(Dash):
    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, assets_ignore=r"^(scheme|natives)\.js$", **settings)
        # In the head, so that they run before the first paint and before Dash's own scripts.
        early = "".join(f'<script src="{self.get_asset_url(name)}"></script>' for name in ("scheme.js", "natives.js"))
        self.index_string = self.index_string.replace("{%css%}", early + "{%css%}")

    def interpolate_index(self, *args: Any, **parts: Any) -> str:
        # Dash has no setting that defers a component's script. assets/redraw.js fetches it for the first table.
        parts["scripts"] = re.sub(r'src=(?="[^"]*/dash_ag_grid/)', 'id="grid-script" data-src=', parts["scripts"])
        return super().interpolate_index(*args, **parts)
