def test_dragging_over_rows_and_clicking_a_branch_select(dashboard):
    dashboard.click("#tab-heat_map")
    rows = dashboard.graph("heat_map", "g.layout.meta.ordered_rows")
    dashboard.page.mouse.move(*dashboard.pixel("heat_map", 1, 10))
    dashboard.page.mouse.down()
    dashboard.page.mouse.move(*dashboard.pixel("heat_map", 1, 29))
    dashboard.page.mouse.up()
    dashboard.settle()
    assert dashboard.text("#tabs .chip").startswith(f"{rows['edges'][30] - rows['edges'][10]} ")
    heights, (place, _), first, last = rows["branches"][-2]
    dashboard.click_chart("heat_map", sum(heights) / 2, place)
    assert dashboard.text("#tabs .chip").startswith(f"{last - first} ")
