"""The page under a hand's timing, a slow or broken connection, and a second tab."""

import pytest
from hosting.users import csv_bytes

GENTOO = [(0.8, -2), (4.2, -2), (4.2, 2), (0.8, 2)]
EVERYTHING = [(-3, -2.3), (4, -2.3), (4, 2.8), (-3, 2.8)]
DATASET = "dimlens.state().dataset"
# Queued together, as while the server is out of reach, so that the tab does it all before it hears of another's work.
OFFLINE_WORK = """([column, rows]) => {
  dimlens.act({name: "set_role", column, role: "ignored"});
  dimlens.act({name: "select_rows", rows});
  dimlens.act({name: "set_aside", keep: false});
}"""


def selected(dashboard):
    return dashboard.page.evaluate("dimlens.state().selection.rows")


def ignore_faults(dashboard, *words):
    dashboard.faults[:] = [fault for fault in dashboard.faults if not any(word in fault for word in words)]


def type_without_enter(dashboard, path, text):
    dashboard.control(path).click()
    dashboard.page.keyboard.type(text, delay=20)


def save_group(dashboard, row, name):
    dashboard.page.evaluate("row => dimlens.act({name: 'select_rows', rows: [row, row + 1]})", row)
    dashboard.settle()
    dashboard.type("group", name)


@pytest.fixture
def uploaded(dashboard, tmp_path):
    (tmp_path / "table.csv").write_bytes(csv_bytes())
    dashboard.upload(tmp_path / "table.csv")
    return dashboard


@pytest.mark.parametrize(
    ("button", "press", "latency"), [("#set-aside", 0, 0), ("#keep-only", 200, 0), ("#set-aside", 80, 600)]
)
def test_typing_a_name_and_then_clicking_does_both(dashboard, button, press, latency):
    dashboard.lasso(GENTOO)
    rows = selected(dashboard)
    dashboard.network(latency)
    type_without_enter(dashboard, "group", "big")
    dashboard.press(button, press)
    dashboard.settle()
    assert len(rows) > 100 and dashboard.recipe()["groups"]["big"]["rows"] == rows
    assert dashboard.text("#headline .caption").startswith(
        f"{len(rows) if button == '#keep-only' else 342 - len(rows)} of 344"
    )


def test_a_lasso_takes_the_map_on_view_and_every_click_counts_in_order(dashboard):
    dashboard.click("#clusterers", "k-means")
    dashboard.type("recipe.cluster.k", 3)
    dashboard.lasso(GENTOO)
    rows = selected(dashboard)
    dashboard.click("#tabs .chip")
    dashboard.network(600)
    dashboard.page.evaluate(
        """corners => { dimlens.edit({"recipe.scaling": "none"});
        dimlens.act({name: "select_area", corners, on: "current"}, "map-card") }""",
        GENTOO,
    )
    for selector in ("#reducers :text('NMF')", "#reducers :text('PCA')", *["#step-cluster .icon-plus"] * 2):
        dashboard.press(selector, 30)
    dashboard.settle()
    assert selected(dashboard) == rows
    assert (dashboard.recipe()["reduce"]["method"], dashboard.recipe()["cluster"]["k"]) == ("pca", 5)


def test_filters_take_numbers_as_written_and_a_double_click_removes_one(dashboard):
    dashboard.click("#open-filters")
    for column in ("island", "sex", "species", "body_mass_g"):
        dashboard.choose("add-filter", column)
    assert dashboard.control("recipe.filters.3.low").get_attribute("placeholder") == "from 2,700"
    dashboard.type("recipe.filters.3.low", "5,000")
    assert dashboard.text("#headline .caption").startswith("67 of 344")
    dashboard.type("recipe.filters.3.low", "heavy")
    assert "heavy" in dashboard.text("#toast") and dashboard.control("recipe.filters.3.low").input_value() == "5,000"
    box = dashboard.page.get_by_label("Remove island").bounding_box()
    dashboard.page.mouse.move(box["x"] + 10, box["y"] + 10)
    for count in (1, 2):  # the next filter's button is under the pointer by the second
        dashboard.page.mouse.down(click_count=count)
        dashboard.page.mouse.up(click_count=count)
        dashboard.settle()
    assert [rule["column"] for rule in dashboard.recipe()["filters"]] == ["sex", "species", "body_mass_g"]
    dashboard.network(600)
    for column in ("sex", "species"):
        dashboard.press(f"[aria-label='Remove {column}']", 30)
    dashboard.settle()
    assert dashboard.recipe()["filters"] == [{"column": "body_mass_g", "low": 5000}]
    ignore_faults(dashboard, "422")


