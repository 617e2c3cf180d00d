"""Dropping a table and exploring it with each method."""

import re

import numpy as np
import pandas as pd
import pytest
from hosting.users import csv_bytes

JAPANESE_NAMES = "年齢 試合数 安打数 二塁打 三塁打 本塁打 打点 四球 三振 打率 出塁率 盗塁 犠打 犠飛".split()  # noqa: SIM905


def charts(dashboard):
    return dashboard.page.eval_on_selector_all(
        "[data-chart]",
        "cards => cards.filter(c => c.offsetParent && c.querySelector('.main-svg')).map(c => c.dataset.chart)",
    )


def test_the_first_screen_is_whole_and_already_analysed(dashboard):
    assert (
        dashboard.text("#headline")
        == "PC1 and PC2 hold 88.2% of the variance.\n\n342 of 344 rows, 4 standardised columns, PCA"
    )
    dashboard.click("#clusterers", "k-means")
    assert charts(dashboard) == ["map", "scree", "elbow"]
    for part in ("#upload", "#map", "#side-elbow", "#step-cluster", "#map-controls"):
        box = dashboard.page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= 768.5, part
    assert dashboard.page.evaluate("document.documentElement.scrollHeight") == 768
    assert dashboard.graph("map", "g._context.showSendToCloud") is False


def test_each_kind_of_file_needs_no_further_click(dashboard, customers, tmp_path):
    writers = {"xlsx": customers.to_excel, "parquet": customers.to_parquet}
    for kind in ("csv", "tsv", "xlsx", "parquet"):
        path = tmp_path / f"顧客.{kind}"
        writers.get(kind, customers.to_csv)(path, index=False, **({"sep": "\t"} if kind == "tsv" else {}))
        dashboard.upload(path)
        assert dashboard.text("#headline .caption").startswith("598 of 600 rows, 3 standardised columns,"), kind
        assert path.name in dashboard.text("#header")


def test_each_reducer_has_its_map_and_charts(dashboard):
    dashboard.choose("sample", "Iris flowers")
    expected = {
        "NMF": ("NMF1", "rank_errors", {"parts", "rank_errors", "score_bars", "pair_plot"}),
        "t-SNE": ("TSNE1", "faithfulness", {"pair_plot", "faithfulness"}),
        "PCA": ("PC1 (73.0", "scree", {"scree", "loading_plot", "weights", "score_bars", "pair_plot", "outliers"}),
    }
    for method, (axis, beside, described) in expected.items():
        dashboard.click("#reducers", method)
        assert dashboard.text("#map").count(axis) == 1
        assert charts(dashboard)[1] == beside
        dashboard.click("#tab-components")
        assert described <= set(charts(dashboard))
        dashboard.click("#tab-map")


def test_each_clusterer_has_a_chart_whose_click_sets_its_parameter(dashboard):
    dashboard.choose("sample", "Blobs (generated)")
    dashboard.click("#clusterers", "k-means")
    assert dashboard.control("recipe.cluster.k").input_value() == "4"
    dashboard.click_chart("side-elbow", 6, 300)
    assert re.fullmatch(r"(?s)6 clusters.*, k-means", dashboard.text("#headline"))
    dashboard.other_method("#clusterers", "Hierarchical")
    dashboard.click_chart("side-dendrogram", 10, 19)
    assert re.fullmatch(r"(?s)3 clusters.*, Hierarchical", dashboard.text("#headline"))
    dashboard.click("#clusterers", "DBSCAN")
    assert re.fullmatch(r"(?s)4 clusters.*, DBSCAN", dashboard.text("#headline"))
    dashboard.click_chart("side-k_distances", 0.3, 0.1)
    assert float(dashboard.control("recipe.cluster.eps").input_value()) == pytest.approx(0.1, abs=0.02)
    dashboard.other_method("#clusterers", "HDBSCAN")
    dashboard.click("#tab-clusters")
    assert charts(dashboard) == ["profile", "silhouettes", "cluster_map", "truth_map", "cross_table"]
    assert "ARI 1.00" in dashboard.text("[data-chart=cross_table]")


