"""A seeded random walk over whatever controls the page offers, which checks tests/invariants.py after every step.

`python tests/walker.py STEPS SEED [FILE ...]` takes a long one, through samples, awkward tables and the files.
"""

import base64
import html
import json
import logging
import random
import re
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import invariants
from awkward import write_awkward_files
from plotly.graph_objects import Figure

from dimlens.components.page import page_regions
from dimlens.components.redrawing import Redrawing
from dimlens.core.actions.naming import anchoring
from dimlens.core.actions.registry import ACTIONS, acted_on
from dimlens.core.analysis import Analysis
from dimlens.core.base import UserError
from dimlens.core.base.cache import Cache
from dimlens.core.charts.parts.colouring import colour_choice
from dimlens.core.dataset import file_dataset
from dimlens.core.pipeline import clustering, embedding
from dimlens.core.recipe import WORK, parse_leniently, with_edits
from dimlens.core.samples import SAMPLES, sample, sample_name
from dimlens.core.view.scene import Scene
from dimlens.core.view.state import State, opening

NUMBERS = ["", "0", "1", "2", "3", "5", "0.3", "40", "1,000", "-1", "２", "two"]
TEXTS = ["", "3", "a", "<b>名前</b>"]
MAP_SLOTS = ("pinned", "map-card", "side-1", "side-2", "map-controls")  # left as they are behind another tab
NEED_A_SERVER = ("share", "my_data")
STEPS_ON_A_TABLE = 60
SETS_WORK = re.compile(rf"recipe($|\.({'|'.join(WORK)})\b)")
MAKING_WORK = re.compile("name_cluster|name_component|save_group|select_area|flip|pin")


def components(node):
    if isinstance(node, list):
        for child in node:
            yield from components(child)
    elif isinstance(node, dict) and "props" in node:
        yield node
        yield from components(node["props"].get("children"))