def test_whiten_waits_for_pca_and_a_corrected_number_clears_its_error(dashboard):
    dashboard.flip("recipe.reduce.whiten")
    dashboard.click("#reducers", "NMF")
    dashboard.click("#reducers", "PCA")
    assert dashboard.control("recipe.reduce.whiten").is_checked()
    dashboard.type("recipe.reduce.components", 0)
    assert "at least 1" in dashboard.text("#step-reduce .error")
    dashboard.type("recipe.reduce.components", 2)
    assert dashboard.page.locator("#step-reduce .error").count() == 0


def test_rows_that_the_legend_hides_are_not_labelled_or_lassoed(dashboard):
    dashboard.click("#labels")
    dashboard.page.locator("#map .legend .traces", has_text="Adelie").locator(".legendtoggle").click()
    dashboard.page.wait_for_function("dimlens.state().screen.hidden")
    dashboard.settle()
    rows = [int(label[1:]) for label in dashboard.labels("map") if label.startswith("#")]
    assert len(rows) > 10 and min(rows) > 152, "the Adelie are the first 152"
    dashboard.page.evaluate(
        "corners => dimlens.act({name: 'select_area', corners, on: 'current'}, 'map-card')", EVERYTHING
    )
    dashboard.settle()
    assert len(selected(dashboard)) == 191 and min(selected(dashboard)) == 153


def test_groups_are_listed_selected_renamed_and_deleted_and_undo_restores_each_step(dashboard):
    save_group(dashboard, 1, "pair")
    save_group(dashboard, 5, "pair")
    states = [dashboard.recipe()]
    assert {name: group["rows"] for name, group in states[0]["groups"].items()} == {"pair": [1, 2], "pair (2)": [5, 6]}
    dashboard.click("#open-groups")
    dashboard.type("group-name.0", "<b>first")
    states.append(dashboard.recipe())
    dashboard.click("[aria-label='Delete the group pair (2)']")
    assert list(dashboard.recipe()["groups"]) == ["<b>first"]
    dashboard.click("#groups [data-edit]")
    assert selected(dashboard) == [1, 2] and dashboard.text("#selection h3") == "<b>first (2 rows)"
    dashboard.click("#undo")
    for state in reversed(states):
        dashboard.click("#undo")
        assert dashboard.recipe() == state