def test_axes_dimensions_and_colour(dashboard):
    dashboard.click_chart("side-scree", 3, 0.5)
    assert dashboard.control("recipe.reduce.components").input_value() == "3"
    dashboard.choose("axis.y", "PC4")
    assert "PC1 and PC4 hold 71.6%" in dashboard.text("#headline")
    dashboard.choose("view.colour", "island")
    assert dashboard.text("#map").count("Torgersen") == 1
    dashboard.choose("view.colour", "body_mass_g")
    assert dashboard.graph("map", "g._fullData[0].marker.cmax") == 6300
    dashboard.page.mouse.move(
        *dashboard.pixel("map", *dashboard.graph("map", "[g._fullData[0].x[0], g._fullData[0].y[0]]"))
    )
    dashboard.page.locator("#map .hovertext", has_text="flipper_length_mm: 1").wait_for()
    dashboard.click("#dimensions", "3D")
    assert dashboard.graph("map", "g._fullData[0].type") == "scatter3d"


def test_roles_filters_undo_and_reload(dashboard):
    dashboard.click("#open-columns")
    assert "calendar year" in dashboard.text(".column-list")
    dashboard.click("[role=group][aria-label=year]", "Feature")
    assert "5 standardised columns" in dashboard.text("#headline")
    dashboard.type("screen.search", "bill")
    dashboard.page.wait_for_function("document.querySelectorAll('.column-list .entry').length === 2")
    dashboard.click("#select-none")
    dashboard.click("#done")
    dashboard.click("#open-filters")
    dashboard.choose("add-filter", "body_mass_g")
    dashboard.type("recipe.filters.0.low", 5000)
    dashboard.click("#done")
    dashboard.flip("standardise")
    last = dashboard.text("#headline")
    assert last.endswith("\n67 of 344 rows, 3 unscaled columns, PCA")
    dashboard.click("#undo")
    assert dashboard.control("standardise").is_checked()
    dashboard.click("#redo")
    dashboard.page.reload()
    dashboard.settle()
    assert dashboard.text("#headline") == last


def test_a_bad_setting_is_explained_by_its_control_and_the_rest_works(dashboard):
    dashboard.choose("sample", "Points on a line (generated)")
    dashboard.click("#clusterers", "k-means")
    dashboard.type("recipe.cluster.k", 9)
    assert "4" in dashboard.text("#step-cluster .error")
    assert dashboard.graph("map", "g._fullData[0].x.length") == 4
    dashboard.click("#step-cluster .error .link")
    assert "clusters" in dashboard.text("#headline")


def test_a_failed_upload_leaves_the_analysis_untouched(dashboard, tmp_path):
    before = dashboard.text("#headline")
    for name, content in (("empty.csv", b""), ("binary.csv", bytes(range(256)) * 50)):
        told = dashboard.text("#toast")
        (tmp_path / name).write_bytes(content)
        dashboard.upload(tmp_path / name)
        assert "file" in dashboard.text("#toast") != told
        assert dashboard.text("#headline") == before
    dashboard.faults[:] = [fault for fault in dashboard.faults if "422" not in fault]


def test_labels_never_overlap(dashboard, tmp_path):
    random = np.random.default_rng(0)
    players = pd.DataFrame(random.normal(size=(19, 1)) + random.normal(0, 0.7, (19, 14)), columns=JAPANESE_NAMES)
    players.assign(名前=[f"選手{chr(65 + n)}" for n in range(19)]).to_csv(
        tmp_path / "players.csv", index=False, encoding="cp932"
    )
    dashboard.upload(tmp_path / "players.csv")
    assert len(dashboard.labels("map")) > 25
    dashboard.click("#tab-components")
    assert set(dashboard.labels("loading_plot")) == set(JAPANESE_NAMES)
    dashboard.choose("sample", "Handwritten digits")
    placed = dashboard.labels("loading_plot")
    assert 20 < len(placed) < 61
    assert placed[0] in dashboard.text("[data-chart=loading_plot] .sentence"), "the most important is kept"


def test_the_table_tab_shows_cells_results_and_histograms(dashboard, customers, tmp_path):
    customers.rename(columns={"age": "age.years", "visits": "<img src=x onerror=alert(1)>"}).to_csv(
        tmp_path / "a.csv", index=False
    )
    dashboard.upload(tmp_path / "a.csv")
    dashboard.click("#tab-table")
    dashboard.page.locator("#table .ag-cell", has_text="00001").wait_for()
    text = dashboard.text("#table")
    assert all(part in text for part in ("missing values", "0.3% missing", str(customers.age[0]), "<img src=x"))
    assert dashboard.page.locator("#table .overview img").count() >= 3