class Walker:
    def __init__(self, seed, files=None, validate_every=10):
        """`files` has each path's number of data rows, or None where that is not known."""
        self.random, self.cache = random.Random(seed), Cache(memory_bytes=3e8)
        self.files = {path.name: replace(file_dataset(path), id=path.name) for path in files or {}}
        self.rows_in_file = {path.name: rows for path, rows in (files or {}).items()}
        self.state, self.drawn, self.shown, self.held = with_edits({}, opening("sample-penguins")), {}, {}, {}
        self.seen, self.past, self.named = self.state, [], {}
        self.validate_every, self.charts_seen, self.counts = validate_every, set(), Counter()

    def scene(self, state=None):
        state = State.model_validate(state or self.state)
        recipe, faults = parse_leniently(state.recipe)
        dataset = self.files.get(state.dataset) or sample(sample_name(state.dataset))
        return Scene(Analysis(dataset, recipe, self.cache), state, faults)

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
        self.seen = self.state = with_edits(self.state, anchoring(self.scene()))
        scene = self.scene()
        invariants.rows_add_up(scene, self.rows_in_file.get(self.state["dataset"]))
        self.counts["names"] += invariants.names_are_on_what_they_were_given_to(scene, self.named)
        if not step % 4:
            _, settings = (line["props"]["children"] for line in self.shown["headline"])
            self.counts["exports"] += invariants.exports_agree(scene, settings, self.legend(scene))

    def legend(self, scene):
        graphs = [part for part in components(self.visible().get("map-card")) if part["type"] == "Graph"]
        if not graphs or colour_choice(scene) != "cluster" or graphs[0]["props"]["figure"]["layout"]["meta"]["refines"]:
            return None
        traces = [trace for trace in graphs[0]["props"]["figure"]["data"] if "customdata" in trace]
        if graphs[0]["props"]["figure"]["layout"]["meta"]["moment"]:
            return None
        return {html.unescape(one["name"]): len(base64.b64decode(one["customdata"]["bdata"])) // 4 for one in traces}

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
            elif "data-typed" in props:
                action = json.loads(props["data-typed"])
                yield None, action | {"value": self.text_for(action)}
            elif "data-binding" in props:
                yield self.typed(part["type"], props, json.loads(props["data-binding"]))
            elif meta := props.get("figure", {}).get("layout", {}).get("meta"):
                if "pick" in meta:
                    yield {meta["pick"]["path"]: choose(meta["pick"]["values"])}, None
                if "selects" in meta:
                    corners = [[self.random.gauss(0, 3), self.random.gauss(0, 3)] for _ in range(4)]
                    yield None, {"name": "select_area", "corners": corners, "on": meta["selects"]}
                    yield None, {"name": "select_rows", "rows": [self.random.randint(1, 9)]}

    def text_for(self, action):
        if action["name"] in ("type_number", "change_filter"):
            return self.random.choice(NUMBERS)
        if action["name"].startswith("name_") and self.random.random() < 0.9:
            return f"<i>名</i> {self.random.getrandbits(32):x}"  # its own, so that it can be followed
        return "" if action["name"].startswith("name_") else self.random.choice(TEXTS)

    def typed(self, kind, props, binding):
        options = [option["value"] for option in props.get("data", [])] or ["0"]
        value = {
            "Select": self.random.choice(options),
            "MultiSelect": self.random.sample(options, min(len(options), self.random.randint(0, 3))),
            "TextInput": self.random.choice(TEXTS),
            "TagsInput": ["0"],
        }.get(kind, not binding["shown"])
        if binding["action"]:
            return None, binding["action"] | {"value": value}
        if binding["edits"]:
            return binding["edits"].get(json.dumps(value) if isinstance(value, bool) else value, {}), None
        return {**(binding["also"] or {}), binding["path"]: None if value == "" else value}, None

    def choose(self):
        visible = self.visible()
        slots = [visible["dialog"]] if "dialog" in visible else list(visible.values())
        offered = [
            [move for move in self.moves(slot) if not any(word in str(move) for word in NEED_A_SERVER)]
            for slot in slots
        ]
        making_work = [move for moves in offered for move in moves if move[1] and MAKING_WORK.search(move[1]["name"])]
        if "dialog" in visible and self.random.random() < 0.25:
            return {"screen.dialog": None}, None
        if making_work and self.random.random() < 0.2:
            return self.random.choice(making_work)
        return self.random.choice(self.random.choice([moves for moves in offered if moves]))

    def act(self, name, **arguments):
        state = acted_on(name, State.model_validate(self.state), State.model_validate(self.seen))
        if state is None:
            return {}
        scene = self.scene(state)
        try:
            edits = ACTIONS[name](scene, **arguments)
        except UserError as refusal:
            for language in ("en", "ja"):  # it is a sentence, with nothing left to fill in
                assert re.fullmatch(r"[^{}]{10,}[.。?？]", refusal.notice.message.text(language), re.DOTALL)
            self.counts["refusals"] += 1
            return {}
        if name == "name_cluster":
            members = scene[clustering].labels == arguments["number"]
            self.named[arguments["value"]] = invariants.over_table(scene, members)
        elif name == "name_component":
            scores = scene[embedding].scores[:, arguments["position"]]
            self.named[arguments["value"]] = invariants.over_table(scene, scores)
        return edits

    def step(self):
        edits, action = self.choose()
        edits = json.loads(json.dumps(self.act(**action) if action else edits))
        contexts = {(state["dataset"], state.get("lesson", {}).get("name")) for state in (self.seen, self.state)}
        if len(contexts) > 1 and "dataset" not in edits and any(map(SETS_WORK.match, edits)):
            return  # as in assets/state.js
        before, self.state = self.state, with_edits(self.state, edits)
        if lesson := before.get("lesson"):  # its recipes are the lesson's, and the user's work is put by
            own = self.state["lesson"]["own"] if "lesson" in self.state else self.state
            if "lesson" in self.state or "screen.search" not in edits:  # unless another table was opened
                invariants.work_survives(lesson["own"], own, ["recipe.groups"], {})
        elif "dataset" not in edits:
            in_recipe = [path for path in edits if path.startswith("recipe.")]
            invariants.work_survives(before, self.state, in_recipe, action or {})
            self.counts["work"] += bool({"groups", "cluster_names", "component_names"} & set(before["recipe"]))
        if action and action["name"] == "flip":  # its name now goes with the other direction
            scene = self.scene(acted_on("flip", State.model_validate(self.state), State.model_validate(self.seen)))
            if name := scene.component_names.get(action["position"]):
                self.named[name] = invariants.over_table(scene, scene[embedding].scores[:, action["position"]])
            self.past.clear()

    def undo(self):
        """The browser's undo is an earlier state again, so that must be drawn as it was, whatever came between."""
        state, page = self.past[-self.random.randint(1, min(len(self.past), 5))]
        self.state, self.past = state, []
        self.check(1)
        assert self.visible() == page, "undo shows another page"
        self.counts["undos"] += 1

    def open_table(self):
        table = self.random.choice([*self.files, f"sample-{self.random.choice(list(SAMPLES))}"])
        clustered = {"recipe.cluster": {"method": "kmeans"}} if self.random.random() < 0.7 else {}
        self.state = with_edits(with_edits(self.state, opening(table) | {"screen.tab": "clusters"}), clustered)

    def walk(self, steps):
        failures = logging.Handler()
        logged = []
        failures.emit = logged.append
        logging.getLogger("dimlens").addHandler(failures)
        try:
            for step in range(steps):
                self.check(step)
                assert not logged, logging.Formatter().format(logged[0])
                if not step % STEPS_ON_A_TABLE:
                    self.open_table()
                elif self.past and self.random.random() < 0.04:
                    self.undo()
                else:
                    self.past.append((self.state, self.visible()))
                    self.step()
                    if self.random.random() < 0.15:  # a click on a page that has not caught up
                        self.counts["early clicks"] += 1
                        self.step()
        except Exception as error:
            error.add_note(f"step {step}, state {json.dumps(self.state, ensure_ascii=False)[:1500]}")
            raise
        finally:
            logging.getLogger("dimlens").removeHandler(failures)


if __name__ == "__main__":
    import warnings

    warnings.simplefilter("error", RuntimeWarning)
    with tempfile.TemporaryDirectory() as folder:
        walker = Walker(int(sys.argv[2]), write_awkward_files(Path(folder)) | dict.fromkeys(map(Path, sys.argv[3:])))
        walker.walk(int(sys.argv[1]))
    print(f"{sys.argv[1]} steps passed, through {len(walker.charts_seen)} charts. Checked: {dict(walker.counts)}")
