import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from dimlens.cli import main
from dimlens.core.samples import sample


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample("penguins").content, "penguins.csv")
    (tmp_path / "recipe.json").write_text('{"cluster": {"method": "kmeans", "k": 3}, "truth": "species"}')
    return tmp_path


def written(folder):
    return sorted(path.name for path in folder.iterdir())


def test_run_writes_four_files_without_dash(folder):
    code = "import sys, dimlens.cli as c; c.main(['run', 'penguins.csv', '--out', 'out']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert not {"dash", "flask", "plotly.graph_objs._figure"} & set(loaded)
    assert written(folder / "out") == ["report.html", "rows.csv", "script.py", "summary.json"]
    summary = json.loads((folder / "out/summary.json").read_bytes())
    assert (summary["rows_used"], round(summary["explained_ratio"][0], 3)) == (342, 0.688)


def test_run_tells_of_a_name_that_matches_nothing(folder, capsys):
    names = [{"text": "Giants", "looks_like": {"body_mass_g": 90_000}, "among": 3}]
    (folder / "recipe.json").write_text(json.dumps({"cluster": {"method": "kmeans", "k": 3}, "cluster_names": names}))
    main(["run", "penguins.csv", "--recipe", "recipe.json", "--out", "out", "--only", "rows"])
    assert "matches the name Giants" in capsys.readouterr().err


def test_help_loads_no_numerical_library():
    code = "import sys, dimlens.cli as c; c.main(['--help']); print(*sys.modules)"
    told = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert "Usage:" in told and not {"numpy", "pyarrow"} & set(told)


def test_a_project_runs_to_the_same_results(folder):
    pd.read_csv("penguins.csv").tail(5).to_csv("more.csv", index=False)
    more = "workbook,parquet,notebook,recipe,project,original"
    main(f"run penguins.csv --recipe recipe.json --out a --also {more} --new-rows more.csv --lang ja".split())
    assert len(written(folder / "a")) == 11
    assert (folder / "a/original.csv").read_bytes() == (folder / "penguins.csv").read_bytes()
    assert "主成分分析" in (folder / "a/report.html").read_text(encoding="utf-8")
    (folder / "a/project.dimlens").rename("renamed")
    main(["run", "renamed", "--out", "b", "--lang", "ja"])
    for name in ("rows.csv", "new-rows.csv", "script.py"):
        assert (folder / "a" / name).read_bytes() == (folder / "b" / name).read_bytes()
    main(["run", "renamed", "--out", "c", "--only", "summary"])
    assert written(folder / "c") == ["summary.json"]


@pytest.mark.parametrize(
    ("arguments", "content", "told"),
    [
        ("run absent.csv --out out", "", "absent.csv"),
        ("run penguins.csv", "", "--out"),
        ("run penguins.csv --out out --recipe absent.json", "", "absent.json"),
        ("run penguins.csv --out out --recipe given.dimlens", "{", "JSON"),
        (
            "run penguins.csv --out out --recipe given.dimlens",
            '{"features": ["year", "beak"], "truth": "kind"}',
            "beak, kind",
        ),
        ("run penguins.csv --out out --recipe given.dimlens --lang ja", '{"features": ["beak"]}', "列"),
        ("run penguins.csv --out out --also pdf", "", "pdf"),
        ("run penguins.csv --out out --also new-rows", "", "no new rows"),
        ("run penguins.csv --out out --new-rows given.dimlens", "a,b\n1,2\n3,4\n", "bill_length_mm"),
        ("run penguins.csv --out recipe.json/out", "", "in the way"),
        ("run penguins.csv --out . --recipe recipe.json --also recipe", "", "would be overwritten"),
        ("run given.dimlens --out out", "PK and no more", "damaged"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(folder, capsys, arguments, content, told):
    (folder / "given.dimlens").write_text(content)
    before = written(folder)
    with pytest.raises(SystemExit) as stopped:
        main(arguments.split())
    [line] = capsys.readouterr().err.splitlines()
    assert (stopped.value.code, written(folder)) == (2, before)
    assert told in line


def test_the_input_is_never_overwritten(folder):
    content = (folder / "penguins.csv").rename("rows.csv").read_bytes()
    with pytest.raises(SystemExit):
        main(["run", "rows.csv", "--out", f"../{folder.name}"])
    assert (folder / "rows.csv").read_bytes() == content


def test_a_full_disk_is_named_and_spares_the_earlier_results(folder):
    pytest.importorskip("resource")
    main(["run", "penguins.csv", "--out", "out", "--only", "summary,recipe"])
    (folder / "recipe.json").write_text('{"seed": 1}')
    before = [path.read_bytes() for path in sorted(folder.glob("out/*"))]
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (1000, 1000))"  # room for the recipe alone
    arguments = ["run", "penguins.csv", "--recipe", "recipe.json", "--out", "out", "--only", "summary,recipe"]
    code = f"import dimlens.cli as c; {limit}; c.main({arguments})"
    ended = subprocess.run([sys.executable, "-B", "-c", code], capture_output=True, text=True)
    assert ended.returncode == 2 and "Cannot write to out" in ended.stderr
    assert [path.read_bytes() for path in sorted(folder.glob("out/*"))] == before


def test_inspect(capsys):
    main(["inspect", "penguins.csv"])
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["columns"][5]["sum"]) == (344, 1_437_000)
