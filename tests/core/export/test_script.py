import gzip
import json
import runpy
import shutil
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from plotly.basedatatypes import BaseFigure
from sklearn.manifold import TSNE, trustworthiness

from dimlens import analyse
from dimlens.core import pipeline
from dimlens.core.explain.names import flip_component, name_cluster, name_component
from dimlens.core.explain.stages import checks
from dimlens.core.export import script
from dimlens.core.export.formats import download, save
from dimlens.core.export.frames import arrow_table
from dimlens.core.export.rows import result_table
from dimlens.core.export.script_reading import deciding_columns, pandas_call
from dimlens.core.pipeline import component_codes, embedding, prepared
from dimlens.core.prepare.matrix import apply_transform
from dimlens.core.recipe import parse_recipe

KMEANS = {"method": "kmeans", "k": 3}
NUMBERS = np.random.default_rng(1).normal(50, 20, (30, 3)).round(1)


def body(pattern):
    return "".join(pattern.format(*row, n=n, name=f"Town{chr(65 + n % 26)}{n}") + "\n" for n, row in enumerate(NUMBERS))


CLEAN = "name,a,b,c\n" + body("{name},{},{},{}")
SUMS = "{:.1f},{:.1f},{:.1f}".format(*NUMBERS.sum(0))
MONEY = "name,a,b,c\n" + body("{name},${},{},{}")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """What the script of a scene writes, and its figure."""

    def run(scene, file=None):
        (path, *_), _ = save(scene, tmp_path / "out", ["script"])
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [str(path), *[str(file)] * bool(file)])
        monkeypatch.setattr(BaseFigure, "write_html", lambda *_, **__: None)
        figure = runpy.run_path(str(path))["figure"]
        return pd.read_csv("dimlens-scores.csv"), figure

    return run


@pytest.fixture
def check(run, scene_for):
    def check(data, recipe=None, **state):
        scene = scene_for(data, recipe, **state)
        theirs, ours = run(scene)[0], arrow_table(result_table(scene.analysis)).to_pandas()
        codes = component_codes(scene.analysis) + ["cluster"] * ("cluster" in (recipe or {}))
        np.testing.assert_allclose(theirs[codes], ours[codes], atol=1e-8, rtol=0)
        return ours

    return check


@pytest.mark.parametrize(
    "recipe",
    [
        {"reduce": {"components": 4}},
        {"reduce": {"whiten": True}, "flip": [2], "cluster": KMEANS | {"on": "components"}},
        {"reduce": {"rotation": "varimax", "components": 5}, "flip": [1, 3]},
        {"reduce": {"rotation": "varimax", "components": 3, "whiten": True}, "scaling": "none"},
        {"reduce": {"components": 1}, "scaling": "robust", "log": True},
        {"reduce": {"method": "nmf", "components": 3}, "cluster": KMEANS | {"on": "components"}},
        {"reduce": {"method": "nmf"}, "scaling": "minmax"},
        {"reduce": {"method": "nmf"}, "log": True},
        {"cluster": {"method": "kmeans", "k": 12}},
        {"cluster": {"method": "dbscan", "on": "components", "eps": 0.45}},
        {"cluster": {"method": "hdbscan", "min_samples": 1}},
        {"cluster": {"method": "hdbscan", "min_samples": 1, "noise": "join"}},
        {"cluster": {"method": "mixture"}},
        {"cluster": {"method": "auto"}},
        *(
            {"cluster": {"method": "agglomerative", "k": 4, "linkage": name}}
            for name in ("ward", "complete", "average", "single")
        ),
    ],
    ids=json.dumps,
)
def test_scores_and_clusters_are_those_on_the_screen(check, recipe):
    check("wine", recipe)


def test_small_groups_that_stand_alone_are_clusters_in_the_script_too(check, tmp_path):
    centres = np.repeat([[0, 0], [9, 0], [9, 25], [-30, 0]], [100, 80, 8, 6], axis=0)
    pd.DataFrame(np.random.default_rng(0).normal(centres), columns=["x", "y"]).to_csv(tmp_path / "a.csv", index=False)
    recipe = {"scaling": "none", "cluster": {"method": "hdbscan", "noise": "join"}}
    assert check(tmp_path / "a.csv", recipe)["cluster"].value_counts().tolist() == [100, 80, 8, 6]


