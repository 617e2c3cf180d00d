"""Joining, dividing and thinning out a table that has been read, against pandas. Neither side's reading is timed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Row, timed

from dimlens.core.base.shape_options import Divide, Join, LowCounts
from dimlens.core.choose.thinning import thinned
from dimlens.core.reading.formats.frames import table_from_frame
from dimlens.core.recipe import Recipe
from dimlens.core.shape.divide import divide
from dimlens.core.shape.join import join
from dimlens.core.table import Column


def tall() -> Iterator[Row]:
    random, count = np.random.default_rng(0), 1_000_000
    names = [f"x{at}" for at in range(20)]
    ids = np.char.add("r", np.arange(count).astype(str))
    left = pd.DataFrame(random.uniform(1, 9, (count, 20)), columns=names).assign(id=ids)
    right = pd.DataFrame({"code": random.permutation(ids), "size": random.uniform(1, 9, count)})
    first, second = table_from_frame(left), table_from_frame(right)
    ours, joined = timed(lambda: join(first, second, Join(file="second")))
    theirs, merged = timed(lambda: left.merge(right, how="left", left_on="id", right_on="code", validate="m:1"))
    same = np.array_equal(joined.by_name["size"].numbers, merged["size"])
    yield Row(
        "Join 1M rows to 1M once read, guessing the key",
        ours,
        "pandas, given the key",
        theirs,
        0.5,
        "same values",
        same,
    )
    ours, divided = timed(lambda: divide(first, Divide(by="x0"), names))
    theirs, ratios = timed(lambda: left[names[1:]].div(left["x0"], axis=0))
    same = np.array_equal(divided.by_name["x1"].numbers, ratios["x1"])
    yield Row("Divide 1M x 20 by a column, once read", ours, "pandas", theirs, 0.5, "same values", same)


def wide() -> Row:
    random = np.random.default_rng(0)
    counts = np.floor(random.exponential(random.gamma(0.5, 60, (60_000, 1)), (60_000, 500)))
    columns = [Column(f"g{at}", "number", values, None) for at, values in enumerate(counts)]
    frame = pd.DataFrame(counts.T, columns=[column.name for column in columns])
    recipe, names = Recipe(low_counts=LowCounts(), most_variable=500), set(frame)
    ours, kept = timed(lambda: thinned(columns, np.arange(500), recipe, names, None, []))
    theirs, top = timed(lambda: np.log1p(frame.loc[:, frame.max() >= 10]).var().nlargest(500))
    same = {column.name for column in kept} == set(top.index)
    return Row(
        "The 500 most variable of 500 x 60,000 counts, once read", ours, "pandas", theirs, 0.5, "same columns", same
    )


def rows() -> Iterator[Row]:
    yield from tall()
    yield wide()
