"""The page's HTML."""

import re
from typing import Any

from dash import Dash


class App(Dash):
    def interpolate_index(self, *args: Any, **parts: Any) -> str:
        # The table's 1.3 MB of script is only named here. assets/redraw.js fetches it for the first table.
        parts["scripts"] = re.sub(r'src=(?="[^"]*/dash_ag_grid/)', 'id="grid-script" data-src=', parts["scripts"])
        # This one goes in the head, so that a dark page is never painted white first.
        before, scheme, after = re.split(r'(<script src="[^"]*/assets/scheme\.js[^>]*></script>)', parts["scripts"])
        parts |= {"css": scheme + parts["css"], "scripts": before + after}
        return super().interpolate_index(*args, **parts)
