"""A seeded random walk over whatever controls the page offers. `python tests/walker.py STEPS SEED` takes a long one."""

import json
import logging
import random
import sys

from plotly.graph_objects import Figure

from dimlens.components.actions import ACTIONS
from dimlens.components.page import page_regions
from dimlens.components.redrawing import Redrawing
from dimlens.components.scene import Scene
from dimlens.components.state import State, opening
from dimlens.core.analysis import Analysis
from dimlens.core.cache import Cache
from dimlens.core.notices import UserError
from dimlens.core.recipe import parse_leniently, with_edits
from dimlens.core.samples import sample, sample_name

NUMBERS = ["", 0, 1, 2, 3, 5, 0.3, 40, 1000, -1]
TEXTS = ["", "3", "a", "<b>名前</b>"]
MAP_SLOTS = ("pinned", "map-card", "side-1", "side-2", "map-controls")  # left as they are behind another tab
NEED_A_SERVER = ("share", "my_data")


def components(node):
    if isinstance(node, list):
        for child in node:
            yield from components(child)
    elif isinstance(node, dict) and "props" in node:
        yield node
        yield from components(node["props"].get("children"))


class Walker:
    def __init__(self, seed, avoid=(), validate_every=10):
        self.random, self.cache, self.avoid = random.Random(seed), Cache(memory_bytes=3e8), (*avoid, *NEED_A_SERVER)
        self.state, self.drawn, self.shown = with_edits({}, opening("sample-penguins")), {}, {}
        self.validate_every, self.charts_seen, self.held = validate_every, set(), {}

    def scene(self):
        state = State.model_validate(self.state)
        recipe, faults = parse_leniently(state.recipe)
        return Scene(Analysis(sample(sample_name(state.dataset)), recipe, self.cache), state, faults)

    def draw(self, drawn):
        page = Redrawing(self.scene(), drawn)
        page.fill(page_regions(page.scene))
        self.held |= page.values
        return {slot: json.loads(text, object_hook=self.restored) for slot, text in page.slots.items()}

    def restored(self, node):
        return json.loads(self.held[node["$held"]]) if "$held" in node else node

    def visible(self):
        on_map = self.scene().screen.tab == "map"
        return {slot: content for slot, content in self.shown.items() if content and (on_map or slot not in MAP_SLOTS)}

    def check(self, step):
        changes = self.draw(self.drawn)
        self.shown |= changes
        for graph in (part["props"] for part in components(list(changes.values())) if part["type"] == "Graph"):
            assert any(trace.get("x") or trace.get("z") for trace in graph["figure"]["data"]), f"{graph['id']} is blank"
            assert graph["config"]["showSendToCloud"] is False
            if graph["id"] not in self.charts_seen or not step % self.validate_every:
                Figure(graph["figure"])
            self.charts_seen.add(graph["id"])
        if not step % self.validate_every:
            afresh = {slot: content for slot, content in self.draw({}).items() if content}
            assert self.visible() == afresh, "a stale picture"

    def moves(self, content):
        """Each is edits, or an action."""
        choose = self.random.choice
        for part in components(content):
            props = part["props"]
            if props.get("disabled") or props.get("hidden"):
                continue
            if "data-edit" in props:
                yield json.loads(props["data-edit"]), None
            elif "data-action" in props:
                yield None, json.loads(props["data-action"])
            elif "data-binding" in props:
                yield self.typed(part["type"], props, json.loads(props["data-binding"]))
            elif meta := props.get("figure", {}).get("layout", {}).get("meta"):
                if "pick" in meta:
                    yield {meta["pick"]["path"]: choose(meta["pick"]["values"])}, None
                if "selects" in meta:
                    corners = [[self.random.gauss(0, 3), self.random.gauss(0, 3)] for _ in range(4)]
                    yield None, {"name": "select_area", "corners": corners, "on": meta["selects"]}
                    yield None, {"name": "select_rows", "rows": [self.random.randint(1, 9)]}

    def typed(self, kind, props, binding):
        options = [option["value"] for option in props.get("data", [])] or ["0"]
        value = {
            "Select": self.random.choice(options),
            "MultiSelect": self.random.sample(options, min(len(options), self.random.randint(0, 3))),
            "NumberInput": self.random.choice(NUMBERS),
            "TextInput": self.random.choice(TEXTS),
            "TagsInput": ["0"],
        }.get(kind, not binding["shown"])
        if binding["action"]:
            return None, binding["action"] | {"value": value}
        if binding["edits"]:
            return binding["edits"].get(json.dumps(value) if isinstance(value, bool) else value, {}), None
        return {**(binding["also"] or {}), binding["path"]: None if value == "" else value}, None

    def step(self):
        visible = self.visible()
        slots = [visible["dialog"]] if "dialog" in visible else list(visible.values())
        offered = [
            [move for move in self.moves(slot) if not any(word in str(move) for word in self.avoid)] for slot in slots
        ]
        edits, action = self.random.choice(self.random.choice([moves for moves in offered if moves]))
        if "dialog" in visible and self.random.random() < 0.25:
            edits, action = {"screen.dialog": None}, None
        try:
            edits = ACTIONS[action.pop("name")](self.scene(), **action) if action else edits
        except UserError as refusal:
            assert str(refusal)
            return
        self.state = with_edits(self.state, json.loads(json.dumps(edits)))

    def walk(self, steps):
        failures = logging.Handler()
        logged = []
        failures.emit = logged.append
        logging.getLogger("dimlens").addHandler(failures)
        try:
            for step in range(steps):
                self.check(step)
                assert not logged, logging.Formatter().format(logged[0])
                self.step()
        except Exception as error:
            error.add_note(f"step {step}, state {json.dumps(self.state, ensure_ascii=False)[:1500]}")
            raise
        finally:
            logging.getLogger("dimlens").removeHandler(failures)


if __name__ == "__main__":
    import warnings

    warnings.simplefilter("error", RuntimeWarning)
    walker = Walker(int(sys.argv[2]), avoid=sys.argv[3:])
    walker.walk(int(sys.argv[1]))
    print(f"{sys.argv[1]} steps passed, through {len(walker.charts_seen)} charts")
