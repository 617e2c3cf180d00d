"""Columns that are the coordinates of a model's vectors."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .table import Column

FEWEST_COORDINATES, VECTORS_LOOKED_AT = 8, 60
MODEL_WIDTHS = (300, 384, 512, 768, 1024, 1536, 2048, 3072, 4096)
EMBEDDING_WORDS = re.compile(r"emb|vec|latent|埋め込み|ベクトル", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")


def are_embeddings(features: Sequence[Column]) -> bool:
    """Numbered columns of signed fractions, alike in spread, which a name, their count or unit rows give away."""
    if not FEWEST_COORDINATES <= len(features) <= 2 * MODEL_WIDTHS[-1]:
        return False
    if (first := features[0].numbers) is None or (np.modf(first[:VECTORS_LOOKED_AT])[0] == 0).all():
        return False  # which spares a table of counts the look at every name
    stem = _DIGITS.sub("", features[0].name)
    if any(column.numbers is None or _DIGITS.sub("", column.name) != stem for column in features):
        return False
    cells = np.array([column.numbers[:VECTORS_LOOKED_AT] for column in features if column.numbers is not None]).T
    cells = cells[(np.abs(cells) < 1e100).all(axis=1)]
    if len(cells) < 3 or not 0.25 < np.mean(cells < 0) < 0.75 or (cells == cells.round()).all():
        return False
    low, high = np.quantile(cells.std(axis=0), [0.1, 0.9])
    unit_rows = abs(np.median(np.linalg.norm(cells, axis=1)) - 1) < 0.002
    if EMBEDDING_WORDS.search(stem):  # those of LSA narrow from the first to the last
        return bool(unit_rows or high < 10 * low)
    return bool(high < 4 * low and (len(features) in MODEL_WIDTHS or unit_rows))


def longest_series(columns: Sequence[Column]) -> list[Column]:
    """Those whose names differ only in a number, if they are nearly all."""
    stems = [_DIGITS.sub("", column.name) for column in columns]
    stem, count = Counter(stems).most_common(1)[0]
    return (
        [column for column, own in zip(columns, stems, strict=True) if own == stem] if count >= 0.8 * len(stems) else []
    )


def beside_an_embedding(features: Sequence[Column]) -> list[Column]:
    """Such as a score beside the vector of a review."""
    middle = features[len(features) // 2].numbers if len(features) > FEWEST_COORDINATES else None
    if middle is None or not (middle[:VECTORS_LOOKED_AT] < 0).any():  # which spares counts the look at every name
        return []
    series = longest_series(features)
    if len(series) == len(features) or not are_embeddings(series):
        return []
    coordinates = set(series)
    return [one for one in features if one not in coordinates]
