"""Random clicks in the real page. WALK_STEPS makes the walk longer."""

import os
import random

CLICKABLE = """() => {
  const scope = document.querySelector("[role=dialog]") ?? document;
  return [...scope.querySelectorAll("button[data-edit], button[data-action], #undo, #redo, .mantine-Switch-input")]
    .filter((control) => control.checkVisibility() && !control.disabled)
    .filter((control) => !/share|my_data/.test(JSON.stringify(control.dataset)));
}"""
SAMPLES = ["penguins", "iris", "wine", "gapminder", "moons", "line"]
PICTURES = """() => [...document.querySelectorAll(".js-plotly-plot")].filter((g) => g.offsetParent)
  .map((g) => [g.parentElement.id, JSON.stringify(g.data), g.querySelectorAll(".trace, .hm, canvas").length > 0])"""


def test_after_random_clicks_the_page_is_what_a_reload_gives(dashboard):
    choose, page, pictures = random.Random(0), dashboard.page, []
    for step in range(1, int(os.environ.get("WALK_STEPS", "20")) + 1):
        for _ in range(choose.choice([1, 1, 3])):  # sometimes faster than the server answers
            page.evaluate(
                f"share => {{ const all = ({CLICKABLE})(); all[Math.floor(share * all.length)].click() }}",
                choose.random(),
            )
        if step % 13 == 0:
            page.evaluate("name => dimlens.edit({dataset: `sample-${name}`, recipe: {}})", choose.choice(SAMPLES))
        dashboard.settle()
        assert "could not be drawn" not in dashboard.text("#page")
        pictures += page.evaluate(PICTURES)
        if step % 10 == 0:
            before = dashboard.text("#headline"), dashboard.text("#steps"), page.evaluate(PICTURES)
            page.reload()
            dashboard.settle()
            assert (dashboard.text("#headline"), dashboard.text("#steps"), page.evaluate(PICTURES)) == before
    assert len(pictures) > 10 and all(drawn for *_, drawn in pictures)
    # A click on a button that was about to go is answered with a message, which Chromium logs as well.
    dashboard.faults[:] = [fault for fault in dashboard.faults if "status of 422" not in fault]