def test_two_tabs_keep_each_others_work_and_their_own_settings(uploaded):
    other = uploaded.second_tab()
    other.click("#open-my-data")
    other.click("#my-uploads", "Open")
    save_group(uploaded, 1, "from A")
    other.click("#open-my-data")
    other.click("#done")
    other.click("#reducers", "NMF")
    save_group(other, 5, "from B")
    for _ in range(3):
        other.click("#undo")
    assert list(other.recipe()["groups"]) == ["from A"], "undo takes back only this tab's own steps"
    for _ in range(3):
        other.click("#redo")
    uploaded.page.evaluate("dispatchEvent(new Event('focus'))")
    uploaded.settle()
    assert list(uploaded.recipe()["groups"]) == ["from A", "from B"] and "reduce" not in uploaded.recipe()
    third = uploaded.second_tab()
    third.click("#open-my-data")
    third.click("#my-uploads", "Open")
    assert list(third.recipe()["groups"]) == ["from A", "from B"]

    for tab, edits in (
        (other, {"view.figures.map.title": "Final"}),
        (uploaded, {"view.ellipses": True}),
        (third, {"view.figures.map.width": 85}),
    ):
        tab.page.evaluate("edits => dimlens.edit(edits)", edits)
        tab.settle()
    view = third.page.evaluate("dimlens.state().view")
    assert view["figures"] == {"map": {"title": "Final", "width": 85}} and "ellipses" not in view
    for tab, title, rows in ((third, "A", [1]), (other, "B", [1, 2])):
        tab.page.evaluate("dispatchEvent(new Event('focus'))")
        tab.settle()
        edits = {"title": title, "labels": "chosen", "labelled": {"rows": rows, "table": "t"}}
        tab.page.evaluate("edits => dimlens.edit(edits)", {f"view.figures.map.{key}": it for key, it in edits.items()})
        tab.settle()
    third.page.evaluate("dispatchEvent(new Event('focus'))")
    third.settle()
    third.click("#undo")
    figure = third.page.evaluate("dimlens.state().view.figures.map")
    assert (figure["title"], figure["labels"], figure["labelled"]["rows"]) == ("B", "chosen", [2])
    for tab, text in ((third, "first"), (third, "second"), (other, "theirs"), (third, None)):
        tab.page.evaluate("dispatchEvent(new Event('focus'))")
        tab.settle()
        if text:
            tab.page.evaluate(
                "name => dimlens.edit({'recipe.cluster_names': [name]})", {"text": text, "looks_like": {"a": 1}}
            )
            tab.settle()
    third.click("#undo")
    assert [name["text"] for name in third.recipe()["cluster_names"]] == ["theirs"]
    for tab, old, new in ((third, "from A", "mine"), (other, "mine", "theirs")):
        tab.page.evaluate("dispatchEvent(new Event('focus'))")
        tab.settle()
        groups = {new if name == old else name: rows for name, rows in tab.recipe()["groups"].items()}
        tab.page.evaluate("groups => dimlens.edit({'recipe.groups': groups})", groups)
        tab.settle()
    third.page.evaluate("dispatchEvent(new Event('focus'))")
    third.settle()
    third.click("#undo")
    assert set(third.recipe()["groups"]) == {"theirs", "from B"}
    third.page.evaluate("window.told = []; dimlens.toast = (text) => told.push(text); 0")
    third.page.evaluate("dimlens.edit({'view.figures.map.title': '', 'view.figures.scree.caption': false})")
    third.settle()
    assert third.page.evaluate("told") == [], "defaults that the server drops are no other tab's changes"


def test_two_tabs_that_were_offline_both_keep_their_columns_and_rows_set_aside(dashboard, tmp_path):
    (tmp_path / "table.csv").write_bytes(csv_bytes(rows=700, columns=5))
    dashboard.upload(tmp_path / "table.csv")
    other = dashboard.second_tab()
    other.page.evaluate("dataset => dimlens.act({name: 'reopen', dataset})", dashboard.page.evaluate(DATASET))
    other.settle()
    for tab, column, rows in ((dashboard, "x0", [*range(1, 511)]), (other, "x1", [600, 700])):  # many rows are packed
        tab.page.evaluate(OFFLINE_WORK, [column, rows])
        tab.settle()
    assert "188 of 700 rows, 3 standardised columns" in other.text("#headline")
    other.click("#undo")
    assert other.recipe()["features"] == ["x2", "x3", "x4"]
    assert "190 of 700 rows" in other.text("#headline"), "undo takes back only this tab's rows"


def test_a_group_saved_while_the_connection_is_down_arrives_even_after_a_reload(uploaded):
    save_group(uploaded, 1, "before")
    uploaded.page.route("**/action/*", lambda route: route.abort())
    uploaded.type("group", "during", settle=False)
    uploaded.page.locator("#toast", has_text="not answering").wait_for()
    uploaded.page.reload()
    uploaded.page.unroute("**/action/*")
    uploaded.settle()
    assert list(uploaded.recipe()["groups"]) == ["before", "during"]
    ignore_faults(uploaded, "ERR_FAILED")


