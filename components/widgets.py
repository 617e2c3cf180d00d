"""Controls that say what they change. assets/controls.js reads that, so a new control needs no callback."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from ..core.actions.naming import fix_edits
from ..core.base import Notice
from ..core.view.scene import Scene
from ..core.view.state import Edits

# Tab leaves a grid, and the arrows move within it.
ONE_TAB_STOP = {"tabToNextCell": {"function": "false"}, "tabToNextHeader": {"function": "false"}}


def button(
    label: Any,
    edits: Edits | None = None,
    action: Mapping[str, Any] | None = None,
    look: str = "",
    command: str | None = None,
    repeats: bool = False,
    **props: Any,
) -> Component:
    """A click applies `edits`, or asks the server for them: `action` has a `name` from core/actions/.

    A `command` runs in the browser alone, from `dimlens.commands`. A double click is one click unless it `repeats`.
    """
    wiring = {"data-edit": edits, "data-action": action, "data-repeats": repeats or None}
    wired: Any = {key: json.dumps(value) for key, value in wiring.items() if value is not None}
    if command:
        wired["data-command"] = command
    return html.Button(label, type="button", className=f"button {look}", disable_n_clicks=True, **wired, **props)


def toggle(label: Any, on: bool, edits: Edits | None = None, look: str = "", **props: Any) -> Component:
    props["aria-pressed"] = json.dumps(on)
    return button(label, edits, look=f"toggle {look}", **props)


def icon_button(icon: str, title: str, edits: Edits | None = None, **props: Any) -> Component:
    return button("", edits, look=f"icon icon-{icon}", title=title, **named(title), **props)


def choices(
    title: str,
    chosen: Any,
    options: Sequence[tuple[Any, str, Edits]],
    name: str = "",
    action: dict[str, Any] | None = None,
) -> Component:
    """A row of buttons of which one is on. Each option is its value, its label and its edits, if it has no action.

    The one that is on is wired too, since an earlier click may have switched it off before the page shows that.
    """
    buttons = [
        toggle(label, value == chosen, action=action | {"value": value})
        if action
        else toggle(label, value == chosen, edits)
        for value, label, edits in options
    ]
    return div(buttons, "choices", role="group", **named(title), **({"id": name} if name else {}))


def bound(
    kind: Any,
    path: str,
    value: Any,
    *,
    prop: str = "value",
    edits: Mapping[str, Edits] | None = None,
    action: Mapping[str, Any] | None = None,
    also: Edits | None = None,
    **props: Any,
) -> Component:
    """Its value goes to `path`, along with `also`; unless `edits` lists edits by value, or `action` takes it."""
    binding = {"path": path, "shown": value, "edits": edits, "action": action, "also": also}
    return kind(id={"control": path, "prop": prop}, **{prop: value, "data-binding": json.dumps(binding)}, **props)


def select(path: str, value: str | None, options: Mapping[str, str], **props: Any) -> Component:
    data = [{"value": key, "label": label} for key, label in options.items()]
    defaults: dict[str, Any] = {"size": "xs", "allowDeselect": False, "searchable": len(data) > 12, "limit": 200}
    menu = {"width": "max-content", "position": "bottom-start", "keepMounted": False}
    return bound(dmc.Select, path, value, data=data, comboboxProps=menu, **(defaults | props))


def multi_select(path: str, values: Sequence[str], options: Mapping[str, str], **props: Any) -> Component:
    data = [{"value": key, "label": label} for key, label in options.items()]
    menu = {"keepMounted": False}
    return bound(
        dmc.MultiSelect,
        path,
        list(values),
        data=data,
        size="xs",
        searchable=True,
        limit=200,
        comboboxProps=menu,
        **props,
    )


def switch(path: str, on: bool, label: str, **props: Any) -> Component:
    return bound(dmc.Switch, path, on, prop="checked", label=label, size="sm", withThumbIndicator=False, **props)


def text_input(path: str, value: str, action: Mapping[str, Any] | None = None, **props: Any) -> Component:
    """Enter, or leaving the box, hands what was typed to `action`. Without one, it goes to `path` as it is typed."""
    props = {"size": "xs", "autoComplete": "off", "debounce": True, **props}
    if action is None:
        return bound(dmc.TextInput, path, value, **props)
    return dmc.TextInput(id={"control": path}, value=value, **props | {"data-typed": json.dumps(action)})


def number_input(path: str, value: float | None, **props: Any) -> Component:
    shown = "" if value is None else f"{value:.15g}"
    return text_input(path, shown, {"name": "type_number", "path": path}, **props | {"data-number": True})


def named(title: str) -> dict[str, Any]:
    """Props that name a control which has no visible label."""
    return {"aria-label": title}


def div(children: Any, look: str = "", **props: Any) -> Component:
    if isinstance(children, list):
        children = [child for child in children if child is not None]
    return html.Div(children, className=look, disable_n_clicks=True, **props)


def popover(label: Any, body: Any, look: str = "", title: str | None = None) -> Component:
    """Opens over the page, and closes on a click elsewhere."""
    naming = {"title": title, **named(title)} if title else {}
    summary = html.Summary(label, **naming)
    return html.Details([summary, div(body, "popover-body")], className=f"popover {look}")


def menu(label: Any, body: Any, name: str) -> Component:
    """A button that opens a panel of controls, which stays open while they are used. `name` is its id."""
    summary = html.Summary(label, className="button quiet")
    return html.Details([summary, div(body, "popover-body")], className="popover menu", id=name)


def field(label: str, control: Any, help_text: str = "") -> Component:
    """A control with its name beside it. A click on the name shows `help_text`."""
    return div([popover(label, help_text, "term") if help_text else html.Span(label), control], "field")


def fold(label: str, body: Any, look: str = "", **more: Any) -> Component:
    summary = html.Summary(label)
    return html.Details([summary, div(body, "fold-body")], className=f"fold {look}", **more)


def help_mark(scene: Scene, text: Any) -> Component:
    return popover("?", text, "help", scene.t("page.help"))


def notice_line(scene: Scene, notice: Notice, look: str = "") -> Component:
    fixes = [button(scene.text(fix.label), fix_edits(scene, fix), look="link") for fix in notice.fixes]
    look = look or ("warning" if notice.warning else "note")
    role = {"role": "alert"} if look == "error" else {}
    return div([html.Span(scene.text(notice.message)), *fixes], f"notice {look}", **role)


def plain_table(head: Sequence[str], rows: Sequence[Sequence[Any]]) -> Component:
    lines = [html.Tr([html.Td(cell) for cell in row]) for row in rows]
    return html.Table([html.Thead(html.Tr([html.Th(name) for name in head])), html.Tbody(lines)], className="numbers")


def current_page(scene: Scene, count: int, at_once: int) -> int:
    return min(scene.screen.page, max(0, count - 1) // at_once)


def pager(scene: Scene, count: int, at_once: int, words: str = "page.range") -> Component | None:
    if count <= at_once:
        return None
    page, last = current_page(scene, count, at_once), (count - 1) // at_once
    place = scene.t(words, first=page * at_once + 1, last=min(count, (page + 1) * at_once), count=count)
    back = icon_button("left", scene.t("page.previous"), {"screen.page": page - 1}, disabled=page == 0, repeats=True)
    forward = icon_button("right", scene.t("page.next"), {"screen.page": page + 1}, disabled=page == last, repeats=True)
    return div([back, div(place, "caption"), forward], "line tight")
