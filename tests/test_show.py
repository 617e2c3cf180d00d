"""`dimlens FILE`, `dimlens.show`, a result's charts, and the progress line."""

import io
import itertools
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from driver import Dashboard
from hosting.programs import alive
from hosting.users import until

import dimlens
from dimlens import showing, terminal
from dimlens.cli import main
from dimlens.core.base.progress import WATCHER
from dimlens.core.hosting.stored.owners import LOCAL
from dimlens.core.reading.formats.frames import parquet_bytes, table_from_frame
from dimlens.core.reading.read import read_table
from dimlens.core.samples import sample
from dimlens.local import open_file

KMEANS = {"method": "kmeans", "k": 3}
SAFARI = """() => {
  const run = document.execCommand.bind(document);
  document.execCommand = (name) => Boolean((window.copied = String(getSelection()))) && run(name);
}"""


def test_the_work_on_the_page_comes_back_on_the_frames_index(customers, chromium, monkeypatch):
    monkeypatch.setenv("DIMLENS_WARM", "false")
    monkeypatch.setenv("DIMLENS_PUBLIC_URL", "https://example.org/lens")
    frame = customers.iloc[::-3]
    page, other = (dimlens.show(one, open_browser=False) for one in (frame, customers))
    site, _, fragment = page.url.partition("#")
    try:
        tab = Dashboard(chromium, site, f"?lang=en#{fragment}")
        assert "200 rows" in tab.text("#headline")
        edits = {"recipe.cluster": KMEANS, "recipe.groups": {"first": {"rows": [1, 2]}}, "screen.dialog": "share"}
        tab.page.evaluate("edits => dimlens.edit(edits)", edits)
        tab.settle()
        rows = page.rows()
        assert rows.index.equals(frame.index) and list(rows.index[rows["group: first"] == 1]) == [599, 596]
        assert rows["cluster"].equals(dimlens.analyse(frame, cluster=KMEANS).rows()["cluster"])
        assert other.rows()["cluster"].isna().all()

        tab.page.evaluate("dimlens.act({name: 'share'})")
        tab.page.evaluate(SAFARI)  # which copies only what is selected
        tab.click(".copy", settle=False)
        assert tab.page.evaluate("copied").startswith(f"{site}#share=") and tab.faults == []
        tab.context.close()

        page.close()
        with pytest.raises(dimlens.UserError, match="was closed"):
            page.rows()
        assert len(list(showing._server.folder.glob("uploads/*/*"))) == 1
    finally:
        showing._server._leave()
    assert not showing._server.folder.exists()


def test_a_killed_script_leaves_no_server_and_no_data(tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(f"import dimlens\ndimlens.show({str(sample('iris').content)!r}, open_browser=False).wait()")
    environment = os.environ | {"TMPDIR": str(tmp_path), "DIMLENS_WARM": "false"}
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with psutil.Popen([sys.executable, script], env=environment, text=True, **pipes) as python:
        assert "#start=" in python.stderr.readline()
        (folder,), started = tmp_path.glob("dimlens-*"), python.children(recursive=True)
        assert folder.stat().st_mode & 0o077 == 0
        python.kill()
    until(lambda: not any(map(alive, started)))
    assert not folder.exists()


def test_a_frame_is_read_from_its_file_as_it_is_directly(tmp_path):
    levels = pd.Categorical(["low", "high", "mid"] * 2, ["low", "mid", "high"], ordered=True)
    columns = [np.arange(6.0), [3, 1, 4, 1, 5, 9], [1, "a", 2.5, None, "b", 1], levels, np.arange(6) * 1j]
    frame = pd.DataFrame(dict(enumerate(columns)), list("abcdee")).set_axis([0, "x", "x", ("a", "b"), "z"], axis=1)
    (tmp_path / "frame").write_bytes(parquet_bytes(frame))
    direct, filed = (
        [(one.name, one.kind, one.role, str(one.numbers)) for one in table.columns]
        for table in (table_from_frame(frame), read_table(tmp_path / "frame"))
    )
    assert filed == direct and len(filed) == 6


def test_a_file_is_stored_once_until_it_changes_and_a_project_brings_its_settings(services, tmp_path):
    path = Path(shutil.copy(sample("iris").content, tmp_path))
    first = open_file(services, path)
    assert open_file(services, path) == first
    path.write_bytes(path.read_bytes().replace(b"5.1", b"5.2"))
    assert open_file(services, path) != first
    (project,) = dimlens.analyse(path, cluster=KMEANS).save(tmp_path, ["project"])
    assert services.uploads.state(LOCAL, open_file(services, project))["recipe"]["cluster"]["k"] == 3


@pytest.mark.parametrize(
    ("word", "told"),
    [("rnu", "Did you mean “dimlens run”"), ("xyz", "--help"), ("none.csv", "Cannot open none.csv: No such file")],
)
def test_a_word_that_is_no_command_and_no_file_starts_nothing(capsys, word, told):
    with pytest.raises(SystemExit, match="2"):
        main([word])
    assert told in capsys.readouterr().err


def test_every_chart_is_a_figure_and_the_map_names_its_arrows_and_rows():
    frame = pd.read_csv(sample("iris").content).iloc[::10].rename(index=lambda row: f"<b>plant {row}")
    result = dimlens.analyse(frame, cluster=KMEANS)
    figures = {name: result.figure(name) for name in result.charts()}
    assert {"map", "scree", "elbow"} <= set(figures)
    assert all(figure.data and "sendChartToCloud" in figure.layout.modebar.remove for figure in figures.values())
    names = {note.text for note in figures["map"].layout.annotations}
    assert names == {*frame.columns[:4], *(name.replace("<b>", "&lt;b&gt;") for name in frame.index)}
    drawn = itertools.chain(*(trace.x for trace in result.figure(arrows=False, colour="none").data))
    assert sorted(drawn) == pytest.approx(sorted(result.scores[:, 0]), abs=1e-5)
    for wrong, told in (({"chart": "dendrogram"}, "It has .*elbow"), ({"x": 0}, "cannot be 0"), ({"hue": 1}, "colour")):
        with pytest.raises(dimlens.UserError, match=told):
            result.figure(**wrong)
    shown = result._repr_html_()
    assert "k-means" in shown[:600] and "showSendToCloud&#34;: false" in shown
    assert not re.search("<script|<b>|&lt;script[^&]* src=", shown)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_drawn_on_a_terminal_only_and_wiped(monkeypatch, is_terminal):
    screen, stages = io.StringIO(), []
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(terminal, "FIRST_SECONDS", 0.001)
    with terminal.progress_line("en"), WATCHER.get()("fitted", "tsne") as progress:
        progress(0.5)
        time.sleep(0.25)
    assert ("Running t-SNE… [##########..........] 50%" in screen.getvalue()) == is_terminal
    assert screen.getvalue().endswith(" \r") if is_terminal else screen.getvalue() == ""
    watch = WATCHER.get()
    before = WATCHER.set(lambda *names: stages.append(names) or watch(*names))
    dimlens.analyse(sample("iris").content)
    WATCHER.reset(before)
    assert ("fitted", "pca") in stages