def test_the_table_fills_after_a_fast_scroll_and_after_a_failed_request(dashboard, tmp_path):
    (tmp_path / "long.csv").write_bytes(csv_bytes(rows=3_000))
    dashboard.upload(tmp_path / "long.csv")
    dashboard.page.route("**/rows?*", lambda route: route.fulfill(status=500, json={"message": "It failed."}))
    dashboard.click("#tab-table")
    dashboard.page.locator("#toast", has_text="It failed.").wait_for()
    dashboard.page.unroute("**/rows?*")
    row_number = "#table .ag-cell[col-id=row]:text-is('{0}'), #table .ag-cell[col-id=row] :text-is('{0}')".format
    dashboard.page.wait_for_selector(row_number(1))
    dashboard.network(600)
    for top in (9_000, 30_000, 59_800):  # the last shows the end of one block and the start of the next
        dashboard.page.evaluate("top => document.querySelector('#table .ag-body-viewport').scrollTop = top", top)
        dashboard.page.wait_for_timeout(50)
    for number in (1_999, 2_002):
        dashboard.page.wait_for_selector(row_number(number))
    assert dashboard.text("#toast") == ""
    ignore_faults(dashboard, "500")


def test_an_upload_that_ends_a_lesson_says_so(dashboard, tmp_path):
    dashboard.click("#tab-learn")
    dashboard.click("[data-action*=open_lesson]")
    (tmp_path / "table.csv").write_bytes(csv_bytes())
    dashboard.upload(tmp_path / "table.csv")
    assert "lesson has ended" in dashboard.text("#toast")


def test_the_last_tables_labels_go_with_it(dashboard, tmp_path):
    assert "body_mass_g" in dashboard.labels("map")
    dashboard.graph("map", "void g.removeAllListeners('plotly_afterplot')")  # which Plotly does not always send
    (tmp_path / "wide.csv").write_bytes(csv_bytes(rows=210, columns=18))
    dashboard.upload(tmp_path / "wide.csv")
    assert dashboard.labels("map") == []


def test_one_tab_is_never_taken_for_two_and_two_tabs_edit_one_filter(uploaded):
    save_group(uploaded, 1, "West")
    save_group(uploaded, 5, "East")
    uploaded.click("#open-filters")
    uploaded.choose("add-filter", "x0")
    uploaded.type("recipe.filters.0.low", -9)
    uploaded.type("recipe.filters.0.high", 9)
    assert uploaded.text("#toast") == "" and list(uploaded.recipe()["groups"]) == ["West", "East"]
    other = uploaded.second_tab()
    other.click("#open-my-data")
    other.click("#my-uploads", "Open")
    other.click("#open-filters")
    uploaded.type("recipe.filters.0.low", -8)
    other.type("recipe.filters.0.low", -7)
    assert other.recipe()["filters"] == [{"column": "x0", "low": -7, "high": 9}]


def test_a_samples_groups_wait_for_it_and_one_that_is_being_renamed_can_be_deleted(dashboard):
    save_group(dashboard, 1, "pair")
    dashboard.choose("sample", "Iris flowers")
    assert "groups" not in dashboard.recipe()
    dashboard.choose("sample", "Palmer penguins")
    dashboard.click("#open-groups")
    type_without_enter(dashboard, "group-name.0", "s")
    dashboard.press("#groups .icon-close")
    dashboard.settle()
    assert "groups" not in dashboard.recipe()


def test_a_late_click_in_a_lesson_that_was_left_spares_the_users_own_analysis(dashboard):
    save_group(dashboard, 1, "pair")
    dashboard.page.evaluate("dimlens.act({name: 'open_lesson', lesson: 'standardise'})")
    dashboard.settle()
    dashboard.page.evaluate(
        """{ const answer = document.querySelector("#cards [data-edit*=guess]");
        document.querySelector("#leave-lesson").click(); answer.click() }"""
    )
    dashboard.settle()
    assert list(dashboard.recipe()["groups"]) == ["pair"]


def test_a_new_tab_offers_the_table_that_was_last_worked_on(dashboard, tmp_path):
    assert not dashboard.text("#toast")
    for name in ("first.csv", "second.csv"):
        (tmp_path / name).write_text("a,b\n" + "".join(f"{n * n % 11},{n * 7 % len(name)}.5\n" for n in range(30)))
        dashboard.upload(tmp_path / name)
    dashboard.click("#clusterers", "k-means")
    dashboard.page.wait_for_function("!dimlens.storing()")
    tab = dashboard.second_tab()
    assert "second.csv" in tab.text("#toast") and "of 344" in tab.text("#headline")
    tab.click("#toast", "Open")
    assert "30 rows" in tab.text("#headline") and "k-means" in tab.text("#headline") and not tab.text("#toast")
