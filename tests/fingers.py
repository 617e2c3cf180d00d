"""Real touches, which Playwright has only for a tap."""

from itertools import pairwise

import numpy as np


class Fingers:
    def __init__(self, dashboard):
        self.dashboard = dashboard
        self.devtools = dashboard.context.new_cdp_session(dashboard.page)

    def _send(self, kind, places):
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(places)]
        self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def trace(self, *paths, steps=4):
        """Each finger follows its path of corners, and rests before it lifts, so that nothing is flung."""
        stops = list(zip(*paths, strict=True))
        self._send("touchStart", stops[0])
        for before, after in pairwise(stops):
            for places in np.linspace(before, after, steps + 1)[1:]:
                self._send("touchMove", places.tolist())
        self.dashboard.page.wait_for_timeout(100)
        self._send("touchEnd", [])

    def swipe(self, start, by):
        self.trace([start, np.add(start, by).tolist()])

    def pinch(self, middle, before, after):
        """`before` and `after` are how far apart the fingers are."""
        x, y = middle
        self.trace(*([(x + side * gap / 2, y) for gap in (before, after)] for side in (-1, 1)))
        self.dashboard.settle()

    def tap(self, place):
        self.dashboard.page.touchscreen.tap(*place)
        self.dashboard.settle()

    def middle(self, target):
        """Of a locator or a selector, once that is in the middle of the window."""
        target = self.dashboard.page.locator(target) if isinstance(target, str) else target
        return target.evaluate(
            """(part) => {
              part.scrollIntoView({block: "center"});
              const {left, right, top, bottom} = part.getBoundingClientRect();
              return [(left + Math.min(right, innerWidth)) / 2, (top + bottom) / 2];
            }"""
        )
