"""Imported once by the process that jobs are forked from, so that each starts with everything loaded."""

from ..kernels.warm import warm
from . import child  # noqa: F401

warm()
