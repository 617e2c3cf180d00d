"""Dimlens: exploratory dimensionality reduction and clustering. See docs/command-line.md."""

from importlib import import_module
from typing import Any

_HOMES = {
    "analyse": ".api",
    "Result": ".api",
    "TSNE": ".estimator",
    "show": ".showing",
    "Page": ".showing",
    "UserError": ".core.base.notices",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    # On first use, so that `dimlens --help` and `dimlens inspect` do not load the methods.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(_HOMES[name], __name__), name)
