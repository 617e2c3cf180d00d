"""The page by keyboard alone, and under the system's settings."""

import pytest

from dimlens.core.export.figures import paper_scene


def keys(dashboard, *names, on=None):
    if on:
        dashboard.page.locator("html").locator(on).first.focus()
    for name in names:
        dashboard.page.keyboard.press(name)
        dashboard.settle()


def focus_is(dashboard, selector):
    return dashboard.page.evaluate("selector => document.activeElement.matches(selector)", selector)


def screen(dashboard):
    return dashboard.page.evaluate("dimlens.state().screen")


def test_esc_closes_one_thing_and_the_focus_is_never_lost(dashboard):
    page = dashboard.page
    keys(dashboard, "Enter", "Escape", on="#open-columns")
    assert focus_is(dashboard, "#open-columns")

    keys(dashboard, "Enter", on="#map-controls summary")
    keys(dashboard, "ArrowDown", "p", "Escape", on=dashboard.control("view.colour"))
    assert focus_is(dashboard, ".menu[open] input") and not screen(dashboard).get("projector")
    keys(dashboard, "Escape")
    assert focus_is(dashboard, "#map-controls .menu:not([open]) > summary")

    keys(dashboard, "Enter", on=".export > summary")
    keys(dashboard, "Enter", "Escape", on="#export-figures")
    page.wait_for_selector("#figure-editor", state="detached")
    assert focus_is(dashboard, ".export > summary")

    keys(dashboard, "Enter", on="#step-reduce .icon-minus")
    assert dashboard.recipe()["reduce"]["components"] == 1 and focus_is(dashboard, "#step-reduce .stepper input")

    keys(dashboard, "Enter", on="#tab-table")
    page.wait_for_selector("#table .ag-cell")
    keys(dashboard, "Tab", "ArrowDown", "ArrowDown", "ArrowRight", on="#analysed-only")
    assert focus_is(dashboard, "[row-index='0'] [col-id=s0]")
    keys(dashboard, "Shift+Tab")
    assert focus_is(dashboard, "#analysed-only")

    keys(dashboard, "p")
    keys(dashboard, "Enter", on="#unfold")
    keys(dashboard, "Escape", on="#open-columns")
    assert focus_is(dashboard, "#unfold[aria-pressed=false]")


def test_arrows_apply_at_once_and_a_conversions_keys_are_its_own(dashboard):
    keys(dashboard, "Enter", on="#step-reduce .more > summary")
    keys(dashboard, "ArrowUp", "ArrowUp", on=dashboard.control("recipe.seed"))
    assert dashboard.recipe()["seed"] == 2
    keys(dashboard, "Meta+z", on="#pin")
    assert dashboard.recipe()["seed"] == 1

    box = dashboard.control("recipe.reduce.components")
    box.fill("3")
    for converting in ({"isComposing": True}, {"keyCode": 229}):  # the second is Safari's
        for key in ("ArrowUp", "Enter"):
            box.dispatch_event("keydown", {"key": key, **converting})
    dashboard.settle()
    assert "components" not in dashboard.recipe().get("reduce", {})
    keys(dashboard, "Enter")
    assert dashboard.recipe()["reduce"]["components"] == 3


def test_the_systems_scheme_holds_until_the_user_chooses(visit):
    dashboard = visit(color_scheme="dark")
    page = dashboard.page
    assert dashboard.graph("map", "g._fullLayout.font.color") == "#e3e6ea"
    assert page.locator("head > script[src*='scheme.js']").count() == 1, "or the first paint is white"
    page.emulate_media(color_scheme="light")
    page.wait_for_selector("html:not(.dark)")
    dashboard.click("#theme")
    assert screen(dashboard.second_tab())["dark"]


def test_charts_follow_the_browsers_font_size_and_saved_figures_do_not(dashboard, scene_for):
    usual = dashboard.graph("map", "g._fullLayout.font.size")
    dashboard.context.new_cdp_session(dashboard.page).send("Page.setFontSizes", {"fontSizes": {"standard": 20}})
    dashboard.page.reload()
    dashboard.settle()
    assert dashboard.graph("map", "g._fullLayout.font.size") == pytest.approx(1.25 * usual, abs=0.5)
    assert paper_scene(scene_for("iris", screen=screen(dashboard)), "map").theme.scale == 1


def test_the_kmeans_board_keeps_every_click_when_answers_are_slow(visit):
    dashboard = visit("?lesson=kmeans&lang=en")
    spots = [dashboard.pixel("lesson-chart-0", x, y) for x, y in [(-4, -2), (3, 3)]]
    dashboard.network(600)
    for spot in spots:
        dashboard.page.mouse.click(*spot, delay=30)
    for _ in range(2):
        dashboard.press("#board-move", 30)
    dashboard.settle()
    lesson = dashboard.page.evaluate("dimlens.state().lesson")
    assert ([[round(at) for at in centre] for centre in lesson["centres"]], lesson["moves"]) == ([[-4, -2], [3, 3]], 2)
