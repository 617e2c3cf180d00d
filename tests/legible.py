"""Whether what is on a page can be read."""

from pathlib import Path

NARROWEST_PLOT = 250
# These hold the user's own text, which may be of any length, and so may end in an ellipsis.
SHORTENED = ".dataset, .ag-cell, .ag-header-cell, .entry > b, .column-list .caption, .quote, #time-track output"
FAULTS = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def illegible(page):
    """A line for each plot that is too narrow, and for each text that is clipped or runs into another."""
    return page.evaluate(FAULTS, {"narrowest": NARROWEST_PLOT, "shortened": SHORTENED})


def assert_legible(page, where=""):
    faults = illegible(page)
    assert not faults, "\n".join([f"{where} at {page.viewport_size}:", *faults])