def test_the_preview_changes_how_a_file_is_read(dashboard, tmp_path):
    rows = [f"s{n};{n % 7},5;{-200 if n == 3 else n * n % 11};{n * 3 % 5},25" for n in range(30)]
    (tmp_path / "a.csv").write_text("\n".join(["Messwerte", "", "name;a;b;c", *rows]))
    dashboard.upload(tmp_path / "a.csv")
    dashboard.click("#open-reading")
    assert "semicolon" in dashboard.text("#how-read")
    dashboard.page.locator("#preview .ag-cell", has_text="Messwerte").wait_for()
    dashboard.type("recipe.reading.missing_codes", "-200")
    dashboard.type("recipe.reading.last_row", 23)
    assert dashboard.text("#headline .caption").startswith("19 of 20 rows, 3 standardised")
    dashboard.flip("recipe.reading.transpose")
    assert dashboard.text("#headline .caption").startswith("3 rows")


def test_pasted_cells_are_a_table(dashboard):
    dashboard.page.evaluate(
        """() => { const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", "a\\tb\\n1.5\\t2\\n3\\t7\\n4\\t5.5\\n");
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true})) }"""
    )
    dashboard.settle()
    assert dashboard.text("#headline .caption").startswith("3 rows, 2 standardised")


def test_the_page_follows_the_browsers_language_and_switches_without_loss(visit):
    dashboard = visit(query="", locale="ja-JP")
    dashboard.click("#reducers", "NMF")
    assert "344行中342行" in dashboard.text("#headline")
    dashboard.click("#language", "EN")
    assert re.fullmatch("(?s)2 components keep.*, NMF", dashboard.text("#headline"))


def test_a_double_click_undoes_a_zoom_and_selects_nothing(dashboard):
    dashboard.page.mouse.move(*dashboard.pixel("map", 2, -1))
    dashboard.page.mouse.wheel(0, -100)
    dashboard.page.wait_for_function("document.querySelector('#map .js-plotly-plot').layout.xaxis.autorange === false")
    point = dashboard.graph("map", "[g._fullData[2].x[0], g._fullData[2].y[0]]")
    dashboard.page.mouse.dblclick(*dashboard.pixel("map", *point))
    dashboard.page.wait_for_function("document.querySelector('#map .js-plotly-plot').layout.xaxis.autorange === true")
    dashboard.page.wait_for_timeout(400)
    assert dashboard.page.evaluate("dimlens.state().selection") is None


def test_points_that_have_not_moved_are_not_sent_again(dashboard, tmp_path):
    (tmp_path / "many.csv").write_bytes(csv_bytes(rows=5_000))
    dashboard.upload(tmp_path / "many.csv")
    first_x = "Array.from(g._fullData[0].x)"
    before = dashboard.graph("map", first_x)
    with dashboard.page.expect_response("**/_dash-update-component*") as arrows:
        dashboard.click("#arrows")
    assert (
        list(arrows.value.json()["response"]["answer"]["data"]["slots"]) == ["map-card", "map-controls"]
        and len(arrows.value.body()) < 20_000
    )
    with dashboard.page.expect_response("**/_dash-update-component*") as shades:
        dashboard.choose("view.colour", "x1")
    assert len(shades.value.json()["response"]["answer"]["data"]["values"]) == 1
    assert dashboard.graph("map", first_x) == before and len(before) == 5_000


def test_a_label_is_beside_its_own_point_or_has_a_leader(dashboard):
    dashboard.choose("sample", "Countries in 2007")
    misleading = """{
      const {xaxis, yaxis, meta} = g._fullLayout, rows = meta.labels.filter((label) => !label.outward);
      const pixel = ({at}) => [xaxis._offset + xaxis.l2p(at[0]), yaxis._offset + yaxis.l2p(at[1])];
      const leaders = [...g.querySelectorAll(".placed-labels line")].map((line) => +line.getAttribute("x1"));
      return [...g.querySelectorAll(".placed-labels text[font-weight='400']")].map((text) => {
        const {x, y, width, height} = text.getBBox(), own = rows.find((row) => row.text === text.textContent);
        const gap = (row, [a, b] = pixel(row)) =>
          Math.hypot(Math.max(x - a, 0, a - x - width), Math.max(y - b, 0, b - y - height));
        return !leaders.includes(pixel(own)[0]) && rows.some((row) => gap(row) < gap(own) - 1.5) }) }"""
    verdicts = dashboard.graph("map", misleading)
    assert len(verdicts) > 15 and not any(verdicts)