def test_two_columns_whose_weights_tie_get_the_same_signs(check):
    check("penguins", {"features": ["bill_depth_mm", "body_mass_g"]}, view={"colour": "column:year"})


@pytest.mark.parametrize("more", [{}, {"scaling": "minmax", "missing": "impute", "cluster": KMEANS}])
def test_famd(check, more):
    check(
        "penguins", {"features": ["sex", "body_mass_g", "island", "bill_depth_mm"], "reduce": {"method": "famd"}} | more
    )


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_neighbour_maps_keep_neighbours_and_say_that_they_differ(run, exported, scene_for, monkeypatch, method):
    def stand_in(**given):  # for umap-learn, which Dimlens does not install
        settings = {"n_components": 2, "n_neighbors": 15, "min_dist": 0.1, "random_state": 0}
        assert given == settings | {"compatibility_layout": False}
        return SimpleNamespace(fit_transform=lambda values: -TSNE(random_state=0).fit_transform(values))

    monkeypatch.setitem(sys.modules, "umap", SimpleNamespace(UMAP=stand_in))
    scene = scene_for("iris", {"reduce": {"method": method}, "cluster": KMEANS})
    theirs, _ = run(scene)
    assert trustworthiness(scene[prepared].values, theirs[component_codes(scene.analysis)]) > 0.95
    ours = pd.DataFrame(scene.fit.scores, columns=component_codes(scene.analysis))
    assert (ours.corrwith(theirs[ours.columns]) > 0.2).all(), "it faces as the page's does"
    assert theirs["cluster"].tolist() == result_table(scene.analysis).by_name["cluster"].numbers.tolist()
    assert b"will not match to the digit" in exported("script", scene)


def test_without_room_for_a_starting_point_it_searches_afresh_and_says_so(run, exported, scene_for, monkeypatch):
    monkeypatch.setattr(script, "LISTED_NUMBERS", 0)
    scene = scene_for("wine", {"reduce": {"method": "nmf"}, "cluster": KMEANS})
    theirs, ours = run(scene)[0], result_table(scene.analysis).by_name
    assert np.corrcoef(theirs["NMF1"], ours["NMF1"].numbers)[0, 1] > 0.98
    assert (theirs["cluster"] == ours["cluster"].numbers).mean() > 0.95
    assert exported("script", scene).count(b"not match") == 2


def test_famd_of_a_groups_codes(check, tmp_path):
    frame = pd.DataFrame(NUMBERS, columns=list("abc")).assign(region=np.arange(len(NUMBERS)) * 7 % 3 + 1)
    frame.to_csv(tmp_path / "coded.csv", index=False)
    check(tmp_path / "coded.csv", {"reduce": {"method": "famd"}})


def test_filters_and_rows_set_aside(check):
    filters = [
        {"column": "island", "values": ["Dream"], "exclude": True},
        {"column": "body_mass_g", "low": 3200, "high": 5700},
        {"column": "year", "values": [2007, 2009]},
    ]
    rows = check("penguins", {"filters": filters, "set_aside": {"rows": [1, *range(5, 15)]}, "cluster": KMEANS})
    assert {"filtered out", "set aside by hand"} <= set(rows["set_aside"])


UNTIDY = {
    "titles and notes": ("人口調査\n\n地域,甲,乙,丙\n" + body("{name},{},{},{}") + "\n注：速報値です。\n", "cp932", {}),
    "decimal commas": ("Név;a;b;c\n" + body("{name};{};{};{}e-2").replace(".", ","), "cp1252", {}),
    "money": ("name,a,b,c\n" + body('{name},"$1,{n:03d}.5",({1}),{2}%') + "x,$5,about 3,-2%\n", "utf-8", {}),
    "blanks": ("a b c\n" + body('"{name} x"  {} {}   {}'), "utf-8", {}),
    "no header": (body("{}\t{}\t{}"), "utf-16", {}),
    "blank rows": ("a,b,c\n\n" + body("{},{},{}") + "\na,b,c\n" + body("{2},{0},{1}"), "utf-8-sig", {}),
    "a long row": ("a,b,c\n" + body("{},{},{}") + "1,2,3,4,5\n" + body("{2},{0},{1}"), "utf-8", {}),
    "gaps": (
        "a,b,c,d,e\n" + body("{},{},{},7,") + "1,,3,7,2\n" * 5 + "inf,2,3,7,\n-99,1,2,7,1\n",
        "utf-8",
        {"missing_codes": ["-99"]},
    ),
    "a total": (
        "name,a,b,c\n" + body("{name},{},{},{}") + "Total,{:.1f},{:.1f},{:.1f}\n".format(*NUMBERS.sum(0)),
        "utf-8",
        {},
    ),
    "transposed": ("gene,s,t,u\n" + body("{name},{},{},{}"), "utf-8", {"transpose": True}),
    "long": (
        "town,item,value\n" + body("{name},x,{0}\n{name},y,{1}\n{name},z,{2}"),
        "utf-8",
        {"pivot": {"rows": ["town"], "names": ["item"], "values": "value"}},
    ),
}


