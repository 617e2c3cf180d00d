"""Tries a running server as a user would: an upload, every method, and a PDF in Japanese.

    docker compose exec -T web python - http://127.0.0.1:8050 < scripts/check_server.py

It needs Dimlens installed, for the list of methods, and signs in with DIMLENS_PASSWORD. It deletes what it uploads.
With --restart it waits, before the end, for you to restart the server; run it from outside the container then.
"""

import argparse
import os
import random
import time
from typing import Any

import requests

from dimlens.core.cluster import CLUSTERERS
from dimlens.core.reduce import REDUCERS

PATIENCE_SECONDS = 600
CATEGORIES = ["地方", "規模"]
FIGURE = """<svg xmlns="http://www.w3.org/2000/svg" width="80mm" height="20mm" viewBox="0 0 320 80">
<text x="10" y="45" font-family="Noto Sans JP" font-size="18">都道府県の主成分（第1軸）</text></svg>"""


def table() -> bytes:
    """Counts in three groups, and two categories, so that every method has something to work on."""
    chance, lines = random.Random(0), [",".join(["人口", "世帯", "学校", "病院", "商店", *CATEGORIES])]
    for row in range(150):
        size = chance.randrange(12)
        counts = [10 + size + chance.randrange(9) + 20 * (column % 3 == row % 3) for column in range(5)]
        lines.append(",".join([*map(str, counts), "東西南"[row % 3], chance.choice("大中小")]))
    return "\n".join(lines).encode()


def report(what: str, right: bool) -> None:
    if not right:
        raise SystemExit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


def check(address: str, restart: bool) -> None:
    browser = requests.Session()

    def ask(method: str, path: str, **body: Any) -> requests.Response:
        """Again and again while a job is running."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while (answer := browser.request(method, f"{address}/{path}", timeout=120, **body)).status_code == 202:
            if time.monotonic() > deadline:
                break
            time.sleep(0.3)
        if answer.status_code != 200:
            raise SystemExit(f"FAILED: /{path} answered {answer.status_code}: {answer.text[:300]}")
        return answer

    if password := os.environ.get("DIMLENS_PASSWORD"):
        ask("POST", "", data={"password": password})
    dataset = ask("PUT", "upload", headers={"Dimlens-Upload": "name=check.csv"}, data=table()).json()["edits"][
        "dataset"
    ]
    state = {"dataset": dataset, "screen": {"language": "en"}}
    report("upload", True)

    def summary(**recipe: Any) -> Any:
        return ask("POST", "export/summary", json={"state": state | {"recipe": recipe}}).json()

    try:
        for method, reducer in REDUCERS.items():
            columns = {} if reducer.takes_numbers else {"features": CATEGORIES}
            report(method, summary(reduce={"method": method}, **columns)["recipe"]["reduce"]["method"] == method)
        for method in CLUSTERERS:
            report(method, len(summary(cluster={"method": method})["cluster_sizes"]) > 1)
        report("PDF in Japanese", b"NotoSansJP" in ask("POST", "export/figure.pdf", data=FIGURE.encode()).content)
        if restart:
            input("Restart the server, and press Enter once it is up. ")
        report("the upload is kept", ask("POST", "export/original", json={"state": state}).content == table())
    finally:
        ask("POST", "action/delete", json={"state": state, "arguments": {"dataset": dataset}})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("address")
    parser.add_argument("--restart", action="store_true")
    given = parser.parse_args()
    check(given.address.rstrip("/"), given.restart)
