"""Compiling every kernel ahead of use. The first time takes a while; later ones load numba's cache."""

from importlib import import_module
from pkgutil import iter_modules

from ... import kernels


def warm() -> None:
    for found in iter_modules(kernels.__path__, f"{kernels.__name__}."):
        if hasattr(module := import_module(found.name), "warm"):
            module.warm()