@pytest.mark.parametrize("name", UNTIDY)
def test_untidy_text(check, file_of, tmp_path, name):
    text, encoding, reading = UNTIDY[name]
    check(file_of(text, encoding=encoding), {"reading": reading | {"encoding": encoding}})
    assert (tmp_path / "out/tidy.parquet").exists() == (name in ("money", "a long row", "transposed", "long"))


def test_packed_files_and_parquet(check, tmp_path):
    text = "a,b,c\n" + body("{},{},{}")
    (tmp_path / "packed").write_bytes(gzip.compress(text.encode()))
    with zipfile.ZipFile(tmp_path / "two.zip", "w") as archive:
        archive.writestr("read me.txt", "Hello")
        archive.writestr("table.csv", text)
    pd.DataFrame(NUMBERS, [f"row {n}" for n in range(30)], list("abc")).to_parquet(tmp_path / "table.parquet")
    for name in ("packed", "two.zip", "table.parquet"):
        check(tmp_path / name)


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_a_sheet_with_a_title_and_merged_cells(check, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Survey")
        page = book.add_worksheet("It's here")
        page.write("B2", "Table 1")
        page.write_row("B4", ["region", "a", "b", "c"])
        page.merge_range("B5:B19", "north")
        page.merge_range("B20:B34", "south")
        for at, row in enumerate(NUMBERS):
            page.write_row(4 + at, 2, row)
    rows = check(tmp_path / "book.xlsx", {"filters": [{"column": "region", "values": ["south"]}]})
    assert rows["PC1"].count() == 15


@pytest.mark.parametrize("language", ["en", "ja"])
def test_names_with_quotes_newlines_and_code_stay_strings(check, file_of, language):
    names = ['a"""; raise SystemExit #', "it's\n# %% x\nimport os", "{{ 7 * 7 }}\\", "\"); exit('"]
    frame = pd.DataFrame(NUMBERS, columns=names[:3]).assign(**{names[3]: [names[0], "b"] * 15})
    recipe = {"filters": [{"column": names[3], "values": [names[0]]}], "groups": {names[1]: {"rows": [1]}}}
    assert check(file_of(frame), recipe, screen={"language": language})["PC1"].count() == 15


def test_it_draws_the_map_on_the_screen(run, scene_for):
    view = {"three_d": True, "x": 2, "y": 1, "colour": "column:species"}
    theirs, figure = run(scene_for("iris", {"reduce": {"components": 3}}, view=view))
    assert (figure.data[0].type, figure.data[0].name) == ("scatter3d", "setosa")
    np.testing.assert_allclose(figure.data[0].x, theirs["PC2"][:50])


def test_it_runs_alone_without_dimlens(exported, scene_for, tmp_path):
    scene = scene_for("iris", {"cluster": KMEANS})
    (tmp_path / "script.py").write_bytes(b"import sys; sys.modules['dimlens'] = None\n" + exported("script", scene))
    subprocess.run([sys.executable, "script.py", scene.analysis.dataset.content, "out.csv"], cwd=tmp_path, check=True)
    assert list(pd.read_csv(tmp_path / "out.csv")) == ["row", "PC1", "PC2", "cluster"]
    assert '"showSendToCloud": false' in (tmp_path / "out.csv.html").read_text(encoding="utf-8")


@pytest.fixture
def run_notebook(monkeypatch):
    def run_notebook(path):
        shown, names = [], {}
        monkeypatch.chdir(path.parent)
        monkeypatch.setattr(BaseFigure, "show", lambda figure, **_: shown.append(figure))
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                exec(cell["source"], names)
        assert len(shown) == 1
        return pd.read_csv(names["OUTPUT"])

    return run_notebook


@pytest.mark.parametrize(
    ("data", "clicks", "names"),
    [
        (CLEAN, ["notebook", "original"], ["table-notebook.ipynb", "table.csv"]),
        (MONEY, ["notebook"], ["table-notebook.zip"]),
        (None, ["notebook"], ["iris-notebook.zip"]),
    ],
    ids=["clean", "untidy", "sample"],
)
def test_a_downloaded_notebook_finds_its_data(run_notebook, scene_for, file_of, tmp_path, data, clicks, names):
    scene, folder = scene_for(file_of(data) if data else "iris"), tmp_path / "downloads"
    folder.mkdir()
    for name, chunks in (download(scene, click) for click in clicks):
        (folder / name).write_bytes(b"".join(chunks))
    assert sorted(path.name for path in folder.iterdir()) == names
    for packed in folder.glob("*.zip"):
        shutil.unpack_archive(packed, folder)
    np.testing.assert_allclose(run_notebook(next(folder.glob("*.ipynb")))["PC1"], scene[embedding].scores[:, 0])


@pytest.mark.parametrize(
    ("kind", "beside"),
    [("clean", []), ("untidy", ["tidy.parquet"]), ("frame", ["tidy.parquet"]), ("project", ["original.csv"])],
)
def test_a_saved_notebook_finds_its_data(run_notebook, file_of, tmp_path, kind, beside):
    data = pd.DataFrame(NUMBERS) if kind == "frame" else file_of(MONEY if kind == "untidy" else CLEAN)
    if kind == "project":
        [data] = analyse(data).save(tmp_path, ["project"])
    result = analyse(data)
    notebook, *others = result.save(tmp_path / "results", ["notebook"])
    assert [path.name for path in others] == beside
    np.testing.assert_allclose(run_notebook(notebook)["PC1"], result.scores[:, 0])


def test_a_script_with_a_tidy_table_takes_no_other_kind_of_file(run, scene_for, file_of, tmp_path):
    scene = scene_for(first := file_of(MONEY))
    np.testing.assert_allclose(run(scene, first)[0]["PC1"], scene[embedding].scores[:, 0])
    second = file_of(MONEY + "x,10-20,1,2\nTotal,$9,9,9\n", "second.csv")
    with pytest.raises(SystemExit, match="reads only a tidy table"):
        run(scene, second)
    result = analyse(second)
    [tidy] = result.save(tmp_path / "second", ["tidy"])
    np.testing.assert_allclose(run(scene, tidy)[0]["PC1"], result.rows()["PC1"])


@pytest.mark.parametrize(
    ("second", "recipe", "told"),
    [
        (CLEAN + "x,10-20,1,2\n", {}, "10-20"),
        (CLEAN + 'x,"1,5",1,2\n', {}, "1,5"),
        (CLEAN + "x,1,200,1,2\n", {}, "cannot read"),
        (CLEAN.replace("\n", "\nx,1,200,1,2\n", 1), {}, "cannot read"),
        (CLEAN.replace(",b,", ",B,"), {}, "cannot read"),
        (CLEAN + "Average,50,50,50\n", {}, "a total"),
        (CLEAN + "Mean (weighted),50,50,50\n", {}, "a total"),
        (CLEAN + f"East total,{SUMS}\n" + body("{name},{},{},{}"), {}, "a total"),
        (CLEAN + f"関東計,{SUMS}\n" + body("{name},{},{},{}"), {}, "a total"),
        (
            CLEAN + "x,90,90,90\n" + f"All west,{SUMS}\n" + body("{name},{},{},{}").replace("Town", "West"),
            {},
            "a total",
        ),
        (CLEAN + f",{SUMS}\n", {}, "a total"),
        (
            CLEAN + "TownA0 ,1,2,3\n",
            {"filters": [{"column": "name", "values": ["TownA0"], "exclude": True}]},
            "padding",
        ),
        (CLEAN + "x,1,2,3\n", {"reading": {"last_row": 20}}, "layout"),
        (CLEAN + "x,1,-2,3\n", {"log": ["b"], "missing": "impute"}, "logarithm"),
        (CLEAN + "x,1,-2,3\n", {"features": ["b", "c"], "reduce": {"method": "nmf"}}, "negative"),
        (CLEAN + "x,1,,3\n" * 5, {}, "many missing values"),
        ("name,a,b,c\n" + body("{name},{},{},7"), {"reduce": {"components": 3}}, "Too few"),
    ],
    ids=range(17),
)
def test_it_stops_rather_than_misread_another_file(run, scene_for, file_of, second, recipe, told):
    with pytest.raises(SystemExit, match=told):
        run(scene_for(file_of(CLEAN), recipe), file_of(second, "second.csv"))


def test_a_firm_in_another_file_is_no_total(run, scene_for, file_of):
    second = file_of(CLEAN + "Total Energies,40,50,60\nAll Stars,41,52,63\n", "second.csv")
    np.testing.assert_allclose(run(scene_for(file_of(CLEAN)), second)[0]["PC1"], analyse(second).scores[:, 0])


@pytest.mark.parametrize("codes", [{"missing_codes": ["99"]}, {"column_missing_codes": {"a": ["99"]}}])
def test_another_file_gets_the_numbers_that_dimlens_gives(run, scene_for, file_of, codes):
    recipe = {"reading": codes, "features": list("abc")}
    second = file_of("c,name,b,a\n" + body("{},{name},{},{}") + "1,x,2,99.0\n3,y,99,4\n5,z,inf,6\n", "second.csv")
    theirs, _ = run(scene_for(file_of(CLEAN), recipe), second)
    np.testing.assert_allclose(theirs["PC1"], analyse(second, recipe).rows()["PC1"])


def test_a_file_that_changed_since_it_was_read_is_not_taken_for_the_original(run, scene_for, file_of):
    scene = scene_for(file_of(CLEAN))
    scores = scene[embedding].scores
    changed = file_of(CLEAN.replace("Town", "City") + "\n")
    np.testing.assert_allclose(run(scene)[0]["PC1"], scores[:, 0])
    with pytest.raises(SystemExit, match="tidy table"):
        run(scene, changed)


def test_a_constant_column_with_gaps_costs_no_rows(check, file_of):
    rows = check(file_of("a,b,c,d\n" + body("{},{},{},7") + "1,2,3,\n"), {"features": list("abcd")})
    assert rows["PC1"].count() == 31


@pytest.mark.parametrize("more", [{"log": True}, {"missing": "impute", "reduce": {"method": "famd"}}])
def test_even_totals(check, file_of, more):
    frame = pd.DataFrame(np.abs(NUMBERS), columns=list("abc")).assign(fixed=4.0, never=0.0, kind=["x", "y"] * 15)
    frame.iloc[3, :5], frame.iloc[7, 1] = 0.0, np.nan
    features = list(frame if "reduce" in more else frame.columns[:-1])
    rows = check(file_of(frame), {"even_totals": True, "features": features} | more)
    assert rows["set_aside"][3] == "total of zero"


def test_names_are_matched_on_evened_values(run, scene_for, file_of):
    depth = np.tile([1, 50], 10) * np.repeat([1, 9], 10)
    path = file_of(pd.DataFrame(np.repeat([[8, 2], [4, 6]], [12, 8], axis=0) * depth[:, None], columns=["a", "b"]))
    recipe = {"features": ["a", "b"], "even_totals": True, "cluster": {"method": "kmeans", "k": 2}}
    recipe |= name_cluster(scene_for(path, recipe).analysis, 2, "mostly b")
    assert run(scene_for(path, recipe))[0]["cluster_name"].eq("mostly b").tolist() == [False] * 12 + [True] * 8


@pytest.mark.parametrize("more", [{}, {"features": ["age", "spend", "visits", "region"], "reduce": {"method": "famd"}}])
def test_on_another_file_a_name_finds_its_cluster_or_none(run, scene_for, file_of, customers, capsys, more):
    first = scene_for(file_of(customers), recipe := {"cluster": KMEANS, "set_aside": {"rows": [1]}} | more).analysis
    for number, text in enumerate(["young", "=middle", "old"], 1):
        recipe |= name_cluster(first.with_recipe(parse_recipe(recipe)), number, text)
    scene = scene_for(first.dataset.content, recipe)
    assert run(scene)[0].groupby("cluster")["cluster_name"].first().tolist() == ["young", "'=middle", "old"]
    assert "in Dimlens" in capsys.readouterr().out

    later = pd.concat([customers, *[customers[customers.age > 55]] * 2], ignore_index=True)
    later.loc[later.age.between(35, 55), "spend"] += 900
    later.to_csv(second := first.dataset.content.with_name("later.csv"), index=False)
    theirs, figure = run(scene, second)
    assert set(theirs["cluster_name"].dropna()) == {"old", "young"}
    assert later.age[theirs["cluster_name"] == "old"].min() > 50 > later.age[theirs["cluster_name"] == "young"].max()
    assert {trace.name for trace in figure.data} == {"old", "young", "Cluster 3"}
    assert (figure.layout.xaxis.title.text, theirs["cluster"].notna()[0]) == (component_codes(first)[0], True)
    printed = capsys.readouterr().out
    assert "in Dimlens" not in printed
    assert "not used: =middle" in printed


def test_on_a_small_file_names_find_clusters_that_chance_has_moved(run, scene_for, file_of):
    groups, random = np.arange(318) % 3, np.random.default_rng(0)
    table = pd.DataFrame(3 * np.repeat(np.eye(3, 8), 2, axis=1)[groups] + random.normal(size=(318, 16))).add_prefix("x")
    first, recipe = file_of(table[:300]), {"cluster": KMEANS}
    for group, number in enumerate(analyse(first, recipe).clusters[:3]):
        recipe |= name_cluster(scene_for(first, recipe).analysis, int(number), "abc"[group])
    named = run(scene_for(first, recipe), file_of(table[300:], "later.csv"))[0]["cluster_name"]
    assert named.tolist() == list("abc" * 6)


@pytest.mark.parametrize("named", [True, False])
def test_on_another_file_a_marked_axis_keeps_its_direction(run, scene_for, file_of, named):
    """The largest weight moves from a to b, which would turn the axis round."""
    size, noise = NUMBERS[:, 0], NUMBERS[:, 1] / 10
    first = file_of(pd.DataFrame({"a": 1.1 * size, "b": noise - size}))
    second = file_of(pd.DataFrame({"a": size, "b": noise - 1.1 * size}), "second.csv")
    plain = scene_for(first, recipe := {"scaling": "none"}).analysis
    scene = scene_for(first, recipe | (name_component(plain, 0, "size") if named else flip_component(plain, 0, True)))
    for file in (first, second):
        assert np.corrcoef(run(scene, file)[0]["PC1"], size)[0, 1] == pytest.approx(1 if named else -1, abs=0.01)


def test_a_filter_on_an_absent_column_is_left_out(check):
    assert check("iris", {"filters": [{"column": "year", "low": 2008}]})["PC1"].count() == 150


def test_a_very_wide_file_is_read_by_one_call_unless_pandas_would_misread_it(analysis_for, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 900, (8, 1_100)) / 8).add_prefix("m")
    for name, table, readable in (("plain", frame, True), ("grouped", frame.assign(m3=["1,250.5", *range(7)]), False)):
        table.to_csv(path := tmp_path / f"{name}.csv", index=False)
        analysis = analysis_for(path)
        assert (pandas_call(analysis, deciding_columns(analysis)) is not None) == readable


