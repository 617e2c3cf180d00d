"""The texts that rows carry, and the words that set each cluster's apart."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from math import log, sqrt

import numpy as np

from ...base import Ints, sample_rows
from ...base.messages import LANGUAGES, catalogue
from ...prepare.prepared import Prepared
from ...table import Column, Table

SHOWN_WORDS = 6
READ_CHARACTERS = 600  # of each text
PROSE_WORDS = 3  # in the average text, apart from the stop words: names and codes have fewer
LEAST_Z, LEAST_RATIO = 3.0, 2.0
NAMED_COLUMNS, UNNAMED_COLUMNS = 8, 32  # the fewest in an embedding
_VECTOR = re.compile(r"emb|vec|svd|lsa|\[0\]$|^(e|d|dim|column)?[ _.]?0$", re.IGNORECASE)
_KANJI = "[一-鿿々]"
# Japanese has no spaces, but it writes its content words in kanji or katakana, and its grammar in hiragana.
_WORD = re.compile(
    rf"[ァ-ヶ][ァ-ヶー]+|{_KANJI}{{2,}}"
    rf"|{_KANJI}(?:(?=[がをにはのもでとへや]|から|まで|[^ぁ-ん]|$)|[ぁ-ん]{{0,2}}?[いうくすつむる](?![ぁ-ん]*[たて]))"
    r"|[^\W\d_ぁ-ヿ一-鿿々]{2,}(?:['’][a-z]+)?"
)
_MARKUP = re.compile(r"https?://\S+|\S+@\S+|</?\w+ ?/?>")


@cache
def _stop_words() -> frozenset[str]:
    """Of every language, since a text's need not be the page's."""
    return frozenset(word for language in LANGUAGES for word in catalogue(language)["segments.stop_words"].split())


def words_in(text: str) -> list[str]:
    """Each once."""
    plain = _MARKUP.sub(" ", unicodedata.normalize("NFKC", text[:READ_CHARACTERS]).lower())
    found = (re.split("['’]", word)[0] for word in _WORD.findall(plain))
    return [word for word in dict.fromkeys(found) if word not in _stop_words()]


def wordiest(table: Table, data: Prepared) -> tuple[Column | None, bool]:
    """The column of text with the most words, and whether it is prose."""
    rows, found = data.rows[sample_rows(len(data.rows), 200, seed=0)], []
    for column in table.columns:
        if column.kind == "text" and (texts := column.texts(rows[~column.absent()[rows]])):
            count = sum(len(words_in(text)) for text in texts)
            found.append((count, count >= PROSE_WORDS * len(texts), column))
    count, prose, best = max(found, key=lambda one: one[0], default=(0, False, None))
    return best if count else None, prose


def is_embedding(data: Prepared, table: Table, prose: bool) -> bool:
    """Whether the features are a numbered series of fractions that is named like a vector, or long and beside prose.

    Numbered questions have whole answers, and numbered samples or wavelengths are named otherwise.
    """
    stem, count = Counter(re.sub(r"\d+", "0", name) for name in data.features).most_common(1)[0]
    named = _VECTOR.search(stem) and count >= NAMED_COLUMNS
    if count < 0.8 * len(data.features) or not (named or (prose and count >= UNNAMED_COLUMNS)):
        return False
    numbers = table.by_name[data.transform.sources[len(data.features) // 2]].numbers
    values = np.empty(0) if numbers is None else numbers[np.isfinite(numbers)]
    return bool((values % 1).any()) and (prose or bool(values.min() < 0))


def distinctive_words(texts: list[str], labels: Ints, sizes: Ints) -> list[list[str]]:
    """By group: words that many of its texts have, and far fewer of the others'.

    The texts are a sample of each group, so they are weighted up to the `sizes`.
    """
    counts = [Counter[str]() for _ in sizes]
    for text, label in zip(texts, labels.tolist(), strict=True):
        counts[label].update(words_in(text))
    sampled = np.bincount(labels, minlength=len(sizes)).tolist()
    totals = defaultdict[str, float](float)
    for counted, size, read in zip(counts, sizes.tolist(), sampled, strict=True):
        for word, count in counted.items():
            totals[word] += count * size / read

    def of_group(counted: Counter[str], size: int, read: int) -> list[str]:
        scores, others = {}, int(sizes.sum()) - size
        for word, count in counted.items() if others else ():
            inside = count / read
            outside = max(totals[word] - inside * size, 0.5) / others
            pooled = (inside * size + outside * others) / (size + others)
            error = sqrt(max(pooled * (1 - pooled), 0) * (1 / read + 1 / min(others, len(texts) - read)))
            if count > 2 and inside >= LEAST_RATIO * outside and inside - outside >= LEAST_Z * error:
                scores[word] = inside * log(inside / outside)
        return sorted(scores, key=lambda word: -scores[word])[:SHOWN_WORDS]

    return list(map(of_group, counts, sizes.tolist(), sampled))
