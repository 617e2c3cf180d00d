"""A recipe's settings and their values in words, by dotted path."""

from collections.abc import Mapping
from typing import Any

from ..base.messages import catalogue
from ..cluster import CLUSTERERS
from .scene import Scene


def _declared_at(scene: Scene, path: str) -> str:
    """Where the catalogue words a method's parameter."""
    step, _, name = path.partition(".")
    if step not in ("reduce", "cluster"):
        return path
    # Auto's parameters are those of the method that it chose.
    places = [f"{method}.{name}" for method in (getattr(scene.recipe, step).method, *CLUSTERERS)]
    return next((place for place in places if f"{place}.label" in catalogue("en")), places[0])


def setting_title(scene: Scene, path: str) -> str:
    keys = (f"{_declared_at(scene, path)}.label", f"steps.{path}", f"compare.setting.{path.partition('.')[0]}")
    return next((scene.t(key) for key in keys if key in catalogue("en")), path)


def setting_value(scene: Scene, path: str, value: Any) -> str:
    if path == "divide" and value:
        return scene.t("compare.divided_but", by=value["by"], names=value["skip"]) if value["skip"] else value["by"]
    if isinstance(value, bool | dict) or value is None:
        on = any(value.values()) if isinstance(value, dict) else value
        return scene.t("compare.on" if on else "compare.off")
    if path == "filters" and value:
        return ", ".join(map(_filter_words, value))
    if isinstance(value, list):
        return scene.t("compare.columns" if path == "log" else "compare.count", n=len(value))
    step = "cluster" if path.startswith("cluster") else "prepare"
    keys = [
        f"{_declared_at(scene, path)}.{value}",
        f"{path}.{value}.title",
        f"steps.columns.missing.{value}",
        f"steps.{step}.{value}",
    ]
    if path.endswith(".method"):
        keys.append(f"{value}.title")
    known = [key for key in keys if key in catalogue("en") and not path.startswith("reading")]
    return scene.t(known[0]) if known else f"{value:g}" if isinstance(value, float) else str(value)


def _filter_words(rule: Mapping[str, Any]) -> str:
    """In signs, which need no language: year 1993–, or region ≠ north."""
    ends = [
        rule[limit] if rule[limit] is not None else rule[day] for limit, day in (("low", "since"), ("high", "until"))
    ]
    span = "–".join("" if end is None else f"{end:.15g}" if isinstance(end, float) else str(end) for end in ends)
    chosen = " ".join(filter(None, ["/".join(rule["values"]), "" if span == "–" else span]))
    return (
        f"{rule['column']} {'≠' if rule['exclude'] else '='} {chosen[:40] + '…' * (len(chosen) > 40)}"
        if chosen
        else str(rule["column"])
    )