def test_the_script_keeps_a_name_that_the_page_keeps(run, scene_for, file_of):
    def shops(drift):
        return pd.DataFrame(NUMBERS + np.repeat([[0], [1000 + drift]], [20, 10], axis=0), columns=list("abc"))

    first, second = file_of(shops(0)), file_of(shops(400), "second.csv")
    recipe = {"cluster": {"method": "kmeans", "k": 2}}
    recipe |= name_cluster(scene_for(first, recipe).analysis, 2, "large")
    assert analyse(second, recipe).rows()["cluster_name"].eq("large").sum() == 10
    assert run(scene_for(first, recipe), second)[0]["cluster_name"].eq("large").sum() == 10


@pytest.mark.parametrize("zeros_in", ["share", "count"])
def test_taking_logs_straightens_a_column_of_shares(check, scene_for, zeros_in):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(300, 4)), columns=["a", "b", "share", "count"])
    table = table.assign(share=np.exp(table.share - 5), count=np.ceil(np.exp(table["count"] + 3)))
    table.loc[:2, zeros_in] = 0
    (offer,) = [one for one in scene_for(table)[checks] if one.message.key == "checks.skewed"]
    recipe = offer.fixes[0].edits
    assert recipe == {"log": ["share", "count"]}
    check(table, recipe)
    scene, offset = scene_for(table, recipe), float(f"{table.share[table.share > 0].min() / 2:.1g}")
    expected = np.c_[np.log1p(table.share / offset), np.log1p(table["count"])]
    data = scene[prepared]
    np.testing.assert_allclose((data.values * data.transform.scale + data.transform.centre)[:, 2:], expected)
    again = apply_transform(data.transform, scene[pipeline.table].columns, data.rows)
    np.testing.assert_allclose(again, data.values, atol=1e-12)
    stored = scene_for(table, {"version": 1, **recipe})[prepared]
    np.testing.assert_allclose(stored.transform.centre[2], np.log1p(table.share).mean())
    np.testing.assert_allclose(scene_for(table, {"log": True})[prepared].values, data.values)


