import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from driver import Dashboard
from PIL import Image

SVG = "{http://www.w3.org/2000/svg}"
KMEANS = {"recipe.cluster": {"method": "kmeans", "k": 3}}


def edit(dashboard, edits):
    dashboard.page.evaluate("edits => dimlens.edit(edits)", edits)
    dashboard.settle()


@pytest.fixture
def saved(dashboard, tmp_path):
    def saved(selector, menu=".popover.export"):
        if menu:
            dashboard.page.locator(f"{menu} > summary").scroll_into_view_if_needed()
            dashboard.settle()  # scrolling closes menus
            dashboard.click(f"{menu} > summary", settle=False)
        with dashboard.page.expect_download() as download:
            dashboard.click(selector, settle=False)
        download.value.save_as(path := tmp_path / download.value.suggested_filename)
        return path

    return saved


@pytest.fixture
def picture(dashboard, saved):
    def picture(name, kind, **edits):
        edit(dashboard, {"screen.figure": name, f"view.figures.{name}": edits})
        path = saved(f"#save-{kind}", None)
        dashboard.click("#figure-close")
        return path

    return picture


def drawing(path):
    root = ElementTree.parse(path).getroot()
    assert not list(root.iter(f"{SVG}image"))
    return root, " ".join("".join(text.itertext()) for text in root.iter(f"{SVG}text"))


def test_charts_are_saved_as_vectors_with_labels_and_caption(dashboard, picture, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2100, 3)), columns=["身長", "a<b>&c", "third"])
    frame.to_csv(tmp_path / "many.csv", index=False)
    dashboard.upload(tmp_path / "many.csv")
    assert dashboard.graph("map", "g.data[0].type") == "scattergl"
    for edits in ({}, {"view.three_d": True, "recipe.reduce.components": 3}):
        edit(dashboard, edits)
        root, text = drawing(picture("map", "svg", caption=True))
        assert sum("point" in path.get("class", "").split() for path in root.iter(f"{SVG}path")) >= 2100
        assert all(part in text for part in ("身長", "a<b>&c", "Data: many.csv", "2,100 rows"))
    image = Image.open(picture("map", "png")).convert("L")
    assert image.width > 2000 and 0.02 < (np.asarray(image) < 200).mean() < 0.5
    dashboard.click("#tab-components")
    root, _ = drawing(picture("weights", "svg"))
    assert len({cell.get("fill") for cell in root.iterfind(f".//*[@class='hm']//{SVG}rect")}) > 4


def test_a_paper_gets_the_figure_alone_and_the_methods(dashboard, saved, picture):
    _, captioned = drawing(picture("map", "svg", title="Map", caption=True))
    _, alone = drawing(picture("map", "svg"))
    assert "PC1" in alone and all(part in captioned and part not in alone for part in ("Map", "Data:", "alike"))
    edit(dashboard, KMEANS)
    assert re.search("Principal component.*k-means.*Dimlens", saved("#export-methods").read_text("utf-8"), re.I)


def test_tables_selection_and_report(dashboard, saved, chromium):
    edit(dashboard, KMEANS | {"selection": {"rows": [1, 2, 3]}})
    rows = pd.read_csv(saved("#export-rows"))
    assert (len(rows), rows["cluster"].max()) == (344, 3)
    assert pd.read_csv(saved("#download-selection", None))["PC1"].equals(rows["PC1"][:3])
    report, trouble = saved("#export-report"), []
    with chromium.new_context(offline=True) as context:
        page = context.new_page()
        page.on("console", lambda note: note.type == "error" and trouble.append(note.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda request: re.match("file:|data:|blob:", request.url) or trouble.append(request.url))
        page.goto(report.as_uri())
        page.wait_for_function(
            "[...document.querySelectorAll('div.chart')].every((chart) => chart.querySelector('svg'))"
        )
        page.locator(".chart").first.locator(".placed-labels").get_by_text("body_mass_g").wait_for()
        assert "These clusters look real" in page.inner_text("body")
    assert trouble == []


def test_a_large_workbook_is_written_by_a_job(dashboard, saved, tmp_path):
    pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 30))).add_prefix("m").to_csv(
        tmp_path / "t.csv", index=False
    )
    dashboard.upload(tmp_path / "t.csv")
    answers = []
    dashboard.page.on("response", lambda answer: "export/workbook" in answer.url and answers.append(answer.status))
    book = openpyxl.load_workbook(saved("#export-workbook"), read_only=True)
    assert (answers[0], answers[-1], book["Rows"].max_row) == (202, 200, 1501)


def test_new_rows_project_and_recipe(dashboard, saved, chromium, address, customers, tmp_path):
    customers[:500].to_csv(tmp_path / "may.csv", index=False)
    customers.iloc[500:, ::-1].to_csv(tmp_path / "june.csv", index=False)
    addresses = []
    dashboard.page.on("request", lambda request: addresses.append(request.url))
    dashboard.upload(tmp_path / "may.csv")
    assert "may.csv" in dashboard.text("#header") and not [one for one in addresses if "may.csv" in one]
    edit(dashboard, KMEANS | {"view.ellipses": True})
    headline = dashboard.text("#headline")
    dashboard.click(".popover.export > summary")
    with dashboard.page.expect_file_chooser() as chooser:
        dashboard.click("#export-place", settle=False)
    chooser.value.set_files(tmp_path / "june.csv")
    assert "100 new rows from june.csv, placed exactly" in dashboard.text(".new-rows")
    dashboard.settle()
    assert dashboard.text("#headline") == headline
    assert dashboard.graph("map", "g._fullData.find((trace) => trace.name === 'New rows').x.length") == 100
    assert pd.read_csv(saved("#download-new-rows", None))["cluster"].count() == 100
    project, recipe = saved("#export-project"), saved("#export-recipe")

    other = Dashboard(chromium, address)
    (tmp_path / "cut.dimlens").write_bytes(project.read_bytes()[:900])
    for path, told in ((tmp_path / "cut.dimlens", "damaged"), (recipe, "age, spend, visits")):
        other.upload(path)
        assert told in other.text("#toast") and "342 of 344" in other.text("#headline")
    other.upload(project)
    assert (other.text("#headline"), other.page.get_attribute("#ellipses", "aria-pressed")) == (headline, "true")
    other.click("#remove-new-rows")
    assert other.text("#new-rows") == ""
    other.upload(tmp_path / "june.csv")
    other.upload(recipe)
    assert re.match("(?s)3 clusters.*100 rows", other.text("#headline"))
    other.context.close()


def test_one_click_gives_a_script_with_the_table_that_it_needs(dashboard, saved, tmp_path):
    (path := tmp_path / "prices.csv").write_text(
        "price,size\n" + "".join(f"${n * 7 % 11},{n % 5}\n" for n in range(20))
    )
    dashboard.upload(path)
    with zipfile.ZipFile(saved("#export-script")) as archive:
        assert archive.namelist() == ["script.py", "tidy.parquet"]
    assert saved("#export-original").name == "prices.csv"


def test_a_refusal_goes_with_the_next_change(dashboard):
    dashboard.page.evaluate("dimlens.edit({'recipe.features': ['body_mass_g', 'sex']})")
    dashboard.settle()
    dashboard.click(".popover.export > summary")
    dashboard.click("#export-rows", settle=False)
    dashboard.page.wait_for_selector("#toast :text('PCA needs numbers')")
    dashboard.click("#step-reduce", "Use FAMD")
    assert not dashboard.text("#toast")
    assert "422" in dashboard.faults.pop()
