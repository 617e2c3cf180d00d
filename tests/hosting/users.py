"""A user without a browser, who sends what the page sends. The load benchmark uses this too."""

import json
import re
import secrets
import time
from urllib.parse import urlencode

import numpy as np
import requests

from dimlens.core.recipe import with_edits


def csv_bytes(rows=60, columns=4, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(0, 3, (3, columns))[random.choice(3, rows)] + random.normal(size=(rows, columns))
    lines = [[f"x{number}" for number in range(columns)], *values.round(3).astype(str)]
    return "\n".join(",".join(line) for line in lines).encode()


def until(condition, seconds=60):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def routes_of(site):
    """Every address that takes a POST or a PUT, so that a new route is covered as soon as it exists."""
    for rule in site.url_map.iter_rules():
        choices = re.search(r"<any\((.*)\):\w+>", rule.rule)
        paths = (
            [rule.rule.replace(choices[0], name) for name in re.findall(r"[\w.-]+", choices[1])]
            if choices
            else [rule.rule]
        )
        yield from ((method, path) for method in rule.methods & {"POST", "PUT"} for path in paths)


class User:
    """`site` is a server's address, or a Flask app."""

    def __init__(self, site):
        self.address, self.http = (site, requests.Session()) if isinstance(site, str) else ("/", site.test_client())
        self.http.trust_env = False  # no proxy
        self.state, self.slots, self.drawn = {"screen": {"language": "en"}}, {}, {}
        self.page, self.reply = secrets.token_hex(12), None
        self.kept, self.keeping = None, {}
        self.http.get(self.address)

    def post(self, path, **body):
        return self.http.post(self.address + path, json={"state": self.state, **body})

    def _accept(self, response):
        answer = json.loads(response.text)
        self.state = with_edits(self.state, answer.get("edits", {}))
        return answer

    def upload(self, content, name="table.csv"):
        about = {"Dimlens-Upload": urlencode({"name": name})}
        return self._accept(self.http.put(f"{self.address}upload", headers=about, data=content))

    def act(self, name, **arguments):
        return self._accept(self.post(f"action/{name}", arguments=arguments))

    def render_body(self, **flags):
        return {"state": self.state, "page": self.page, "turn": 1, "cancelled": False, "drawn": self.drawn, **flags}

    def redraw(self, asked=None, **options):
        """The request that Dash makes of the callback."""
        body = {
            "output": "answer.data",
            "outputs": {"id": "answer", "property": "data"},
            "inputs": [{"id": "asked", "property": "data", "value": asked or self.render_body()}],
            "changedPropIds": ["asked.data"],
        }
        return self.http.post(f"{self.address}_dash-update-component", json=body, **options)

    def render(self, edits=None, poll=False, **flags):
        """One round trip. As on the page, only a poll may skip what is finished."""
        if not poll:
            self.drawn = {slot: shown | {"final": ""} for slot, shown in self.drawn.items()}
        self.state = with_edits(self.state, edits or {})
        began = time.monotonic()
        response = self.redraw(self.render_body(**flags))
        self.pause = min(max(0.12, 2 * (time.monotonic() - began)), 1)  # between polls, as in assets/redraw.js
        assert response.status_code == 200, response.text
        self.reply = json.loads(response.text)["response"]["answer"]["data"]
        self.state = with_edits(self.state, self.reply.get("edits", {}))
        self.slots, self.drawn = self.slots | self.reply["slots"], self.reply["drawn"]
        self.keep()
        return self.reply

    def keep(self):
        """As assets/keeping.js does where there is no other tab."""
        kept = {part: value for part, value in self.state.items() if part != "screen"}
        if kept != self.kept and not kept["dataset"].startswith("sample-") and not kept.get("lesson"):
            self.kept, self.keeping = kept, json.loads(self.post("keep", over=self.keeping.get("revision")).text)
            if self.keeping.get("taken") is False:
                self.keeping = json.loads(self.post("keep", over=self.keeping["revision"]).text)

    def settle(self, edits=None, seconds=120):
        """Round trips until nothing is being computed."""
        deadline, poll = time.monotonic() + seconds, False
        while self.render(edits, poll=poll)["busy"]:
            assert time.monotonic() < deadline, "the page never stopped waiting"
            edits, poll = None, True
            time.sleep(self.pause)
        return self

    def retry(self):
        self.render(cancelled=True)
        return self.settle()

    def text(self, slot):
        return json.dumps(self.slots.get(slot), ensure_ascii=False)

    def rows(self):
        """The table tab's first block, as the grid asks for it."""
        return self.post("rows", block={"startRow": 0, "endRow": 100})