@pytest.mark.parametrize(("width", "more"), [(70, {}), (12, {"even_totals": True})])
def test_shares_in_one_unit_are_ranked_and_logged_with_one_offset(check, scene_for, width, more):
    random = np.random.default_rng(0)
    table = pd.DataFrame(np.exp(random.normal(-4, 0.2, (40, width)))).add_prefix("t")
    table["t1"], table["t2"] = np.exp(random.normal(-8, 1.5, (2, 40)))
    table.loc[0, "t1"], offset = 0, float(f"{table[1:].min(axis=None) / 2:.1g}")
    recipe = {"log": True, "most_variable": 3, "scaling": "none", **more}
    data = scene_for(table, recipe)[prepared]
    assert {"t1", "t2"} < set(data.features) and data.transform.log_offset == offset and data.values.min() == 0
    check(table, recipe)
    assert "t1" not in scene_for(table, {"version": 1, **recipe})[prepared].features


@pytest.mark.parametrize(
    "recipe", [{}, {"log": True}, {"scaling": "hellinger"}, {"reduce": {"method": "factor", "components": 1}}]
)
def test_gaps_get_the_same_estimates(run, scene_for, tmp_path, recipe):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(3, 1, (90, 1)) + random.normal(0, 0.5, (90, 5)), columns=list("abcde"))
    frame = frame.clip(1, 5).round(0 if "reduce" in recipe else {"a": 0} | dict.fromkeys("bcde", 2))
    frame.assign(f=random.integers(1, 6, 90)).mask(random.random((90, 6)) < 0.15).to_csv(
        tmp_path / "a.csv", index=False
    )
    scene = scene_for(tmp_path / "a.csv", recipe)
    assert scene.analysis[prepared].transform.gap_model
    theirs, ours = run(scene)[0], arrow_table(result_table(scene.analysis)).to_pandas()
    codes = [name for name in theirs if name in ours and theirs[name].dtype == float]
    assert len(codes) > 1
    np.testing.assert_allclose(theirs[codes], ours[codes], atol=1e-4 if "reduce" in recipe else 1e-8)


def test_gaps_get_the_same_estimates_beside_categories(check, tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(0, 2, (90, 1)) + random.normal(size=(90, 3)), columns=list("abc"))
    frame = frame.assign(pet=random.choice(list("xyyz"), 90))
    frame.mask(random.random((90, 4)) < 0.15).to_csv(tmp_path / "a.csv", index=False)
    check(tmp_path / "a.csv", {"features": list(frame), "reduce": {"method": "famd"}, "scaling": "robust"})


def test_a_script_says_when_its_clusters_are_not_those_of_the_page(run, scene_for, capsys, monkeypatch):
    scene = scene_for("penguins", {"cluster": KMEANS})
    run(scene)
    assert "differ" not in capsys.readouterr().out
    monkeypatch.setattr("sklearn.cluster.KMeans.fit_predict", lambda _, points: np.arange(len(points)) % 3)
    run(scene)
    assert "differ from those that Dimlens found" in capsys.readouterr().out
