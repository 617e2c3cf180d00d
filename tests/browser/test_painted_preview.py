"""The preview of many points is painted, and looks as the file does."""

import io

import numpy as np
import orjson
import pandas as pd
from PIL import Image

from dimlens.core.export.figures import figure_spec

SHOW = """async (spec) => {
  const drawn = await dimlens.drawFigure(spec, {}, { clientWidth: 0, clientHeight: 0 }), both = [drawn.svg, drawn.whole()];
  document.body.replaceChildren(...both);
  for (const svg of both) svg.style = "position: fixed; top: 0; left: 0";
  return both.map((svg) => svg.querySelectorAll("[class*=stamped] .point").length);
}"""  # noqa: E501


def test_painted_points_look_as_those_of_the_file(dashboard, scene_for):
    page, rows = dashboard.page, np.arange(3_000)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(len(rows), 3)), columns=list("uvw"))
    frame["kind"] = [f"K{row % 7}" for row in rows]  # the last shapes are open ones
    for view in (
        {"colour": "column:kind", "size": "column:v"},
        {"colour": "column:u", "shape": "column:kind"},
    ):
        spec = figure_spec(scene_for(frame, view=view), "map")
        assert page.evaluate(SHOW, orjson.loads(orjson.dumps(spec, option=orjson.OPT_SERIALIZE_NUMPY))) == [0, 3_000]
        pictures = []
        for _ in range(2):
            top = page.locator("body > svg").last
            pictures.append(np.array(Image.open(io.BytesIO(top.screenshot())).convert("RGB").reduce(4), int))
            top.evaluate("(svg) => svg.remove()")
        assert np.abs(pictures[0] - pictures[1]).max() < 20
