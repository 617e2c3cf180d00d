"""Controls made from what a method declares."""

from typing import Any

from dash.development.base_component import Component

from ...core.base import Options
from ...core.base.options import Parameter, neighbour, parameters
from ...core.view.scene import Scene
from ..widgets import div, field, icon_button, named, number_input, select, switch


def parameter_controls(scene: Scene, step: str, options: Any, resolved: Options | None, place: str) -> list[Component]:
    """`resolved` has the suggested values, once they are known."""
    controls = []
    for declared in parameters(type(options)):
        if declared.place != place:
            continue
        path, words = f"recipe.{step}.{declared.name}", f"{options.method}.{declared.name}"
        title, value = scene.t(f"{words}.label"), getattr(options, declared.name)
        if declared.type is bool:
            controls.append(switch(path, value, title))
            continue
        if declared.choices:
            labels = {choice: scene.t(f"{words}.{choice}") for choice in declared.choices}
            control = select(path, value, labels, **named(title))
        else:
            control = _stepper(scene, step, title, declared, value, getattr(resolved, declared.name, None))
        controls.append(field(title, control, scene.t(f"{words}.help")))
    return controls


def _stepper(scene: Scene, step: str, title: str, declared: Parameter, given: Any, suggested: Any) -> Component:
    value, path, t = suggested if given is None else given, f"recipe.{step}.{declared.name}", scene.t

    def stepping(icon: str, sign: int) -> Component:
        action = {"name": "step_number", "step": step, "parameter": declared.name, "sign": sign, "suggested": value}
        stuck = value is None or neighbour(declared, value, sign) is None
        return icon_button(icon, t(f"page.{icon}", name=title), action=action, disabled=stuck, repeats=True)

    box = number_input(path, value, placeholder=t("page.auto"), **named(title))
    reset = icon_button("undo", t("page.reset", name=title), {path: None}, hidden=given == declared.default)
    return div([reset, stepping("minus", -1), box, stepping("plus", 1)], "stepper")
